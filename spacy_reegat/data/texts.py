"""The texts of a file, to extract from. A bad record becomes a DataError, and the rest go on."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from .delimited import HEADER_LINES, find_header, split_rows
from .folders import ending_of
from .json_values import json_line, json_values
from .markup import docx_text, html_text, markdown_text, pdf_text
from .record import DataError, Record
from .source import Source, check_size
from .task import Task, attempt, make_task

Results = Iterator[Task | DataError]


def plain_text(source: Source) -> str:
    lines, size = [], 0
    for line in source.stream():
        lines.append(line)
        check_size(size := size + len(line), source.name)
    return source.check("".join(lines), source.name)


DOCUMENTS: dict[str, Callable[[Source], str]] = {
    "text": plain_text,
    "markdown": lambda source: markdown_text(plain_text(source)),
    "html": lambda source: html_text(plain_text(source)),
    "pdf": pdf_text,
    "docx": docx_text,
}
"""The formats in which a file is one document, each with the function that gives its text."""

ENDINGS = {".txt": "text", ".text": "text", ".csv": "csv", ".tsv": "csv"}
ENDINGS |= {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"}
ENDINGS |= {".md": "markdown", ".markdown": "markdown", ".html": "html", ".htm": "html"}
ENDINGS |= {".pdf": "pdf", ".docx": "docx"}
FORMATS = (*DOCUMENTS, "lines", "jsonl", "json", "csv")

_STARTS = {
    "json": re.compile(r'\s*(\[\s*([{"\]]|$)|\{[ \t]*[\r\n])'),
    "jsonl": re.compile(r"\s*\{"),
    "html": re.compile(r"\s*<(!doctype )?html", re.IGNORECASE),
    "pdf": re.compile("%PDF-"),
    "text": re.compile(""),
}


@dataclass
class Texts:
    """`format` is by default that of the file's ending, or else of its first characters."""

    source: Source
    format: str | None = None
    text_field: str = "text"
    id_field: str = "id"

    def __iter__(self) -> Results:
        source = self.source
        try:
            format = self.format or ENDINGS.get(ending_of(source.path))
            format = format or next(f for f, s in _STARTS.items() if s.match(source.start()))
            if format in DOCUMENTS:
                yield Task(Record(DOCUMENTS[format](source), id=source.name, place=source.name))
            elif format == "json":
                for place, value in json_values(source.text, source.name):
                    yield attempt(self._task, value, place)
            elif format == "csv":
                yield from self._rows()
            else:
                for number, line in enumerate(source.stream(), 1):
                    if line.strip():
                        yield attempt(self._line if format == "lines" else self._json, line, number)
        except DataError as error:
            yield error
        except OSError as error:
            yield DataError(f"{source.name}: the file cannot be read ({error}).")

    def _line(self, line: str, number: int) -> Task:
        place = self.source.place(number)
        text = self.source.check(line.rstrip("\r\n"), place)
        return Task(Record(text, id=f"{self.source.name}:{number}", place=place))

    def _json(self, line: str, number: int) -> Task:
        place = self.source.place(number)
        return self._task(json_line(self.source.check(line, place), place), place)

    def _task(self, value: object, place: str) -> Task:
        item = {self.text_field: value} if isinstance(value, str) else value
        return make_task(item, place, self.text_field, self.id_field)

    def _rows(self) -> Results:
        source = self.source
        lines = source.stream()
        top = list(islice(lines, HEADER_LINES))
        if not "".join(top).strip():
            return
        source.check(top[0], source.place(1))
        header = find_header(
            top,
            lambda cells: self.text_field in self._names(cells),
            is_tsv=ending_of(source.path) == ".tsv",
        )
        if header is None:
            raise DataError(
                f"{source.name}: no column is called '{self.text_field}'; the file starts with "
                f"{top[0].strip()[:200]!r}. Name the column that holds the text with --text-field."
            )
        names = self._names(header.cells)
        if len(set(names)) < len(names):
            raise DataError(f"{source.place(header.line)}: two columns have the same name.")
        for found in split_rows(chain(top, lines), header, source.place):
            yield found if isinstance(found, DataError) else attempt(self._row, names, *found)

    def _names(self, headings: list[str]) -> list[str]:
        fields = {name.casefold(): name for name in (self.id_field, self.text_field)}
        return [fields.get(h.casefold(), h or f"column {i}") for i, h in enumerate(headings, 1)]

    def _row(self, header: list[str], place: str, row: list[str]) -> Task:
        self.source.check("".join(row), place)
        item = {name: cell for name, cell in zip(header, row) if cell or name == self.text_field}
        return self._task(item, place)
