"""What an annotation tool has no place for. It travels with each task, in a field that the tool
gives back as it was.
"""

import json
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from .fields import expect, expect_list, get
from .json_values import json_line
from .jsonl import record_from_json, record_to_json
from .record import DataError, Entity, Record
from .report import Note

ORIGIN = "reegat"
"""The field's name, and for brat the ending of a file."""


def pack_origin(record: Record, names: Mapping[str, str]) -> str:
    """`names` maps labels to the forms that the tool gets."""
    item = record_to_json(record)
    del item["text"]
    for entity in item["entities"]:
        entity.pop("text", None)
    renamed = {name: label for label, name in names.items() if name != label}
    return json.dumps({"record": item, "renamed": renamed}, ensure_ascii=False)


def restore_origin(record: Record, packed: Any, note: Note) -> Record:
    """The record as it was written, if nobody changed an annotation. Otherwise a person has judged
    all its pairs, and it takes back its id, metadata and level, and its entities' identities.
    """
    if packed is None:
        return record
    try:
        fields = expect(json_line(expect(packed, str, ORIGIN), ORIGIN), dict, ORIGIN)
        labels = get(fields, "renamed", dict)
        expect_list(list(labels.values()), str, "'renamed'")
        record.entities = [replace(e, label=labels.get(e.label, e.label)) for e in record.entities]
        record.relations = [
            replace(r, label=labels.get(r.label, r.label)) for r in record.relations
        ]
        origin = record_from_json(get(fields, "record", dict) | {"text": record.text})
    except DataError:
        note(f"'{ORIGIN}' data that is damaged, or is of another text: left out")
        return record
    origin.id = record.id if origin.id is None else origin.id
    origin.meta = record.meta | origin.meta
    if _shown(record) == _shown(origin):
        return origin
    known: dict[tuple[int, int, str], list[Entity]] = {}
    for entity in reversed(origin.entities):
        known.setdefault(_marked(entity), []).append(entity)
    entities = [(known.get(_marked(entity)) or [entity]).pop() for entity in record.entities]
    return replace(record, entities=entities, id=origin.id, meta=origin.meta, level=origin.level)


def _marked(entity: Entity) -> tuple[int, int, str]:
    return entity.start, entity.end, entity.label


def _shown(record: Record) -> Counter[object]:
    """All that a tool lets a person see and change."""
    marks = list(map(_marked, record.entities))
    links = ((marks[link.head], marks[link.tail], link.label) for link in record.relations)
    return Counter([*marks, *links])
