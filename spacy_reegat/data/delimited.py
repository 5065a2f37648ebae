"""CSV and TSV as people save them: any common separator, a title above the header, empty rows."""

import csv
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from .record import DataError

HEADER_LINES = 20

_MAX_CELL = 50_000_000
_reader = partial(csv.reader, skipinitialspace=True)


class Header(NamedTuple):
    """`line` counts from 1."""

    line: int
    separator: str
    cells: list[str]


class LongRow(DataError):
    """A row with more cells than the header. Unlike stray quotes, it spoils no other row."""

    def __init__(self, message: str, cells: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.cells = cells


def find_header(
    lines: Iterable[str], is_header: Callable[[list[str]], bool], *, is_tsv: bool = False
) -> Header | None:
    """The first line that some separator splits into a header. A header of one column fits any
    separator, so `is_tsv` decides.
    """
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL))
    for number, line in enumerate(islice(lines, HEADER_LINES), 1):
        for separator in "\t,;|" if is_tsv else ",;\t|":
            cells = [cell.strip() for cell in next(_reader([line], delimiter=separator), [])]
            if is_header(cells):
                return Header(number, separator, cells)
    return None


def split_rows(
    lines: Iterable[str], header: Header, place_of: Callable[[int], str]
) -> Iterator[tuple[str, list[str]] | DataError]:
    """(place, cells) for each row of a file under its header, or what is wrong with the row."""
    rest, width = _Lines(lines, header.line), len(header.cells)
    reader = _reader(rest, delimiter=header.separator, strict=True)
    while rest.peek(0):
        place = place_of(rest.number + 1)
        try:
            is_bare = header.separator == "\t" and _has_bare_quotes(rest, width)
            cells = next(rest).rstrip("\r\n").split("\t") if is_bare else next(reader)
        except csv.Error as error:
            yield DataError(
                f"{place}: the quotes from here to line {rest.number} are off "
                f"({error}). A cell that starts with a double quote must end with one, and have "
                "those inside it doubled."
            )
            continue
        if "".join(cells[width:]).strip():
            yield LongRow(
                f"{place}: the row has {len(cells)} cells and the header {width}. "
                f"Put double quotes round a cell that holds {header.separator!r}.",
                cells,
            )
        elif "".join(cells).strip():
            yield place, cells


class _Lines(Iterator[str]):
    """The lines after the first few, with a look ahead. `number` is that of the last one taken."""

    def __init__(self, lines: Iterable[str], skipped: int) -> None:
        self.lines, self.number = islice(lines, skipped, None), skipped
        self.ahead: deque[str] = deque()

    def peek(self, index: int) -> str:
        self.ahead.extend(islice(self.lines, max(index + 1 - len(self.ahead), 0)))
        return self.ahead[index] if index < len(self.ahead) else ""

    def __next__(self) -> str:
        line = self.ahead.popleft() if self.ahead else next(self.lines)
        self.number += 1
        return line


def _has_bare_quotes(lines: _Lines, width: int) -> bool:
    """Spreadsheets quote the cells of a TSV, and databases do not. The next row's quotes are part
    of its text if they make no sense as quoting, or would join whole rows into one.
    """
    line = lines.peek(0)
    if '"' not in line or line.count("\t") != width - 1:
        return False
    try:
        return len(next(_reader([line], delimiter="\t", strict=True))) < width
    except csv.Error as error:
        if "unexpected end of data" not in str(error):
            return True
    following = next(filter(str.strip, map(lines.peek, range(1, HEADER_LINES))), "")
    return not following or (width > 1 and following.count("\t") >= width - 1)
