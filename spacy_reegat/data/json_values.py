"""JSON in the shapes that files have: an array, JSON Lines, or indented values in a row."""

import json
import re
from collections.abc import Iterator
from typing import Any

from .record import DataError

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
# Python writes NaN and Infinity, which are not JSON, for numbers that are missing.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def json_values(text: str, name: str) -> Iterator[tuple[str, Any]]:
    """(place, value) for each value. An array is decoded an item at a time, so that the first
    costs no more than itself.
    """
    position, line, counted = 0, 1, 0
    try:
        while found := _NOT_SPACE.search(text, position):
            line += text.count("\n", counted, found.start())
            counted = found.start()
            place = f"{name}, line {line}"
            if found.group() != "[":
                value, position = _decode(text, counted, place)
                yield place, value
                continue
            position, number = found.end(), 0
            while (mark := _next_mark(text, position)).group() != "]":
                if number and mark.group() != ",":
                    raise json.JSONDecodeError("Expecting ','", text, mark.start())
                start = (_next_mark(text, mark.end()) if number else mark).start()
                value, position = _decode(text, start, place)
                number += 1
                yield f"{name}, record {number}", value
            position = mark.end()
    except json.JSONDecodeError as error:
        raise DataError(
            f"{name}, line {error.lineno}: this is not valid JSON "
            f"({error.msg}: column {error.colno})."
        ) from None


def json_line(line: str, place: str) -> Any:
    """The one value of a line of JSON Lines."""
    try:
        value, end = _decode(line, _next_mark(line, 0).start(), place)
        if extra := _NOT_SPACE.search(line, end):
            raise json.JSONDecodeError("Extra data", line, extra.start())
    except json.JSONDecodeError as error:
        cause = f"{error.msg}: column {error.pos + 1}"
        raise DataError(f"{place}: this line is not one JSON object ({cause}).") from None
    return value


def _next_mark(text: str, position: int) -> re.Match[str]:
    if mark := _NOT_SPACE.search(text, position):
        return mark
    raise json.JSONDecodeError("The file ends early", text, position)


def _decode(text: str, start: int, place: str) -> tuple[Any, int]:
    try:
        return _DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        raise
    except (RecursionError, ValueError):
        raise DataError(
            f"{place}: the JSON is nested too deeply, or has a number too long."
        ) from None
