"""A loss that keeps the new model near its source, wherever the data says nothing.

The targets are the source's probabilities. Its yes-or-no answers would never say yes to a rare
label, and so would train that label away.
"""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
import torch
from spacy.training import Example
from torch import Tensor
from torch.nn import functional

from ...doc.relation import REFERENCE
from ...gold import Gold
from ...layers.references import References
from ...layers.relation_model import get_references
from ...layers.word_vectors import WordVectors
from ...pairs.candidates import Mentions
from ...pairs.clusters import Clusters
from ...pairs.spans import SpanTruth, select_spans
from ...pairs.targets import align
from ...pairs.windows import Window, make_windows
from .labels import LabelPlan
from .source import read_docs

_NEVER = -12.0
_DENIAL = -2.0
_LEFT_OUT = -1e4
_TEXTS_PER_STEP = 16
_LEAST_REFERENCE = 0.4


class Rehearsal:
    """Added to the relation pipe's loss. `samples` are the package's own texts."""

    def __init__(self, pipe: Any, plan: LabelPlan, samples: Collection[str]) -> None:
        self.pipe, self.plan, self.samples = pipe, plan, samples
        self.source = plan.source

    def __call__(self, vectors: WordVectors, examples: Sequence[Example]) -> Any:
        golds = {id(eg.predicted): Gold(eg.reference, self.pipe.spans_key) for eg in examples}
        docs = [doc for doc in vectors.docs if len(doc)]
        return sum(read_docs(self.source.nlp, lambda old: self._loss(vectors, old, golds), docs))

    def _loss(self, new: WordVectors, old: WordVectors, golds: dict[int, Gold]) -> Any:
        docs = [mentions_of(doc, golds[id(doc)]) for doc in old.docs]
        loss: Any = 0
        if references := get_references(self.pipe.model):
            teacher = self.source.references
            is_open = [bool(teacher) and not golds[id(m.doc)].judges_references for m in docs]
            if teacher and (unjudged := [m for m, wanted in zip(docs, is_open) if wanted]):
                found = teacher.find(old, unjudged)
                loss += self._references(references, teacher, new, old, found)
                docs = found + [m for m, wanted in zip(docs, is_open) if not wanted]
        if self.source.keep:
            if windows := [w for mentions in docs for w in windows_of(self.pipe, mentions)]:
                loss += self._relations(new, old, windows, golds)
            if new.has_read_docs or new.tok2vec is not self.pipe.encoder:
                loss += _word_drift(new, old, docs)
        return loss

    def _relations(
        self, new: WordVectors, old: WordVectors, windows: list[Window], golds: dict[int, Gold]
    ) -> Tensor:
        """The trained labels, and the reading of labels as text."""
        shim, count = self.pipe.shim, len(self.plan.labels)
        texts = None
        if self.plan.reads_text:
            teacher = self.source.pipe.shim.module
            texts = teacher.draw_texts(torch.randint(len(teacher.wordings), (_TEXTS_PER_STEP,)))
        wanted = source_logits(self.plan, old, windows, texts)
        logits = shim.score(new, windows, texts, self._dropout)
        is_open = self._imitated(windows, golds, wanted[:, :count])
        own, target = (x[:, :count].masked_fill(~is_open, _LEFT_OUT) for x in (logits, wanted))
        by_text = _divergence(logits[:, count:], wanted[:, count:], binary=True)
        return _divergence(own, target, binary=self.pipe.cfg["binary"]) + by_text

    def _imitated(self, windows: list[Window], golds: dict[int, Gold], wanted: Tensor) -> Tensor:
        """Which of the source's logits count, (pairs, labels). A kept label's do wherever it is
        unjudged. Of a label that the user adds, the source can only say no, and is believed in
        the package's samples, and of a pair that it relates in another way.
        """
        names, tensor = self.plan.names, self.pipe.shim.tensor
        is_added = np.array([x in self.plan.own and x not in self.plan.trained for x in names])
        rows = {}
        for doc in {window.mentions.doc for window in windows}:
            gold = golds[id(doc)]
            judged = {*(names if gold.labels is None else gold.labels)}
            judged |= {label for _, _, label in gold.facts}
            rows[doc] = [*(x not in judged for x in names), not judged, doc.text in self.samples]
        sizes = [len(window.pairs) for window in windows]
        table = tensor(np.repeat([rows[w.mentions.doc] for w in windows], sizes, axis=0))
        is_unjudged, is_rehearsed, is_sample = table.split([len(names), 1, 1], dim=1)
        is_related = (wanted > 0).any(1, keepdim=True)
        is_denied = (wanted < _DENIAL) & is_rehearsed & (is_sample | is_related)
        return is_unjudged & (is_denied | ~tensor(is_added))

    def _references(
        self,
        own: References,
        teacher: References,
        new: WordVectors,
        old: WordVectors,
        docs: list[Mentions],
    ) -> Tensor:
        truths = []
        for mentions, found in zip(docs, teacher.finder.find(old, docs, _LEAST_REFERENCE)):
            kept = select_spans(found, nested=False)
            spans = [mentions.span(span.start, span.end, REFERENCE) for span in kept]
            truths.append(SpanTruth.of(mentions, spans, [REFERENCE], None))
        loss, _ = own.finder.learn(new, truths, 1.0, self._dropout)
        if clusters := [c for c in map(Clusters, docs) if len(c.antecedents[0])]:
            logits, wanted = own.rank(new, clusters, self._dropout), teacher.rank(old, clusters)
            logits, wanted = logits.clamp(min=_LEFT_OUT), wanted.clamp(min=_LEFT_OUT)
            loss = loss + _divergence(logits, wanted, binary=False)
        return loss

    @property
    def _dropout(self) -> float | None:
        return self.pipe.model.attrs["dropout_rate"]


