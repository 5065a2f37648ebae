"""The rows of a CSV or TSV file, under the header that names text, head, tail and label."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import chain, islice, repeat

from ..fields import brief
from ..record import DataError
from ..report import Report
from ..source import Source

HEADER_LINES = 20
REQUIRED = ("text", "head", "tail", "label")

_SYNONYMS = {"sentence": "text", "relation": "label", "predicate": "label"}
_SYNONYMS |= {"subject": "head", "object": "tail"}
_OFFSETS = {f"{role}_{edge}" for role in ("head", "tail") for edge in ("start", "end")}
_OPTIONAL = {f"{role}_{part}" for role in ("head", "tail") for part in ("type", "label", "kb_id")}
_FORMULA_GUARD = re.compile(r"^'(?=[-=+@])")

Row = dict[str, str]


def find_header(text: str) -> tuple[int, str] | None:
    """The header's line, counted from 0, and the separator. A title may stand above it."""
    for number, line in enumerate(islice(io.StringIO(text[:100_000], newline=""), HEADER_LINES)):
        for separator in ",\t;|":
            if set(_columns(line.replace('"', "").split(separator))).issuperset(REQUIRED):
                return number, separator
    return None


def read_rows(source: Source, report: Report) -> Iterator[tuple[str, Row]]:
    """(place, cells by column) for each row that is not empty."""
    if (found := find_header(source.text)) is None:
        raise DataError(f"{source.path}: no header names the columns {', '.join(REQUIRED)}.")
    skipped, separator = found
    lines = io.StringIO(source.text, newline="")
    for number, line in enumerate(islice(lines, skipped), 1):
        if re.search(r"\w", line):
            report.note("line above the header: left out", source.place(number))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    place = source.place(skipped + 1)
    try:
        header = next(reader)
        columns = _columns(header)
        if twice := [name for name in REQUIRED if columns.count(name) != 1]:
            raise DataError(f"{place}: the header must name the column '{twice[0]}' once.")
        used = {*REQUIRED, *_OPTIONAL, *_OFFSETS}
        if {"sentence", "head_kb_id"} <= set(header):
            used -= _OFFSETS  # The package's own CSV: they count in the doc, not in the sentence.
        for name, heading in zip(columns, header):
            if name and name not in used:
                report.note(f"column {brief(heading)}: not read", place)
        while True:
            place = source.place(skipped + reader.line_num + 1)
            if (cells := next(reader, None)) is None:
                return
            if "".join(cells[len(columns) :]).strip():
                raise DataError(
                    f"{place}: the row has {len(cells)} cells and the header {len(columns)}. "
                    f"Put double quotes round a cell that holds {separator!r}."
                )
            if "".join(cells).strip() and cells != header:
                row = zip(columns, chain(cells, repeat("")))
                yield place, {key: _FORMULA_GUARD.sub("", cell) for key, cell in row if key in used}
    except csv.Error as error:
        raise DataError(
            f"{place}: cannot read the row ({error}). A cell that starts with a double quote "
            "must end with one, and have those inside it doubled."
        ) from None


def _columns(cells: list[str]) -> list[str]:
    """Names such as `head_start` from headings such as `Subject Start`."""
    written = ["_".join(re.findall(r"[^\W_]+", cell.lower())) for cell in cells]
    taken = set(written)
    columns = []
    for name in written:
        meant = "_".join(_SYNONYMS.get(word, word) for word in name.split("_"))
        columns.append(name if meant in taken else meant)
    return columns
