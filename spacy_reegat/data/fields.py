"""Typed access to parsed JSON, with errors that say what is wrong and where."""

import reprlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .record import DataError

Item = dict[str, Any]
Kind = type | tuple[type, ...]

ID = (str, int)
NUMBER = (float, int)

_REQUIRED = object()
_NAMES = {
    str: "a string",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}
_BRIEF = reprlib.Repr()
_BRIEF.maxstring = 80
_BRIEF.maxlevel = 2
brief = _BRIEF.repr


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place before the message of a DataError raised inside."""
    try:
        yield
    except DataError as error:
        raise DataError(f"{place}: {error}") from None


def expect(value: Any, kind: Kind, name: str) -> Any:
    """The value, if its type is exactly this kind: true is not a number."""
    kinds = kind if isinstance(kind, tuple) else (kind,)
    if type(value) not in kinds:
        wanted = "a number" if kind is NUMBER else " or ".join(_NAMES[k] for k in kinds)
        raise DataError(f"{name} must be {wanted}, not {brief(value)}.")
    return value


def expect_list(values: Any, kind: Kind, name: str) -> list[Any]:
    for value in expect(values, list, name):
        if type(value) is not kind:
            expect(value, kind, f"each item of {name}")
    return values


def expect_row(values: Any, kinds: tuple[Kind, ...], name: str) -> list[Any]:
    """The values of a list that holds one of each kind, in order."""
    if len(expect(values, list, name)) != len(kinds):
        raise DataError(f"{name} must have {len(kinds)} items, not {brief(values)}.")
    return [expect(value, kind, f"an item of {name}") for value, kind in zip(values, kinds)]


def get(item: Item, key: str, kind: Kind, default: Any = _REQUIRED) -> Any:
    """A field of this kind. With a default, it may be absent or null."""
    value = item.get(key)
    if type(value) is kind:
        return value
    if value is None and default is not _REQUIRED:
        return default
    if key not in item:
        raise DataError(f"the field '{key}' is missing from {brief(item)}.")
    return expect(value, kind, f"'{key}'")


def get_list(item: Item, key: str, kind: Kind, default: Any = _REQUIRED) -> list[Any]:
    return expect_list(get(item, key, list, default), kind, f"'{key}'")