def mentions_of(doc: Any, gold: Gold) -> Mentions:
    return Mentions(doc, align(gold.entities, doc, gold.doc))


def windows_of(pipe: Any, mentions: Mentions) -> list[Window]:
    pairs = pipe.candidates(mentions, pipe.reach)
    return list(make_windows(mentions, pairs, join_sentences=pipe.reach.max_sentence_gap > 0))


def source_logits(
    plan: LabelPlan, vectors: WordVectors, windows: Sequence[Window], more: Tensor | None = None
) -> Tensor:
    """What the source says of each of the plan's labels, and then of the label texts `more`."""
    pipe, count = plan.source.pipe, len(plan.trained)
    texts = [part for part in (plan.texts, more) if part is not None]
    logits = pipe.shim.score(vectors, windows, torch.cat(texts) if texts else None).clone()
    end = logits.shape[1] - (0 if more is None else len(more))
    logits[:, count:end] += pipe.cfg.get("text_offset", 0.0)
    padded = functional.pad(logits, (0, 1), value=_NEVER)
    return torch.cat([padded[:, plan.columns], logits[:, end:]], dim=1)


def _divergence(logits: Tensor, wanted: Tensor, *, binary: bool) -> Tensor:
    """Kullback-Leibler, summed. Under a softmax, "none" has the logit 0."""
    if binary:
        logits, wanted = logits.reshape(-1, 1), wanted.reshape(-1, 1)
    own, target = (functional.pad(x, (1, 0)).log_softmax(-1) for x in (logits, wanted))
    return functional.kl_div(own, target, reduction="sum", log_target=True)


def _word_drift(new: WordVectors, old: WordVectors, docs: Sequence[Mentions]) -> Tensor:
    """Each word vector's squared change, as a share of the mean squared length."""
    parts = [(mentions.doc, mentions.tokens) for mentions in docs]
    before = old.of_tokens(parts)
    return (new.of_tokens(parts) - before).square().sum() / before.square().sum(1).mean()
