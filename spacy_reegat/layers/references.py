"""The part of the relation model that finds references, and the entities that they stand for."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.tokens import Span
from torch import Tensor

from ..doc.relation import REFERENCE
from ..nn.antecedents import AntecedentRanker
from ..nn.loss import marginal_loss, probabilities
from ..pairs.candidates import Mentions
from ..pairs.clusters import FEATURE_VALUES, FEATURES, Clusters
from ..pairs.spans import Found, SpanTruth, select_spans
from ..pairs.targets import GoldMentions
from .shim import TorchShim
from .span_model import SpanShim
from .word_vectors import WordVectors

_HIDDEN_WIDTH = 128
_MAX_WORDS = 8
_LEAST_PROBABILITY = 0.25
"""Low, as one sentence cannot tell if its "it" stands for a name. The ranker can still say no."""


class RankerShim(TorchShim):
    def build(self) -> AntecedentRanker:
        sizes = {"features": FEATURES, "values": FEATURE_VALUES, "hidden_width": _HIDDEN_WIDTH}
        return AntecedentRanker(self.cfg["input_width"], **sizes)


class References:
    """Two shims, which stay empty in a model whose training data has no references."""

    def __init__(self, finder: SpanShim, ranker: RankerShim) -> None:
        self.finder, self.ranker = finder, ranker

    @staticmethod
    def make_shims(*, mixed_precision: bool) -> list[TorchShim]:
        finder = SpanShim(hidden_width=_HIDDEN_WIDTH, mixed_precision=mixed_precision)
        return [finder, RankerShim(mixed_precision=mixed_precision)]

    def initialize(self, input_width: int | None) -> None:
        """With None, empty the shims."""
        self.finder.cfg = {"input_width": input_width, "types": 1, "max_words": _MAX_WORDS}
        self.ranker.cfg = {"input_width": input_width}
        for shim in (self.finder, self.ranker):
            if input_width is None:
                shim._model = None
            else:
                shim.module = shim.build()

    def find(self, vectors: WordVectors, docs: Sequence[Mentions]) -> list[Mentions]:
        """The mentions with the references among them."""
        found = self.finder.find(vectors, docs, _LEAST_PROBABILITY)
        return [mentions.extended(_new(spans, mentions)) for mentions, spans in zip(docs, found)]

    def link(self, vectors: WordVectors, docs: Sequence[Clusters]) -> None:
        if docs := [c for c in docs if not c.is_name.all() and (c.antecedents[1] >= 0).any()]:
            scores = probabilities(self.rank(vectors, docs), binary=False).cpu()
            for clusters, rows in zip(docs, scores.split([len(c.antecedents[0]) for c in docs])):
                clusters.link(rows.numpy())

    def loss(
        self, vectors: WordVectors, golds: Sequence[GoldMentions], dropout: float | None
    ) -> Tensor:
        """A span that is wrongly taken for a reference teaches the ranker to say "none"."""
        loss = torch.zeros((), device=self.finder.device)
        docs = [gold for gold in golds if gold.is_linked and not gold.gold.judges_references]
        if judged := [gold for gold in golds if gold.gold.judges_references and len(gold)]:
            truths = [SpanTruth.of(gold, gold.spans, [REFERENCE], None) for gold in judged]
            loss, found = self.finder.learn(vectors, truths, _LEAST_PROBABILITY, dropout)
            docs += [gold.extended(_new(spans, gold)) for gold, spans in zip(judged, found)]
        if clusters := [c for c in map(Clusters, docs) if len(c.antecedents[0])]:
            truth = self.ranker.tensor(np.concatenate(list(map(_true_antecedents, clusters))))
            loss = loss + marginal_loss(self.rank(vectors, clusters, dropout), truth)
        return loss

    def rank(
        self, vectors: WordVectors, docs: Sequence[Clusters], dropout: float | None = None
    ) -> Tensor:
        """Only the mentions' own words are read."""
        parts, lengths, references, others = [], [], [], []
        count = 0
        for clusters in docs:
            mentions, (own, other) = clusters.mentions, clusters.antecedents
            words = np.concatenate(list(map(np.arange, mentions.start, mentions.end)))
            parts.append((mentions.doc, mentions.tokens[words]))
            lengths.append(mentions.end - mentions.start)
            references.append(own + count)
            others.append(np.where(other < 0, -1, other + count))
            count += len(mentions.spans)
        edges = np.concatenate([[0], *lengths]).cumsum()
        columns = references, others, [clusters.features() for clusters in docs]
        inputs = np.stack([edges[:-1], edges[1:]]), *map(np.concatenate, columns)
        return self.ranker.run(
            vectors.of_tokens(parts),
            *map(self.ranker.tensor, inputs),
            is_train=vectors.is_train,
            dropout=dropout,
        )


def _new(found: Sequence[Found], mentions: Mentions) -> list[Span]:
    """Those that do not end inside a known mention: "The Boston Globe" is no description."""
    covered = np.zeros(len(mentions), dtype=bool)
    for start, end, span in zip(mentions.start, mentions.end, mentions.spans):
        covered[start:end] |= span.label_ != "INDUSTRY"
    spans = select_spans((span for span in found if not covered[span.end - 1]), nested=False)
    return [mentions.span(span.start, span.end, REFERENCE) for span in spans]


def _true_antecedents(clusters: Clusters) -> np.ndarray:
    """A name that the gold doc lacks belongs where the rules put it."""
    gold = clusters.mentions
    assert isinstance(gold, GoldMentions)
    ids = np.array([gold.cluster_of(span) for span in gold.spans], dtype=np.uint64)
    of_group = np.zeros(clusters.group.max() + 2, dtype=np.uint64)
    known = (ids > 0) & clusters.is_name
    of_group[clusters.group[known]] = ids[known]
    ids = np.where(ids > 0, ids, of_group[clusters.group])
    own, other = clusters.antecedents
    return (other >= 0) & (ids[other] == ids[own, None]) & (ids[own, None] > 0)
