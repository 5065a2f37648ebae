"""What the training data says about labels and reach."""

import math
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from ..doc.relation import REFERENCE
from ..gold import Gold, offsets
from .candidates import Ints, Mentions, Reach
from .targets import GoldMentions

_COVERAGE = 0.98
"""A stray sentence break in a few examples must not make a model relate across sentences."""

_MIN_DISTANCE = 64
_DISTANCE_SLACK = 1.25
_HABIT_SHARE = 0.01
_PLAIN_SHARE = 0.2


@dataclass
class Habit:
    """Something that data may do. One odd record is no habit, unless the data is tiny."""

    pairs: int = 0
    records: int = 0

    def count(self, pairs: int) -> None:
        self.pairs += pairs
        self.records += pairs > 0

    def holds(self, total: int) -> bool:
        return self.pairs >= max(total * (_HABIT_SHARE if self.records > 1 else _PLAIN_SHARE), 1)


@dataclass
class Survey:
    labels: set[str] = field(default_factory=set)
    types: set[str] = field(default_factory=set)
    gaps: list[tuple[int, int]] = field(default_factory=list)
    habits: defaultdict[str, Habit] = field(default_factory=lambda: defaultdict(Habit))
    references: bool = False

    @classmethod
    def of(cls, golds: Iterable[Gold]) -> "Survey":
        survey = cls()
        for gold in golds:
            survey._add(gold)
        return survey

    def settings(self) -> dict[str, int | bool]:
        """The values of the pipe's settings that cover this data."""
        sentence_gaps = sorted(gap for gap, _ in self.gaps) or [0]
        sentence_gap = sentence_gaps[math.ceil(_COVERAGE * len(sentence_gaps)) - 1]
        distance = max((words for gap, words in self.gaps if gap <= sentence_gap), default=0)
        names = "multi_label", "mutual", "reflexive", "cross_paragraphs", "listed"
        found = {name: self.habits[name].holds(len(self.gaps)) for name in names}
        # Data that lists its judged pairs says nothing of the other direction.
        found["mutual"] |= found.pop("listed") or not self.gaps
        return {
            "max_sentence_gap": sentence_gap,
            "max_distance": max(_MIN_DISTANCE, math.ceil(_DISTANCE_SLACK * distance)),
            **found,
        }

    def report_exceptions(self, settings: Mapping[str, Any]) -> None:
        """Warn of the few gold pairs that the settings rule out."""
        for name, what in (
            ("multi_label", "have several labels"),
            ("mutual", "are related both ways"),
        ):
            if (count := self.habits[name].pairs) and not settings[name]:
                warnings.warn(
                    f"{count} of {len(self.gaps):,} gold pairs {what}. They are learned, but the "
                    f"pipe gives such a pair only its best relation unless {name} = true.",
                    stacklevel=2,
                )

    def _add(self, gold: Gold) -> None:
        self.types.update(entity.label_ for entity in gold.entities)
        self.labels.update(label for _, _, label in gold.facts)
        self.references |= any(e.label_ == REFERENCE and e.id for e in gold.entities)
        if not (pairs := Counter((head, tail) for head, tail, _ in gold.facts)):
            return
        self.habits["multi_label"].count(sum(labels > 1 for labels in pairs.values()))
        self.habits["mutual"].count(sum(h != t and (t, h) in pairs for h, t in pairs))
        self.habits["listed"].count(len(pairs) * (gold.judged is not None))
        self.habits["reflexive"].count(sum(head == tail for head, tail in pairs))
        mentions = Mentions(gold.doc, gold.entities)
        columns = mentions.paragraph, mentions.sentence, mentions.start, mentions.end
        places = dict(zip(map(offsets, mentions.spans), np.stack(columns, 1).tolist()))
        across = 0
        for head, tail in pairs:
            ends = ([places[offsets(s)] for s in gold.mentions.get(e, ())] for e in (head, tail))
            gaps = [
                (a[0] != b[0], abs(a[1] - b[1]), max(a[2] - b[3], b[2] - a[3], 0))
                for a, b in product(*ends)
            ]
            if gaps:
                crosses, sentences, words = min(gaps)
                self.gaps.append((sentences, words))
                across += crosses
        self.habits["cross_paragraphs"].count(across)


def report_gaps(candidates: Iterable[tuple[GoldMentions, Ints]], reach: Reach) -> None:
    """Warn of the gold annotations that training cannot use as they are."""
    misaligned, uncovered = [], []
    for mentions, pairs in candidates:
        misaligned += [f"'{entity.text}'" for entity in mentions.misaligned]
        names = mentions.gold.mentions
        uncovered += [
            f"'{names[head][0]}' {label} '{names[tail][0]}'"
            for head, tail, label in mentions.uncovered(pairs)
        ]
    limits = f"max_sentence_gap = {reach.max_sentence_gap}, max_distance = {reach.max_distance}"
    for cases, problem in (
        (misaligned, "entities miss token boundaries, and are widened to whole tokens"),
        (uncovered, f"relations have no candidate pair ({limits}), and cannot be learned"),
    ):
        if cases:
            warnings.warn(f"{len(cases)} gold {problem}: {'; '.join(cases[:3])}", stacklevel=2)
