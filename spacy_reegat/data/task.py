"""A document to extract from, made of whatever fields a user's record has."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .fields import brief
from .jsonl import record_from_json
from .record import DataError, Record

_GOLD_FIELDS = ("relations", "level", "judged", "unjudged", "judged_labels", "judged_types")


class Task(NamedTuple):
    """With `has_entities` the record's entities are used, even if there are none."""

    record: Record
    has_entities: bool = False


def make_task(item: Any, place: str, text_field: str = "text", id_field: str = "id") -> Task:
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
        for key in _GOLD_FIELDS:
            rest.pop(key, None)
    for key in ("tokens", "sentences"):
        if _is_list_of(rest.get(key), list) and all(map(_is_range, rest[key])) and rest[key]:
            own[key] = rest.pop(key)
    meta = rest.pop("meta") if type(rest.get("meta")) is dict else {}
    return Task(record_from_json(own | {"meta": rest | meta}, place), "entities" in own)


def attempt(make: Callable[..., Task], *arguments: object) -> Task | DataError:
    try:
        return make(*arguments)
    except DataError as error:
        return error


def _is_list_of(value: Any, kind: type) -> bool:
    return type(value) is list and all(type(item) is kind for item in value)


def _is_range(value: Any) -> bool:
    return _is_list_of(value, int) and len(value) == 2
