"""Choosing the sentences that are most worth correcting, from a stream of any length."""

import math
import re
import zlib
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from ..data import Link, Record
from ..data.parts import split_at
from ..output.evidence import sentence_starts

_SIMILAR = 0.6
"""Two sentences are near-duplicates if they share this much of all their pairs of words."""

_LEAST_WAITING = 1000


class _Candidate(NamedTuple):
    """`doubt` is 1 for a score at its threshold, and 0 for the scores 0 and 1."""

    doubt: float
    label: str
    shingles: frozenset[int]
    record: Record


class LeastSure:
    """Takes records that also hold the relations below their `thresholds`, and keeps a few times
    `count` sentences at most.
    """

    def __init__(self, count: int, thresholds: Mapping[str, float]) -> None:
        self.count, self.thresholds = count, thresholds
        self.candidates: list[_Candidate] = []

    def add(self, records: Iterable[Record]) -> None:
        for sentence in (part for record in records for part in _sentences(record)):
            doubts = [(self._doubt(link), link.label) for link in sentence.relations]
            sure = [x for x in sentence.relations if (x.score or 0) >= self.thresholds[x.label]]
            doubt, label = max(doubts, default=(0.0, ""))
            shown = replace(sentence, relations=sure)
            self.candidates.append(_Candidate(doubt, label, _shingles(sentence), shown))
            if len(self.candidates) >= max(4 * self.count, _LEAST_WAITING):
                self.candidates = _ranked(self.candidates)[: 2 * self.count]

    def sentences(self) -> list[Record]:
        """The most useful first, with the relations that reach their threshold."""
        return [candidate.record for candidate in _ranked(self.candidates)[: self.count]]

    def _doubt(self, link: Link) -> float:
        score, threshold = link.score or 0.0, self.thresholds[link.label]
        return score / threshold if score < threshold else (1 - score) / max(1 - threshold, 1e-9)


def _ranked(candidates: list[_Candidate]) -> list[_Candidate]:
    """A label's second sentence counts half, its third a third, so that all labels get a turn."""
    turns: Counter[str] = Counter()
    worth = []
    for candidate in _distinct(sorted(candidates, key=lambda candidate: -candidate.doubt)):
        turns[candidate.label] += 1
        worth.append((candidate.doubt / turns[candidate.label], candidate))
    return [candidate for _, candidate in sorted(worth, key=lambda item: -item[0])]


def _distinct(candidates: list[_Candidate]) -> Iterator[_Candidate]:
    """Two similar sets share one of their rarest members, so only those are indexed."""
    counts = Counter(shingle for candidate in candidates for shingle in candidate.shingles)
    index: dict[int, list[frozenset[int]]] = defaultdict(list)
    for candidate in candidates:
        own = candidate.shingles
        rarest = sorted(sorted(own), key=counts.__getitem__)
        keys = rarest[: len(own) - math.ceil(_SIMILAR * len(own)) + 1]
        others = {other for key in keys for other in index[key]}
        if not any(len(own & other) >= _SIMILAR * len(own | other) for other in others):
            for key in keys:
                index[key].append(own)
            yield candidate


def _shingles(record: Record) -> frozenset[int]:
    """Names and numbers do not make a sentence another."""
    text = list(record.text)
    for entity in record.entities:
        text[entity.start : entity.end] = "0" * (entity.end - entity.start)
    words = re.findall(r"\w+", re.sub(r"\d+", "0", "".join(text).casefold()))
    return frozenset(zlib.crc32(repr(pair).encode()) for pair in pairwise(["", *words, ""]))


def _sentences(record: Record) -> Iterator[Record]:
    """Those with two entities, each as a record that makes sense alone."""
    starts = sentence_starts(record)
    homes = [bisect_right(starts, entity.start) for entity in record.entities]
    links = [
        replace(link, evidence=None)
        for link in record.relations
        if homes[link.head] == homes[link.tail]
        if link.evidence is None or bisect_right(starts, link.evidence[0]) == homes[link.head]
    ]
    parts = split_at(replace(record, relations=links, tokens=None), starts[1:-1], 1)
    for offset, part in parts:
        if len(part.entities) > 1:
            end = max(len(part.text.rstrip()), *(entity.end for entity in part.entities))
            is_whole = record.id is None or len(parts) == 1
            name = record.id if is_whole else f"{record.id}#{offset}"
            yield replace(part, text=part.text[:end], id=name, sentences=None)
