"""CSV and TSV as people save them: any common separator, a title above the header, empty rows."""

import csv
from collections.abc import Callable, Iterable, Iterator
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
    reader = _reader(islice(lines, header.line, None), delimiter=header.separator, strict=True)
    width = len(header.cells)
    while True:
        place = place_of(header.line + reader.line_num + 1)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            yield DataError(
                f"{place}: the quotes from here to line {header.line + reader.line_num} are off "
                f"({error}). A cell that starts with a double quote must end with one, and have "
                "those inside it doubled."
            )
            continue
        if "".join(cells[width:]).strip():
            yield DataError(
                f"{place}: the row has {len(cells)} cells and the header {width}. "
                f"Put double quotes round a cell that holds {header.separator!r}."
            )
        elif "".join(cells).strip():
            yield place, cells
