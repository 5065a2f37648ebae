"""One input file, annotated or not: as bytes, as text, as lines or as JSON, each with its place."""

import codecs
import gzip
import io
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from .fields import Item, expect, located
from .json_values import json_values
from .record import DataError

MAX_BYTES = 2**30
"""The most that a file may hold if it is read whole."""
MAX_CHARACTERS = 50_000_000
"""The most that one record of a streamed file may hold."""

STANDARD_INPUT = Path("-")
UTF8 = "utf-8"

_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")


class Source:
    """A file or standard input, unpacked if it is gzipped. It is opened once, as a pipe must be:
    either whole, for `data`, `text`, `lines` and `items`, or for `stream`.
    """

    def __init__(self, path: Path, encoding: str = UTF8) -> None:
        self.path, self.encoding = path, encoding
        self.name = (
            "stdin" if path == STANDARD_INPUT else os.fsencode(path).decode(errors="replace")
        )
        self._codec = codec_name(encoding)

    def beside(self, name: str) -> "Source | None":
        """The file of this name in the same folder, if there is one."""
        path = self.path.parent / name
        return Source(path, self.encoding) if os.path.isfile(path) else None

    def place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    @cached_property
    def data(self) -> bytearray:
        data = bytearray()
        with self._reading() as file:
            while chunk := file.read(2**20):
                data += chunk
                if len(data) > MAX_BYTES:
                    raise DataError(
                        f"{self.name}: the file holds more than {MAX_BYTES:,} bytes. Split it, "
                        "and give the folder of its parts."
                    )
        return data

    @cached_property
    def text(self) -> str:
        """The text, with its line endings as they are, because offsets may count them."""
        try:
            return self.data.decode(self._codec)
        except UnicodeDecodeError as error:
            raise self._not_text(self.place(self.data.count(b"\n", 0, error.start) + 1)) from None

    def lines(self) -> Iterator[tuple[str, str]]:
        """(place, line) for each line that is not blank."""
        for number, line in enumerate(re.split(r"\r\n?|\n", self.text), 1):
            if line.strip():
                yield self.place(number), line

    def items(self) -> Iterator[tuple[str, Item]]:
        """(place, object) from a JSON array, JSON Lines, or indented objects one after another."""
        for place, value in json_values(self.text, self.name):
            with located(place):
                expect(value, dict, "a record")
            yield place, value

    def start(self) -> str:
        """The first few characters, which stay to be read."""
        with self._reading(close=False) as file:
            return str(file.peek(256)[:256].decode(self._codec, "ignore"))

    def stream(self) -> Iterator[str]:
        """The lines with their endings, in constant memory. Bad bytes spoil only their own line,
        which `check` refuses.
        """
        with self._reading() as file:
            text = io.TextIOWrapper(file, self._codec, errors="surrogateescape", newline="")
            try:
                lines = iter(partial(text.readline, MAX_CHARACTERS + 1), "")
                for number, line in enumerate(lines, 1):
                    check_size(len(line), self.place(number))
                    yield line
            except UnicodeError:  # UTF-16 and its like cannot escape every byte
                raise self._not_text(self.name) from None
            finally:
                text.detach()

    def check(self, text: str, place: str) -> str:
        if _NOT_TEXT.search(text):
            raise self._not_text(place)
        return text

    @property
    def position(self) -> int:
        """How many bytes of a regular file have been read."""
        return self.path.stat().st_size if self._raw.closed else self._raw.tell()

    @cached_property
    def _raw(self) -> Any:
        return sys.stdin.buffer if self.path == STANDARD_INPUT else self.path.open("rb")

    @cached_property
    def _file(self) -> Any:
        is_packed = self._raw.peek(2)[:2] == b"\x1f\x8b"
        return gzip.GzipFile(fileobj=self._raw) if is_packed else self._raw

    @contextmanager
    def _reading(self, *, close: bool = True) -> Iterator[Any]:
        raw = self._raw
        try:
            yield self._file
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            close = True
            raise DataError(f"{self.name}: the gzip file is damaged ({error}).") from None
        finally:
            if close and self.path != STANDARD_INPUT:
                raw.close()

    def _not_text(self, place: str) -> DataError:
        return DataError(
            f"{place}: this is not {self.encoding.upper()} text. Name the file's encoding with "
            "--encoding, such as cp1252 or utf-16, or save it as UTF-8."
        )


def codec_name(encoding: str) -> str:
    """The codec that reads this encoding, and drops a byte order mark."""
    try:
        "".encode(encoding)
    except LookupError:
        raise ValueError(
            f"There is no encoding '{encoding}'. Common ones are utf-8, utf-16 and cp1252."
        ) from None
    return "utf-8-sig" if codecs.lookup(encoding).name == UTF8 else encoding


def check_size(characters: int, place: str) -> None:
    if characters > MAX_CHARACTERS:
        raise DataError(
            f"{place}: one record may hold {MAX_CHARACTERS:,} characters. The rest of the file "
            "was not read. If each line is a document, use --format lines."
        )
