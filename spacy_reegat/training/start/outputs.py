"""Fitting the labels' output rows before training, while the rest of the model stands still.

Rows that are nearly right save the first steps, whose large errors would damage the encoder.
"""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from spacy.language import Language
from spacy.training import Example
from torch import Tensor

from ...gold import Gold
from ...layers.word_vectors import WordVectors
from ...nn.inheritance import fit_rows, giving_hidden, learn_rows
from ...nn.loss import cross_entropy, pool_bags
from ...pairs.targets import Targets
from ...pairs.windows import Window, make_windows
from .labels import LabelPlan
from .rehearsal import mentions_of, source_logits, windows_of
from .source import PIPE, read_docs

_FITTED_WORDS = 20_000
_RELATED_WEIGHT = 20.0
"""Related pairs are few, and would otherwise be fitted worst."""


def imitate(nlp: Language, plan: LabelPlan, examples: Iterable[Example]) -> None:
    """Fit them to what the source says of the training pairs: by a label's text, or by a trained
    label whose graph had other nodes.
    """
    pipe: Any = nlp.get_pipe(PIPE)
    is_fitted = plan.columns >= (len(plan.trained) if plan.source.keep else 0)
    docs = (mentions_of(eg.predicted.copy(), Gold(eg.reference, pipe.spans_key)) for eg in examples)
    if not (is_fitted.any() and (sample := _sample(windows_of(pipe, m) for m in docs))):
        return
    wanted = _read(plan.source.nlp, sample, lambda v, windows: source_logits(plan, v, windows))
    logits, hidden = _logits_and_hidden(nlp, sample)
    weights = 1 + _RELATED_WEIGHT * wanted[:, is_fitted].amax(1).sigmoid()
    errors = (wanted - logits) * is_fitted.to(wanted.device)
    fit_rows(pipe.shim.module.head.output, hidden, errors, weights)


def fit_to_data(nlp: Language, plan: LabelPlan, examples: Iterable[Example]) -> None:
    """Logistic regression. A row may move by about as much as the source's rows differ."""
    pipe: Any = nlp.get_pipe(PIPE)
    join = pipe.reach.max_sentence_gap > 0
    golds = (pipe.gold_pairs(Example(eg.predicted.copy(), eg.reference)) for eg in examples)
    if not (sample := _sample(list(make_windows(*gold, join_sentences=join)) for gold in golds)):
        return
    logits, hidden = _logits_and_hidden(nlp, sample)
    targets = Targets(plan.names, (window for windows in sample for window in windows))
    rows, bags, truth, judged, _ = map(pipe.shim.tensor, targets.arrays())

    def loss(growth: Tensor) -> Tensor:
        pooled = pool_bags((logits + growth)[rows], bags, len(truth))
        return cross_entropy(pooled, truth, judged, binary=pipe.cfg["binary"])

    spread = plan.source.pipe.shim.module.head.output.weight.std().item()
    learn_rows(pipe.shim.module.head.output, hidden, loss, spread)


def _sample(docs: Iterable[list[Window]]) -> list[list[Window]]:
    """The windows of the first docs that have any."""
    sample, words = [], 0
    for windows in filter(None, docs):
        sample.append(windows)
        if (words := words + len(windows[0].mentions)) > _FITTED_WORDS:
            break
    return sample


def _read(
    nlp: Language, sample: list[list[Window]], read: Callable[[WordVectors, list[Window]], Tensor]
) -> Tensor:
    """A row for each pair. The docs keep none of this pipeline's vectors."""
    docs = [windows[0].mentions.doc for windows in sample]
    by_doc = dict(zip(map(id, docs), sample))
    parts = read_docs(nlp, lambda v: read(v, [w for d in v.docs for w in by_doc[id(d)]]), docs)
    for doc in docs:
        doc.tensor = doc.tensor[:0]
    return torch.cat(parts)


def _logits_and_hidden(nlp: Language, sample: list[list[Window]]) -> tuple[Tensor, Tensor]:
    shim = nlp.get_pipe(PIPE).shim  # type: ignore[attr-defined]
    with giving_hidden(shim.module.head):
        both = _read(nlp, sample, lambda v, windows: shim.score(v, windows, torch.empty(0)))
    return both[:, : shim.cfg["labels"]], both[:, shim.cfg["labels"] :]
