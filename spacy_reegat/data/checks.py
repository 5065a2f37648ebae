"""The checks and repairs that every record goes through, whatever its format."""

import json
import re
from dataclasses import replace
from itertools import pairwise
from typing import Any

from .fields import brief
from .offsets import Range, cuts_word, outside, split_ranges, trim
from .record import DataError, Entity, Link, Record
from .report import Note

UNTYPED = "ENTITY"
UNLABELLED = "RELATED"
MAX_META_DEPTH = 50

_NO_RELATION = re.compile(r"other|no[-_ ]?rel(ation)?|n/?a|none", re.IGNORECASE)
_DIRECTED = re.compile(r"(.+)\((?:e1, ?e2|(e2, ?e1))\)")


def normalise(record: Record, note: Note) -> Record:
    """The record in the one form that a Doc can hold and give back, or a DataError."""
    _check_strings(record)
    entities, moved = _entities(record, note)
    relations, judged, unjudged = _relations(record, moved, note)
    relations.sort(key=lambda link: link_order(link, entities))
    sentences = _sentences(record)
    cuts = [offset for entity in entities for offset in (entity.start, entity.end)]
    tokens = _tokens(record, cuts + [start for start, _ in sentences or ()])
    return replace(
        record,
        entities=entities,
        relations=relations,
        judged=judged,
        unjudged=unjudged,
        tokens=tokens,
        sentences=sentences,
    )


def link_order(link: Link, entities: list[Entity]) -> tuple[object, ...]:
    """Text order: by head, then tail, then label."""
    head, tail = entities[link.head], entities[link.tail]
    return head.start, head.end, tail.start, tail.end, link.label, link.head, link.tail


def _check_strings(record: Record) -> None:
    level: list[Any] = [record.meta]
    for _ in range(MAX_META_DEPTH):
        nested = [v.values() if isinstance(v, dict) else v for v in level]
        level = [v for values in nested for v in values if isinstance(v, dict | list)]
        if not level:
            break
    else:
        raise DataError(f"'meta' is nested more than {MAX_META_DEPTH} deep.")
    strings = [record.text, str(record.id), *(link.label for link in record.relations)]
    strings += [entity.label + entity.kb_id + entity.cluster for entity in record.entities]
    strings += [*(record.judged_labels or ()), *(record.judged_types or ())]
    if record.meta:
        strings.append(json.dumps(record.meta, ensure_ascii=False))
    try:
        "".join(strings).encode()
    except UnicodeEncodeError as error:
        around = error.object[max(error.start - 20, 0) : error.end]
        raise DataError(
            f"{brief(around)} ends in half of a surrogate pair, which is not a character."
        ) from None


def _entities(record: Record, note: Note) -> tuple[list[Entity], list[int | None]]:
    """The entities to keep, and the new index of each given one."""
    kept: dict[Entity, int] = {}
    moved: list[int | None] = []
    for entity in record.entities:
        if not 0 <= entity.start <= entity.end <= len(record.text):
            raise outside(record.text, entity.start, entity.end, "an entity")
        start, end = trim(record.text, entity.start, entity.end)
        if start == end:
            note("entity that is empty or only white space: left out")
            moved.append(None)
            continue
        if (start, end) != (entity.start, entity.end):
            note("entity with white space at an end: trimmed")
        if cuts_word(record.text, start) or cuts_word(record.text, end):
            note("entity that starts or ends inside a word: kept, and the word split")
        entity = Entity(start, end, entity.label.strip() or UNTYPED, entity.kb_id, entity.cluster)
        if entity in kept:
            note("repeated entity: kept once")
        moved.append(kept.setdefault(entity, len(kept)))
    return list(kept), moved


def _relations(
    record: Record, moved: list[int | None], note: Note
) -> tuple[list[Link], list[tuple[int, int]] | None, list[tuple[int, int]]]:
    def pair(head: int, tail: int, name: str) -> tuple[int, int] | None:
        for index in (head, tail):
            if not 0 <= index < len(moved):
                raise DataError(
                    f"{name} refers to entity {index}, which is missing: there are "
                    f"{len(moved)} entities, counted from 0."
                )
        new_head, new_tail = moved[head], moved[tail]
        return None if new_head is None or new_tail is None else (new_head, new_tail)

    judged = {pair(head, tail, "a judged pair") for head, tail in record.judged or ()}
    unjudged = {pair(head, tail, "an unjudged pair") for head, tail in record.unjudged}
    kept: dict[tuple[int, int, str], Link] = {}
    for link in record.relations:
        if (found := pair(link.head, link.tail, f"the relation {link.label!r}")) is None:
            note("relation to an empty entity: left out")
            continue
        if fault := _link_fault(link, record.text):
            note.fault("relation", fault)
            unjudged.add(found)
            continue
        (head, tail), label = found, link.label.strip()
        if directed := _DIRECTED.fullmatch(label):
            judged.update([(head, tail), (tail, head)])
            head, tail = (tail, head) if directed[2] else (head, tail)
            label = directed[1].strip()
        if _NO_RELATION.fullmatch(label):
            note(f"pair labelled '{label}': read as unrelated")
            judged.add((head, tail))
            continue
        if not label:
            note(f"relation with no label: labelled {UNLABELLED}")
            label = UNLABELLED
        if (head, tail, label) in kept:
            note("repeated relation: kept once")
            continue
        kept[head, tail, label] = Link(head, tail, label, link.score, link.evidence)
    links = list(kept.values())
    if any(link.score is not None for link in links):
        links = [replace(link, score=1.0) if link.score is None else link for link in links]
    listed = None if record.judged is None else sorted(filter(None, judged))
    return links, listed, sorted(filter(None, unjudged))


def _link_fault(link: Link, text: str) -> DataError | None:
    if link.score is not None and not 0 <= link.score <= 1:
        return DataError(f"a relation's score must be from 0 to 1, not {brief(link.score)}.")
    if link.evidence and not 0 <= link.evidence[0] < link.evidence[1] <= len(text):
        return outside(text, *link.evidence, "a relation's evidence")
    return None


def _sentences(record: Record) -> list[Range] | None:
    """Trimmed sentences that cover all words: text between two given ones is one of its own."""
    if record.sentences is None:
        return None
    _check_order(record.text, record.sentences, "a sentence")
    cuts = sorted({0, len(record.text), *(cut for span in record.sentences for cut in span)})
    trimmed = (trim(record.text, start, end) for start, end in pairwise(cuts))
    return [(start, end) for start, end in trimmed if start < end] or None


def _tokens(record: Record, cuts: list[int]) -> list[Range] | None:
    """Tokens split at the cuts. White space needs no tokens: a Doc gets them for the gaps."""
    if record.tokens is None:
        return None
    text = record.text
    _check_order(text, record.tokens, "a token")
    for (_, end), (start, _) in pairwise([(0, 0), *record.tokens, (len(text), len(text))]):
        if text[end:start].strip():
            raise DataError(f"no token covers {brief(text[end:start])} at offset {end}.")
    return [span for span in split_ranges(record.tokens, cuts) if text[span[0] : span[1]].strip()]


def _check_order(text: str, ranges: list[Range], name: str) -> None:
    previous = 0
    for start, end in ranges:
        if not 0 <= start <= end <= len(text):
            raise outside(text, start, end, name)
        if start < previous:
            raise DataError(f"{name} at {start}-{end} starts before the one before it ends.")
        previous = end
