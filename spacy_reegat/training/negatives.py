"""Unrelated pairs for data that has none, without which a model relates every pair."""

import math
import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import permutations, product

from spacy.language import Language

from ..data import Record, record_to_doc
from ..data.parts import move_link
from ..doc.relation import REFERENCE
from ..gold import Gold
from ..pairs.survey import Survey

_SPLICE_CHARACTERS = 600
_NEIGHBOUR_CHARACTERS = 2400
_NEIGHBOUR_SHARE = 0.3
_ENOUGH_UNRELATED = 0.15
_JOINS = {"en": (" and ", ", and ", ", while ", ", but ", "; ", ", ", " as ", " after ")}


def lacks_unrelated_pairs(records: Sequence[Record]) -> bool:
    """Whether nearly every judged pair is related in one direction or the other."""
    judged = related = 0
    for record in filter(_can_splice, records):
        pairs = {frozenset((link.head, link.tail)) for link in record.relations}
        related += len(pairs)
        if record.judged is None:
            judged += len(record.entities) * (len(record.entities) - 1) // 2
        else:
            judged += len(pairs | set(map(frozenset, record.judged)))
    return judged - related < _ENOUGH_UNRELATED * judged


def splice(records: Sequence[Record], lang: str) -> list[Record]:
    """Join random pairs of records into one sentence. Entities from different halves are
    unrelated, which teaches a model to say so.
    """
    rng = random.Random(0)
    shuffled = list(filter(_can_splice, records))
    rng.shuffle(shuffled)
    spliced = []
    for first, second in zip(shuffled[::2], shuffled[1::2]):
        if _names(first) & _names(second):
            continue
        kept = max(len(first.text.rstrip(" .!?。！？\n")), *(e.end for e in first.entities))
        start = first.text[:kept] + rng.choice(_JOINS.get(lang, (", ", "; ", " ")))
        spliced.append(_joined(first, second, start))
    return spliced


def crosses_sentences(records: Iterable[Record], nlp: Language) -> bool:
    survey = Survey.of(Gold(record_to_doc(record, nlp)) for record in records)
    return survey.settings()["max_sentence_gap"] > 0


def neighbours(records: Sequence[Record]) -> list[Record]:
    """Put some random pairs of records one after the other. A model that relates across sentences
    has otherwise seen only sentences that belong together, and takes any neighbours for such.
    """
    rng = random.Random(0)
    short = [r for r in records if len(r.text) <= _NEIGHBOUR_CHARACTERS and _stands_alone(r)]
    chosen = rng.sample(short, math.ceil(_NEIGHBOUR_SHARE * len(short)))
    joined = []
    for first, second in zip(chosen[::2], chosen[1::2]):
        if first.level == second.level and not _names(first) & _names(second):
            start = f"{first.text} "
            own = first.sentences and second.sentences
            sentences = own and [
                *(first.sentences or ()),
                *((a + len(start), b + len(start)) for a, b in own),
            ]
            joined.append(
                replace(_joined(first, second, start), sentences=sentences, level=first.level)
            )
    return joined


def _joined(first: Record, second: Record, start: str) -> Record:
    """`start` is what is kept of the first text, with the joining words."""
    count, shift, text = len(first.entities), len(start), start + second.text
    record = Record(text, sentences=[(0, len(text))], place=first.place)
    for half, (part, by, base) in enumerate([(first, 0, 0), (second, shift, count)], 1):
        record.entities += [
            replace(e.shifted(by), cluster=e.cluster and f"{half}:{e.cluster}")
            for e in part.entities
        ]
        for link in part.relations:
            if link.evidence and part is first:
                begin, end = link.evidence
                link = replace(link, evidence=(min(begin, shift - 1), min(end, shift)))
            record.relations.append(move_link(link, link.head + base, link.tail + base, by))
        record.unjudged += [(head + base, tail + base) for head, tail in part.unjudged]
    if first.judged is not None or second.judged is not None:
        across = list(product(range(count), range(count, len(record.entities))))
        record.judged = [*_judged(first), *across, *((t, h) for h, t in across)]
        record.judged += [(head + count, tail + count) for head, tail in _judged(second)]
    record.judged_labels = _common(first.judged_labels, second.judged_labels)
    record.judged_types = _common(first.judged_types, second.judged_types)
    return record


def _judged(record: Record) -> Iterable[tuple[int, int]]:
    return permutations(range(len(record.entities)), 2) if record.judged is None else record.judged


def _common(first: list[str] | None, second: list[str] | None) -> list[str] | None:
    """What was judged in both, where None stands for all."""
    if first is None or second is None:
        return second if first is None else first
    return [name for name in first if name in second]


def _can_splice(record: Record) -> bool:
    is_short = len(record.text) <= _SPLICE_CHARACTERS
    return is_short and _stands_alone(record) and record.level == "mention"


def _stands_alone(record: Record) -> bool:
    """A pronoun after the join would seem to stand for a name before it."""
    labels = {entity.label for entity in record.entities}
    return bool(labels) and REFERENCE not in labels


def _names(record: Record) -> set[str]:
    return {record.text[entity.start : entity.end].lower() for entity in record.entities}
