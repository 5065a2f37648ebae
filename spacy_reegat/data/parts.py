"""Cutting a long record into parts, and joining what a pipeline found in them."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from .offsets import Range, split_ranges
from .record import Entity, Link, Record

Parts = list[tuple[int, Record]]
"""Each part with its offset in the whole."""

_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"[.!?]\s+|[。！？]", r"\n", r"\s", r"(?s).")]


def split(record: Record, limit: int) -> Parts:
    """Parts of at most `limit` characters, unless one annotation is longer. Each ends at the last
    paragraph, else sentence, line or word in its second half.
    """
    if len(record.text) <= limit:
        return [(0, record)]
    record = _nearest_mentions(record)
    text, free, cuts = record.text, _free_offsets(record), [0]
    while len(text) - (start := cuts[-1]) > limit:
        for pattern in _BREAKS:
            ends = (
                found.end() for found in pattern.finditer(text, start + limit // 2, start + limit)
            )
            if end := max((end for end in ends if free[end]), default=0):
                break
        else:
            end = start + 1 + int(free[start + 1 :].argmax())
        cuts.append(end)
    return _cut(record, [cut for cut in cuts if cut < len(text)])


def split_at(record: Record, breaks: Iterable[int], least: int) -> Parts:
    """Parts of at least `least` characters, but for the last, each ending at one of `breaks`."""
    record = _nearest_mentions(record)
    free, cuts = _free_offsets(record), [0]
    for offset in breaks:
        if offset - cuts[-1] >= least and free[offset]:
            cuts.append(offset)
    return _cut(record, cuts)


def join(record: Record, parts: Parts) -> Record:
    """The record with its parts' entities, relations and sentences. Its own keep their order, and
    a cluster that a part brings is that part's alone.
    """
    entities, relations, sentences = list(record.entities), [], []
    given = {entity.cluster for entity in entities} | {""}
    numbers = {entity: number for number, entity in enumerate(entities)}
    for count, (offset, part) in enumerate(parts, 1):
        moved = []
        for entity in part.entities:
            entity = entity.shifted(offset)
            if len(parts) > 1 and entity.cluster not in given:
                entity = replace(entity, cluster=f"{count}:{entity.cluster}")
            number = numbers.get(replace(entity, cluster=""), len(entities))
            number = numbers.setdefault(entity, number)
            entities[number : number + 1] = [entity]
            moved.append(number)
        relations += [move_link(r, moved[r.head], moved[r.tail], offset) for r in part.relations]
        sentences += [(start + offset, end + offset) for start, end in part.sentences or ()]
    sentences = record.sentences or sentences
    return replace(record, entities=entities, relations=relations, sentences=sentences or None)


def move_link(link: Link, head: int, tail: int, by: int) -> Link:
    """The link between other entities, in a text that has moved `by` characters."""
    evidence = link.evidence and (link.evidence[0] + by, link.evidence[1] + by)
    return replace(link, head=head, tail=tail, evidence=evidence)


def _free_offsets(record: Record) -> NDArray[np.bool_]:
    """For each offset, whether no entity, relation, evidence or judged pair lies across it."""
    ranges = [(entity.start, entity.end) for entity in record.entities]
    groups = [
        (ranges[r.head], ranges[r.tail], r.evidence or ranges[r.head]) for r in record.relations
    ]
    groups += [(ranges[h], ranges[t], ranges[t]) for h, t in record.judged or ()]
    changes = np.zeros(len(record.text) + 2, dtype=np.int32)
    for start, end in [*ranges, *((min(g)[0], max(end for _, end in g)) for g in groups)]:
        changes[start + 1] += 1
        changes[end] -= 1
    return np.cumsum(changes[:-1], dtype=np.int32) == 0


def _nearest_mentions(record: Record) -> Record:
    """Where a relation joins entities, tie it to their two mentions that stand closest."""
    if record.level != "entity":
        return record
    entities = record.entities
    mentions: dict[Hashable, list[int]] = {}
    for index in sorted(range(len(entities)), key=lambda index: entities[index].start):
        mentions.setdefault(_identity(entities, index), []).append(index)

    def nearest(link: Link) -> Link:
        heads, tails = (mentions[_identity(entities, index)] for index in (link.head, link.tail))
        pairs = []
        for head in heads:
            at = bisect_left(tails, entities[head].start, key=lambda index: entities[index].start)
            pairs += [(head, tail) for tail in tails[max(at - 1, 0) : at + 2] if tail != head]
        head, tail = min(
            pairs,
            key=lambda pair: abs(entities[pair[0]].start - entities[pair[1]].start),
            default=(link.head, link.tail),
        )
        return replace(link, head=head, tail=tail)

    return replace(record, relations=[r if r.evidence else nearest(r) for r in record.relations])


def _cut(record: Record, cuts: Sequence[int]) -> Parts:
    if len(cuts) == 1:
        return [(0, record)]
    parts = [
        replace(record, text=record.text[start:end], entities=[], relations=[], unjudged=[])
        for start, end in pairwise([*cuts, len(record.text)])
    ]
    homes, indices = [], []
    for entity in record.entities:
        homes.append(home := bisect_right(cuts, entity.start) - 1)
        indices.append(len(parts[home].entities))
        parts[home].entities.append(entity.shifted(-cuts[home]))
    for link in record.relations:
        home = homes[link.head]
        parts[home].relations.append(
            move_link(link, indices[link.head], indices[link.tail], -cuts[home])
        )
    for name in ("judged", "unjudged", "tokens", "sentences"):
        if (pairs := getattr(record, name)) is None:
            continue
        shares: list[list[Range]] = [[] for _ in parts]
        if name in ("tokens", "sentences"):
            for start, end in split_ranges(pairs, cuts):
                home = bisect_right(cuts, start) - 1
                shares[home].append((start - cuts[home], end - cuts[home]))
        else:
            for head, tail in pairs:
                if homes[head] == homes[tail]:
                    shares[homes[head]].append((indices[head], indices[tail]))
        for part, share in zip(parts, shares):
            setattr(part, name, share)
    if record.level == "entity":
        _leave_open(record, parts)
    return list(zip(cuts, parts))


def _leave_open(record: Record, parts: Sequence[Record]) -> None:
    """Two related entities may be related wherever they meet, so no part calls them unrelated."""
    entities = record.entities
    partners: dict[str, set[str]] = {}
    for head, tail in [*((link.head, link.tail) for link in record.relations), *record.unjudged]:
        partners.setdefault(entities[head].cluster, set()).add(entities[tail].cluster)
    for part in parts:
        present = {e.cluster: index for index, e in enumerate(part.entities) if e.cluster}
        stated = {
            (part.entities[r.head].cluster, part.entities[r.tail].cluster) for r in part.relations
        }
        part.unjudged += [
            (present[head], present[tail])
            for head in present
            for tail in sorted(present.keys() & partners.get(head, set()))
            if (head, tail) not in stated and head != tail
        ]


def _identity(entities: Sequence[Entity], index: int) -> Hashable:
    return entities[index].cluster or index
