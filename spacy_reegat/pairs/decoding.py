"""Probabilities of pairs to relations."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Span

from ..doc.relation import Relation
from .candidates import Ints, Mentions
from .clusters import Clusters

Floats = NDArray[np.float32]


class Choice(NamedTuple):
    """Head and tail as indices of mentions, and the label's index."""

    head: int
    tail: int
    label: int
    score: float


def choose(
    pairs: Ints, scores: Floats, thresholds: Floats, *, multi_label: bool
) -> Iterator[Choice]:
    """The labels that reach their threshold; without `multi_label`, only a pair's best.

    A label that a pair cannot have is given a negative score.
    """
    reached = scores >= thresholds
    if multi_label:
        rows, columns = np.nonzero(reached)
    else:
        rows = np.flatnonzero(reached.any(1))
        columns = np.where(reached[rows], scores[rows], -1).argmax(1)
    return map(Choice, *pairs[rows].T.tolist(), columns.tolist(), scores[rows, columns].tolist())


def one_direction(choices: Sequence[Choice]) -> list[Choice]:
    """Of two opposite pairs, keep the one with the better score."""
    best: dict[tuple[int, int], float] = {}
    for head, tail, _, score in choices:
        best[head, tail] = max(score, best.get((head, tail), 0.0))
    return [
        c
        for c in choices
        if (best[c.head, c.tail], c.tail) >= (best.get((c.tail, c.head), -1.0), c.head)
    ]


def once_a_sentence(choices: Sequence[Choice], clusters: Clusters) -> list[Choice]:
    """Of a sentence's pairs that give the same fact about two entities, keep the best."""
    entity = np.where(clusters.group < 0, -1 - np.arange(len(clusters.group)), clusters.group)
    keys = list(zip(entity.tolist(), clusters.mentions.sentence.tolist()))
    ranked = sorted(choices, key=lambda choice: choice.score)
    return list({(keys[c.head], keys[c.tail], c.label): c for c in ranked}.values())


def to_relations(
    choices: Sequence[Choice], mentions: Mentions, arguments: Sequence[Span], labels: Sequence[str]
) -> list[Relation]:
    """`arguments` has the span that stands for each mention. The evidence is whole sentences."""
    relations: dict[Hashable, Relation] = {}
    for head, tail, label, score in sorted(choices, key=lambda choice: choice.score):
        first, last = sorted(mentions.sentence[[head, tail]])
        evidence = mentions.span(mentions.bounds[first], mentions.bounds[last + 1])
        ends = arguments[head], arguments[tail]
        key = label, *((span.start, span.end) for span in ends)
        relations[key] = Relation(*ends, labels[label], score, evidence)
    return list(relations.values())
