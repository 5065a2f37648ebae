"""Tasks from the lines of one open file. A bad record becomes a DataError, and the rest go on."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TextIO

from ..data import DataError, Record
from ..data.delimited import HEADER_LINES, find_header, split_rows
from .tasks import Task, make_task

MAX_CHARACTERS = 50_000_000
"""The most that one record may hold."""

_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")

Results = Iterator[Task | DataError]


@dataclass
class Stream:
    """A file opened with `errors="surrogateescape"`, so that bad bytes spoil only their record."""

    file: TextIO
    name: str
    text_field: str
    id_field: str

    def text(self) -> Results:
        text = self.file.read(MAX_CHARACTERS + 1)
        self._check_size(text, self.name)
        yield attempt(self._plain, text, self.name, self.name)

    def lines(self) -> Results:
        for number, line in self._filled_lines():
            place, key = self._place(number), f"{self.name}:{number}"
            yield attempt(self._plain, line.rstrip("\r\n"), place, key)

    def jsonl(self) -> Results:
        for number, line in self._filled_lines():
            yield attempt(self._json, line, self._place(number))

    def table(self) -> Results:
        lines = self._lines()
        top = list(islice(lines, HEADER_LINES))
        if not "".join(top).strip():
            return
        _check_text(top[0], self._place(1))
        header = find_header(
            top,
            lambda cells: self.text_field in self._names(cells),
            is_tsv=".tsv" in self.name.lower(),
        )
        if header is None:
            raise DataError(
                f"{self.name}: no column is called '{self.text_field}'; the file starts with "
                f"{top[0].strip()[:200]!r}. Name the column that holds the text with --text-field."
            )
        names = self._names(header.cells)
        if len(set(names)) < len(names):
            raise DataError(f"{self._place(header.line)}: two columns have the same name.")
        for found in split_rows(chain(top, lines), header, self._place):
            yield found if isinstance(found, DataError) else attempt(self._row, names, *found)

    def _names(self, headings: list[str]) -> list[str]:
        fields = {name.casefold(): name for name in (self.id_field, self.text_field)}
        return [fields.get(h.casefold(), h or f"column {i}") for i, h in enumerate(headings, 1)]

    def _row(self, header: list[str], place: str, row: list[str]) -> Task:
        _check_text("".join(row), place)
        item = {name: cell for name, cell in zip(header, row) if cell or name == self.text_field}
        return make_task(item, place, self.text_field, self.id_field)

    def _json(self, line: str, place: str) -> Task:
        _check_text(line, place)
        try:
            item = json.loads(line.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            cause = f"{error.msg}: column {error.pos + 1}"
            raise DataError(f"{place}: this line is not one JSON object ({cause}).") from None
        except (ValueError, RecursionError):
            raise DataError(f"{place}: the JSON is too deep, or has a number too long.") from None
        return make_task(item, place, self.text_field, self.id_field)

    def _plain(self, text: str, place: str, key: str) -> Task:
        _check_text(text, place)
        return Task(Record(text, id=key, place=place))

    def _lines(self) -> Iterator[str]:
        for number, line in enumerate(iter(partial(self.file.readline, MAX_CHARACTERS + 1), ""), 1):
            self._check_size(line, self._place(number))
            yield line

    def _filled_lines(self) -> Iterator[tuple[int, str]]:
        return ((number, line) for number, line in enumerate(self._lines(), 1) if line.strip())

    def _place(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def _check_size(self, text: str, place: str) -> None:
        if len(text) > MAX_CHARACTERS:
            raise DataError(
                f"{place}: one record may hold {MAX_CHARACTERS:,} characters. The rest of the file "
                "was not read. If each line is a document, use --format lines."
            )


def attempt(make: Callable[..., Task], *arguments: object) -> Task | DataError:
    try:
        return make(*arguments)
    except DataError as error:
        return error


def _check_text(text: str, place: str) -> None:
    if _NOT_TEXT.search(text):
        raise DataError(f"{place}: this is not UTF-8 text. Save the file as UTF-8.")
