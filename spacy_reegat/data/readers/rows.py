"""The rows of a CSV or TSV file, under the header that names text, head, tail and label."""

import io
import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice, repeat

from ..delimited import Header, LongRow, find_header, split_rows
from ..fields import brief
from ..record import DataError
from ..report import Report
from ..source import Source

REQUIRED = ("text", "head", "tail", "label")

_SYNONYMS = {"sentence": "text", "relation": "label", "predicate": "label"}
_SYNONYMS |= {"subject": "head", "object": "tail", "e1": "head", "e2": "tail"}
_SYNONYMS |= {"entity1": "head", "entity2": "tail", "arg1": "head", "arg2": "tail"}
_OFFSETS = {f"{role}_{edge}" for role in ("head", "tail") for edge in ("start", "end")}
_OPTIONAL = {f"{role}_{part}" for role in ("head", "tail") for part in ("type", "label", "kb_id")}
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")

Row = dict[str, str]


def check_columns(columns: Mapping[str, str]) -> None:
    roles = [*REQUIRED, *sorted(_OPTIONAL | _OFFSETS)]
    if unknown := columns.keys() - roles:
        raise DataError(f"No column can be '{min(unknown)}'. Choose from: {', '.join(roles)}.")


def header_advice(named: Mapping[str, str]) -> str:
    wanted = {**{role: role for role in REQUIRED}, **named}
    return (
        f"A table needs a header with the columns {', '.join(wanted.values())}. Name others as in "
        "--column head=Drug."
    )


def relation_header(text: str, named: Mapping[str, str]) -> Header | None:
    """`named` gives the heading of some columns."""
    lines = io.StringIO(text[:100_000], newline="")
    return find_header(lines, lambda cells: set(_columns(cells, named)) >= {*REQUIRED, *named})


def read_rows(
    source: Source, report: Report, named: Mapping[str, str]
) -> Iterator[tuple[str, Row] | LongRow]:
    """(place, cells by column) for each row that is not empty."""
    if (header := relation_header(source.text, named)) is None:
        raise DataError(f"{source.name}: there is no header. {header_advice(named)}")
    lines = io.StringIO(source.text, newline="")
    for number, line in enumerate(islice(lines, header.line - 1), 1):
        if re.search(r"\w", line):
            report.note("line above the header: left out", source.place(number))
    place, columns = source.place(header.line), _columns(header.cells, named)
    if twice := [name for name in REQUIRED if columns.count(name) != 1]:
        raise DataError(f"{place}: the header must name the column '{twice[0]}' once.")
    used = {*REQUIRED, *_OPTIONAL, *_OFFSETS}
    if {"sentence", "head_kb_id"} <= set(header.cells):
        used -= _OFFSETS  # The package's own CSV: they count in the doc, not in the sentence.
    for name, heading in zip(columns, header.cells):
        if name and name not in used:
            report.note(f"column {brief(heading)}: not read", place)
    lines.seek(0)
    for found in split_rows(lines, header, source.place):
        if isinstance(found, LongRow):
            yield found
            continue
        if isinstance(found, DataError):
            raise found
        place, cells = found
        if [cell.strip() for cell in cells] != header.cells:
            row = zip(columns, chain(cells, repeat("")))
            yield place, {key: _FORMULA_GUARD.sub("", cell) for key, cell in row if key in used}


def _columns(cells: list[str], named: Mapping[str, str]) -> list[str]:
    """Names such as `head_start` from headings such as `Subject Start` or `Entity 1 start`."""
    roles = {_plain(heading): role for role, heading in named.items()}
    written = list(map(_plain, cells))
    taken = set(written)
    columns = []
    for name in written:
        meant = "_".join(_SYNONYMS.get(word, word) for word in name.split("_"))
        column = name if meant in taken else meant
        columns.append(roles.get(name, f"other {column}" if column in named else column))
    return columns


def _plain(heading: str) -> str:
    return re.sub(r"_(?=\d)", "", "_".join(re.findall(r"[^\W_]+", heading.lower()))) or heading
