"""One input file as bytes, as text or as JSON objects, each with its place."""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from .fields import Item, expect, located
from .record import DataError

MAX_BYTES = 2**30

_NOT_SPACE = re.compile(r"[^\s\ufeff]")
_DECODER = json.JSONDecoder()


class Source:
    """A file, unpacked if it is gzipped."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek(2)[:2] == b"\x1f\x8b" else file
            self.data = bytearray()
            try:
                while chunk := stream.read(2**20):
                    self.data += chunk
                    if len(self.data) > MAX_BYTES:
                        raise DataError(
                            f"{path}: the file holds more than {MAX_BYTES:,} bytes. Split it, "
                            "and give the folder of its parts."
                        )
            except (gzip.BadGzipFile, EOFError, zlib.error) as error:
                raise DataError(f"{path}: the gzip file is damaged ({error}).") from None

    @cached_property
    def text(self) -> str:
        """The text, with its line endings as they are, because offsets may count them."""
        try:
            return self.data.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = self.data.count(b"\n", 0, error.start) + 1
            raise DataError(
                f"{self.place(line)}: this is not UTF-8 text. Save the file as UTF-8."
            ) from None

    def place(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def lines(self) -> Iterator[tuple[str, str]]:
        """(place, line) for each line that is not blank."""
        for number, line in enumerate(re.split(r"\r\n?|\n", self.text), 1):
            if line.strip():
                yield self.place(number), line

    def items(self) -> Iterator[tuple[str, Item]]:
        """(place, object) from a JSON array, JSON Lines, or indented objects one after another."""
        text, position, line, counted = self.text, 0, 1, 0
        while found := _NOT_SPACE.search(text, position):
            line += text.count("\n", counted, found.start())
            counted = found.start()
            if found.group() != "[":
                value, position = self._decode(counted, line)
                yield self._item(value, self.place(line))
                continue
            # An array is decoded an item at a time, so that the first costs no more than itself.
            position, number = found.end(), 0
            while (mark := self._next_mark(position)).group() != "]":
                if number and mark.group() != ",":
                    raise self._invalid(json.JSONDecodeError("Expecting ','", text, mark.start()))
                start = (self._next_mark(mark.end()) if number else mark).start()
                value, position = self._decode(start, line)
                number += 1
                yield self._item(value, f"{self.path}, record {number}")
            position = mark.end()

    def _next_mark(self, position: int) -> re.Match[str]:
        if mark := _NOT_SPACE.search(self.text, position):
            return mark
        raise self._invalid(json.JSONDecodeError("The file ends early", self.text, position))

    def _decode(self, start: int, line: int) -> tuple[object, int]:
        try:
            return _DECODER.raw_decode(self.text, start)
        except json.JSONDecodeError as error:
            raise self._invalid(error) from None
        except (RecursionError, ValueError):
            raise DataError(
                f"{self.place(line)}: the JSON is nested too deeply, or has a number too long."
            ) from None

    def _invalid(self, error: json.JSONDecodeError) -> DataError:
        return DataError(
            f"{self.place(error.lineno)}: this is not valid JSON "
            f"({error.msg}: column {error.colno})."
        )

    def _item(self, value: object, place: str) -> tuple[str, Item]:
        with located(place):
            return place, expect(value, dict, "a record")
