"""Unrelated pairs for data that has none, without which a model relates every pair."""

import random
from collections.abc import Sequence
from itertools import product

from ..data import Link, Record

_SPLICE_CHARACTERS = 600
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
        count, text = len(first.entities), start + second.text
        record = Record(text, list(first.entities), list(first.relations))
        record.sentences = [(0, len(text))]
        record.entities += [entity.shifted(len(start)) for entity in second.entities]
        record.relations += [
            Link(r.head + count, r.tail + count, r.label) for r in second.relations
        ]
        if first.judged is not None or second.judged is not None:
            across = list(product(range(count), range(count, len(record.entities))))
            record.judged = [*(first.judged or ()), *across, *((t, h) for h, t in across)]
            record.judged += [(head + count, tail + count) for head, tail in second.judged or ()]
        spliced.append(record)
    return spliced


def _can_splice(record: Record) -> bool:
    is_short = len(record.text) <= _SPLICE_CHARACTERS
    return is_short and bool(record.entities) and record.level == "mention"


def _names(record: Record) -> set[str]:
    return {record.text[entity.start : entity.end].lower() for entity in record.entities}
