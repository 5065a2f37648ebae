"""Cutting a very long record into parts that a pipeline can take, and joining their results."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ..data import Entity, Record
from ..data.offsets import Range

_BREAKS = [re.compile(p) for p in (r"\n\s*\n", r"[.!?]\s+|[。！？]", r"\n", r"\s")]


def split(record: Record, limit: int) -> Iterator[tuple[int, Record]]:
    """Yield (offset, part), with no part longer than `limit` unless one entity is."""
    if len(record.text) <= limit:
        yield 0, Record(record.text, record.entities, [], None, {}, record.tokens, record.sentences)
        return
    start = 0
    while start < len(record.text):
        end = _cut(record, start, limit)
        entities = [_shift(e, -start) for e in record.entities if start <= e.start < end]
        tokens, sentences = (_clip(r, start, end) for r in (record.tokens, record.sentences))
        yield start, Record(record.text[start:end], entities, tokens=tokens, sentences=sentences)
        start = end


def join(record: Record, parts: Iterable[tuple[int, Record]]) -> Record:
    """The record with its parts' entities, relations and sentences. Its own keep their order."""
    numbers = {entity: number for number, entity in enumerate(record.entities)}
    relations, sentences = [], []
    for offset, part in parts:
        moved = [numbers.setdefault(_shift(e, offset), len(numbers)) for e in part.entities]
        relations += [replace(r, head=moved[r.head], tail=moved[r.tail]) for r in part.relations]
        sentences += [(start + offset, end + offset) for start, end in part.sentences or ()]
    sentences = record.sentences or sentences
    return replace(record, entities=list(numbers), relations=relations, sentences=sentences or None)


def _cut(record: Record, start: int, limit: int) -> int:
    """The last paragraph, else sentence, line or word that starts in the part's second half."""
    end = start + limit
    if end >= len(record.text):
        return len(record.text)
    for pattern in _BREAKS:
        if found := list(pattern.finditer(record.text, start + limit // 2, end)):
            end = found[-1].end()
            break
    while crossing := [e.start for e in record.entities if start < e.start < end < e.end]:
        end = min(crossing)
    while crossing := [e.end for e in record.entities if e.start < end < e.end]:
        end = max(crossing)
    return end


def _shift(entity: Entity, offset: int) -> Entity:
    return entity.shifted(offset) if offset else entity


def _clip(ranges: list[Range] | None, start: int, end: int) -> list[Range] | None:
    if ranges is None:
        return None
    return [
        (max(a, start) - start, min(b, end) - start) for a, b in ranges if a < end and b > start
    ]
