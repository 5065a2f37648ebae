"""A document to extract from, made of whatever fields a user's record has."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from ..data import DataError, Record, record_from_json
from ..data.fields import Item, brief

BATCH_RECORDS = 500
BATCH_CHARACTERS = 100_000


class Task(NamedTuple):
    """With `has_entities` the record's entities are used, even if there are none."""

    record: Record
    has_entities: bool = False


def make_task(item: Item, place: str, text_field: str = "text", id_field: str = "id") -> Task:
    """Take the fields that have the shape of the package's format. The rest become metadata."""
    if type(item) is not dict:
        raise DataError(f"{place}: a record must be an object, not {brief(item)}.")
    if text_field not in item:
        raise DataError(
            f"{place}: there is no field '{text_field}' in {brief(list(item))}. Name the one that "
            "holds the text with --text-field."
        )
    rest = dict(item)
    own = {"text": rest.pop(text_field)}
    if type(own["text"]) is not str:
        raise DataError(f"{place}: '{text_field}' must be a string, not {brief(own['text'])}.")
    if type(rest.get(id_field)) in (str, int):
        own["id"] = rest.pop(id_field)
    if _is_list_of(rest.get("entities"), dict):
        own["entities"] = rest.pop("entities")
        for key in ("relations", "judged", "level"):
            rest.pop(key, None)
    for key in ("tokens", "sentences"):
        if _is_list_of(rest.get(key), list) and all(map(_is_range, rest[key])) and rest[key]:
            own[key] = rest.pop(key)
    meta = rest.pop("meta") if type(rest.get("meta")) is dict else {}
    return Task(record_from_json(own | {"meta": rest | meta}, place), "entities" in own)


def batches(tasks: Iterable[Task | DataError]) -> Iterator[list[Task | DataError]]:
    """Batches large enough to sort by length, and small enough to redo after a crash."""
    batch, characters = [], 0
    for task in tasks:
        batch.append(task)
        characters += len(task.record.text) if isinstance(task, Task) else 0
        if len(batch) >= BATCH_RECORDS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch


def _is_list_of(value: Any, kind: type) -> bool:
    return type(value) is list and all(type(item) is kind for item in value)


def _is_range(value: Any) -> bool:
    return _is_list_of(value, int) and len(value) == 2
