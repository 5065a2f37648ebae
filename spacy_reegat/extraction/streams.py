"""Tasks from the lines of one open file. A bad record becomes a DataError, and the rest go on."""

import csv
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from typing import TextIO

from ..data import DataError, Record
from ..data.readers.rows import HEADER_LINES
from .tasks import Task, make_task

MAX_CHARACTERS = 50_000_000
"""The most that one record may hold."""

_NOT_TEXT = re.compile("[\x00\udc80-\udcff]")

_cells = partial(csv.reader, skipinitialspace=True)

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
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
        lines = self._lines()
        top = list(islice(lines, HEADER_LINES))
        if not "".join(top).strip():
            return
        skipped, separator, header = self._header(top)
        rows = _cells(chain(top[skipped:], lines), delimiter=separator, strict=True)
        while True:
            place = self._place(skipped + rows.line_num + 1)
            try:
                row = next(rows)
            except StopIteration:
                return
            except csv.Error as error:
                last = skipped + rows.line_num
                yield DataError(f"{place}: the quotes from here to line {last} are off ({error}).")
                continue
            if "".join(row).strip():
                yield attempt(self._row, header, row, place)

    def _header(self, lines: list[str]) -> tuple[int, str, list[str]]:
        """The number, separator and names of the first line that names the text's column."""
        _check_text(lines[0], self._place(1))
        fields = {name.casefold(): name for name in (self.id_field, self.text_field)}
        for number, line in enumerate(lines, 1):
            for separator in "\t,;|" if ".tsv" in self.name.lower() else ",;\t|":
                cells = [cell.strip() for cell in next(_cells([line], delimiter=separator), [])]
                names = [
                    fields.get(c.casefold(), c or f"column {i}") for i, c in enumerate(cells, 1)
                ]
                if self.text_field in names:
                    if len(set(names)) < len(names):
                        raise DataError(f"{self._place(number)}: two columns have the same name.")
                    return number, separator, names
        raise DataError(
            f"{self.name}: no column is called '{self.text_field}'; the file starts with "
            f"{lines[0].strip()[:200]!r}. Name the column that holds the text with --text-field."
        )

    def _row(self, header: list[str], row: list[str], place: str) -> Task:
        _check_text("".join(row), place)
        if "".join(row[len(header) :]).strip():
            raise DataError(
                f"{place}: the row has {len(row)} cells and the header {len(header)}. Put quotes "
                "round text that holds the separator."
            )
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
