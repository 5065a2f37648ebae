"""Probabilities of pairs to relations."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Span

from ..doc.relation import Relation
from .candidates import Ints, Mentions
from .clusters import Clusters

Floats = NDArray[np.float32]

_MOST_MENTIONS = 16
"""Keeps `for_each_mention` linear on a list that repeats a name."""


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


def one_direction(choices: Sequence[Choice], groups: Mapping[int, int]) -> list[Choice]:
    """`groups` puts some labels in groups. Of two opposite pairs, only the one that has a group's
    best score keeps that group's labels.
    """
    best: dict[tuple[int, int, int], float] = {}
    for head, tail, label, score in choices:
        if label in groups:
            key = head, tail, groups[label]
            best[key] = max(score, best.get(key, 0.0))
    return [
        c
        for c in choices
        if (group := groups.get(c.label)) is None
        or (best[c.head, c.tail, group], c.tail) >= (best.get((c.tail, c.head, group), -1), c.head)
    ]


def once_a_sentence(choices: Sequence[Choice], clusters: Clusters) -> list[Choice]:
    """Of a sentence's pairs that give the same fact about two entities, keep the best."""
    keys = clusters.sentence_keys()
    ranked = sorted(choices, key=lambda choice: choice.score)
    return list({(keys[c.head], keys[c.tail], c.label): c for c in ranked}.values())


def for_each_mention(choices: Sequence[Choice], clusters: Clusters) -> list[Choice]:
    """What a sentence says of one mention also holds for that entity's other mentions in it."""
    keys, mentions = clusters.sentence_keys(), defaultdict(list)
    for index, key in enumerate(keys):
        mentions[key].append(index)
    return [
        *choices,
        *(
            choice._replace(head=head, tail=tail)
            for choice in once_a_sentence(choices, clusters)
            if keys[choice.head] != keys[choice.tail]
            for head in mentions[keys[choice.head]][:_MOST_MENTIONS]
            for tail in mentions[keys[choice.tail]][:_MOST_MENTIONS]
        ),
    ]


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
