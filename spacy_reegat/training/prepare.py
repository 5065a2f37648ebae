"""From a user's records to the training and dev sets."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from spacy.language import Language

from ..data import Entity, Link, Record, record_to_doc
from ..sentences import sentence_bounds

_DEV_SHARE = 0.12
_MAX_DEV = 800
_PASSAGE_CHARACTERS = 1200
_ENOUGH_UNRELATED = 0.15
_JOINS = {"en": (" and ", ", and ", ", while ", ", but ", "; ", ", ", " as ", " after ")}


def split_dev(records: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    """The same split on every run. Records with one text stay together, and no label is left
    to the dev set alone. The dev set is empty if no relation can be spared.
    """
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.text, []).append(record)
    shuffled = list(groups.values())
    random.Random(0).shuffle(shuffled)
    size = min(round(_DEV_SHARE * len(shuffled)), _MAX_DEV)
    train = [record for group in shuffled[size:] for record in group]
    dev: list[Record] = []
    known = labels_of(train)
    for group in shuffled[:size]:
        (dev if labels_of(group) <= known else train).extend(group)
        known |= labels_of(group)
    return (train, dev) if labels_of(dev) else (list(records), [])


def labels_of(records: Sequence[Record]) -> set[str]:
    return {link.label for record in records for link in record.relations}


def has_overlaps(records: Sequence[Record]) -> bool:
    for record in records:
        ranges = sorted({(entity.start, entity.end) for entity in record.entities})
        if any(later[0] < earlier[1] for earlier, later in zip(ranges, ranges[1:])):
            return True
    return False


def cut_passages(record: Record, nlp: Language) -> Iterator[Record]:
    """Cut a long doc at sentence breaks that no annotation crosses, so that batches stay small."""
    if len(record.text) <= 2 * _PASSAGE_CHARACTERS or record.level == "entity":
        yield record
        return
    entities = record.entities
    pairs = [(link.head, link.tail) for link in record.relations] + (record.judged or [])
    crossings = np.zeros(len(record.text) + 1, dtype=np.int64)
    for head, tail in [*pairs, *((i, i) for i in range(len(entities)))]:
        crossings[min(entities[head].start, entities[tail].start) + 1] += 1
        crossings[max(entities[head].end, entities[tail].end)] -= 1
    crossed = np.cumsum(crossings) > 0
    doc = record_to_doc(record, nlp)
    cuts = [0]
    for start in (doc[i].idx for i in sentence_bounds(doc)[1:-1].tolist()):
        if start - cuts[-1] >= _PASSAGE_CHARACTERS / 2 and not crossed[start]:
            cuts.append(start)
    parts = [
        Record(
            record.text[start:end],
            id=record.id,
            sentences=None if record.sentences is None else [],
            judged=None if record.judged is None else [],
            place=record.place,
        )
        for start, end in zip(cuts, [*cuts[1:], None])
    ]
    homes = []
    for entity in entities:
        index = bisect_right(cuts, entity.start) - 1
        homes.append((parts[index], len(parts[index].entities)))
        parts[index].entities.append(_shift(entity, -cuts[index]))
    for link in record.relations:
        part, head = homes[link.head]
        part.relations.append(replace(link, head=head, tail=homes[link.tail][1]))
    for head, tail in record.judged or ():
        homes[head][0].judged.append((homes[head][1], homes[tail][1]))  # type: ignore[union-attr]
    for start, end in record.sentences or ():
        index = bisect_right(cuts, start) - 1
        parts[index].sentences.append((start - cuts[index], end - cuts[index]))  # type: ignore[union-attr]
    yield from parts


def lacks_unrelated_pairs(records: Sequence[Record]) -> bool:
    """Whether nearly every judged pair is related in one direction or the other."""
    judged = related = 0
    for record in records:
        if record.level == "entity":
            return False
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
    shuffled = [record for record in records if record.entities]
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
        record.entities += [_shift(entity, len(start)) for entity in second.entities]
        record.relations += [
            Link(r.head + count, r.tail + count, r.label) for r in second.relations
        ]
        if first.judged is not None or second.judged is not None:
            across = list(product(range(count), range(count, len(record.entities))))
            record.judged = [*(first.judged or ()), *across, *((t, h) for h, t in across)]
            record.judged += [(head + count, tail + count) for head, tail in second.judged or ()]
        spliced.append(record)
    return spliced


def _names(record: Record) -> set[str]:
    return {record.text[entity.start : entity.end].lower() for entity in record.entities}


def _shift(entity: Entity, by: int) -> Entity:
    return replace(entity, start=entity.start + by, end=entity.end + by)
