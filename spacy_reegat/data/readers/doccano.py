"""doccano's JSONL export of a sequence labelling project."""

from typing import Any

from ..counting import fit_words
from ..fields import ID, Item, expect_row, get, get_list
from ..record import Entity, Link, Record
from ..report import Note
from . import NO_ANNOTATIONS, add_id, look_up

_FIELDS = {"id", "text", "entities", "relations", "label"}


def read_doccano(item: Item, note: Note) -> Record:
    text = get(item, "text", str)
    indices: dict[str | int, int] = {}
    spans: list[list[Any]] = []
    for span in get_list(item, "entities", dict, []):
        if (name := get(span, "id", ID, None)) is not None:
            add_id(indices, name, len(spans))
        start, end = get(span, "start_offset", int), get(span, "end_offset", int)
        spans.append([start, end, get(span, "label", str, "")])
    if "entities" not in item:  # a project with relations switched off
        spans = [expect_row(row, (int, int, str), "a span") for row in get(item, "label", list)]
    if not spans:
        note(NO_ANNOTATIONS)
    ranges = fit_words(text, [(start, end) for start, end, _ in spans], note)
    entities = [Entity(*span, label) for span, (_, _, label) in zip(ranges, spans)]
    relations = []
    for link in get_list(item, "relations", dict, []):
        label = get(link, "type", str, "")
        head, tail = (look_up(indices, get(link, end, ID), label) for end in ("from_id", "to_id"))
        relations.append(Link(head, tail, label))
    meta = {key: value for key, value in item.items() if key not in _FIELDS and value != []}
    return Record(text, entities, relations, id=get(item, "id", ID, None), meta=meta)
