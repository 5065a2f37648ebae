"""The package's own JSON Lines format."""

import json
from typing import Any, get_args

from ..doc.store import check_version
from ..gold import Level
from .checks import normalise
from .draft import Draft
from .fields import ID, NUMBER, Item, brief, expect_row, get, get_list, located
from .record import DataError, Entity, Link, Record
from .report import Note

FORMAT_VERSION = 1

_FIELDS = {"version", "id", "text", "entities", "relations", "meta"}
_FIELDS |= {"tokens", "sentences", "judged", "level", "unjudged", "judged_labels", "judged_types"}
_LABEL_FIELDS = ("label", "type", "entity_group", "entity_type")


def record_to_json(record: Record) -> dict[str, Any]:
    """One line of the format, without the optional fields that are empty."""
    item: Item = {} if record.id is None else {"id": record.id}
    item["text"] = record.text
    item["entities"] = [_entity_to_json(entity, record.text) for entity in record.entities]
    item["relations"] = [_link_to_json(link) for link in record.relations]
    if record.level != "mention":
        item["level"] = record.level
    for key in ("judged", "sentences", "tokens"):
        if (pairs := getattr(record, key)) is not None:
            item[key] = [list(pair) for pair in pairs]
    if record.unjudged:
        item["unjudged"] = [list(pair) for pair in record.unjudged]
    for key in ("judged_labels", "judged_types"):
        if (names := getattr(record, key)) is not None:
            item[key] = names
    if record.meta:
        item["meta"] = record.meta
    return item


def record_to_line(record: Record) -> str:
    line = json.dumps(record_to_json(record), ensure_ascii=False)
    if "NaN" in line or "Infinity" in line:  # Python writes these numbers, and JSON has none
        line = json.dumps(json.loads(line, parse_constant=lambda _: None), ensure_ascii=False)
    return line + "\n"


def record_from_json(item: dict[str, Any], place: str = "record") -> Record:
    """The checked record of one line. `place` opens the message of any DataError."""
    with located(place):
        record = normalise(read_jsonl(item, Note()), Note())
    record.place = place
    return record


def read_jsonl(item: Item, note: Note) -> Record:
    if type(item) is not dict:
        raise DataError(f"a record must be an object, not {brief(item)}.")
    try:
        check_version(get(item, "version", int, 1), FORMAT_VERSION, "this record")
    except ValueError as error:
        raise DataError(str(error)) from None
    level = get(item, "level", str, "mention")
    if level not in get_args(Level):
        raise DataError(f"'level' must be 'mention', 'entity' or 'sentence', not {brief(level)}.")
    others = {key: value for key, value in item.items() if key not in _FIELDS}
    for key in others:
        note(f"unknown field {brief(key)}: moved into 'meta'")
    record = Record(
        get(item, "text", str),
        id=get(item, "id", ID, None),
        meta=others | get(item, "meta", dict, {}),
        tokens=_pairs(item, "tokens"),
        sentences=_pairs(item, "sentences"),
        judged=_pairs(item, "judged"),
        level=level,
        unjudged=_pairs(item, "unjudged") or [],
        judged_labels=_names(item, "judged_labels"),
        judged_types=_names(item, "judged_types"),
    )
    draft = Draft(record, note)
    for number, span in enumerate(get_list(item, "entities", dict, [])):
        with draft.entity(number, _label(span)) as add:
            add(
                (get(span, "start", int), get(span, "end", int)),
                words=get(span, "text", str, None),
                kb_id=str(get(span, "kb_id", ID, "")),
                cluster=str(get(span, "cluster", ID, "")),
            )
    for link in get_list(item, "relations", dict, []):
        with draft.relation(link.get("head"), link.get("tail"), _label(link)) as relate:
            if _label(link) is None:
                raise DataError(f"the field 'label' is missing from {brief(link)}.")
            relate(score=get(link, "score", NUMBER, None), evidence=_evidence(link))
    return draft.finish()


def _label(item: Item) -> object:
    """Other tools give a label under other names."""
    return next(filter(None, map(item.get, _LABEL_FIELDS)), item.get("label"))


def _names(item: Item, key: str) -> list[str] | None:
    return None if item.get(key) is None else get_list(item, key, str)


def _evidence(link: Item) -> tuple[int, int] | None:
    if (row := get(link, "evidence", list, None)) is None:
        return None
    start, end = expect_row(row, (int, int), "a relation's 'evidence'")
    return start, end


def _pairs(item: Item, key: str) -> list[tuple[int, int]] | None:
    if (rows := get(item, key, list, None)) is None:
        return None
    name = f"each pair in '{key}'"
    return [(first, second) for first, second in (expect_row(r, (int, int), name) for r in rows)]


def _entity_to_json(entity: Entity, text: str) -> Item:
    item = {"start": entity.start, "end": entity.end, "label": entity.label}
    optional = {
        "text": text[entity.start : entity.end],
        "kb_id": entity.kb_id,
        "cluster": entity.cluster,
    }
    return item | {key: value for key, value in optional.items() if value}


def _link_to_json(link: Link) -> Item:
    item = {"head": link.head, "tail": link.tail, "label": link.label}
    optional = {"score": link.score, "evidence": link.evidence and list(link.evidence)}
    return item | {key: value for key, value in optional.items() if value is not None}
