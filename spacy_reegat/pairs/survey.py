"""What the training data says about labels and reach."""

import math
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..gold import Gold, offsets
from .candidates import Ints, Mentions, Reach
from .targets import GoldMentions

_COVERAGE = 0.98
"""A stray sentence break in a few examples must not make a model relate across sentences."""

_MIN_DISTANCE = 64
_DISTANCE_SLACK = 1.25


@dataclass
class Survey:
    labels: set[str] = field(default_factory=set)
    types: set[str] = field(default_factory=set)
    gaps: list[tuple[int, int]] = field(default_factory=list)
    multi_label: bool = False
    mutual: bool = False
    reflexive: bool = False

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
        return {
            "max_sentence_gap": sentence_gap,
            "max_distance": max(_MIN_DISTANCE, math.ceil(_DISTANCE_SLACK * distance)),
            "multi_label": self.multi_label,
            "mutual": self.mutual or not self.gaps,
            "reflexive": self.reflexive,
        }

    def _add(self, gold: Gold) -> None:
        self.types.update(entity.label_ for entity in gold.entities)
        self.labels.update(label for _, _, label in gold.facts)
        pairs = {(head, tail) for head, tail, _ in gold.facts}
        self.multi_label |= len(pairs) < len(gold.facts)
        self.mutual |= any(head != tail and (tail, head) in pairs for head, tail in pairs)
        self.mutual |= gold.judged is not None  # such data says nothing of the other direction
        self.reflexive |= any(head == tail for head, tail in pairs)
        mentions = Mentions(gold.doc, gold.entities)
        sentences = dict(zip(map(offsets, mentions.spans), mentions.sentence.tolist()))
        for head, tail in pairs:
            gaps = [
                (
                    abs(sentences[offsets(first)] - sentences[offsets(second)]),
                    max(first.start - second.end, second.start - first.end, 0),
                )
                for first in gold.mentions.get(head, ())
                for second in gold.mentions.get(tail, ())
            ]
            if gaps:
                self.gaps.append(min(gaps))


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
