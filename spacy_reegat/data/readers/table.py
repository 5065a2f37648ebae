"""A table with one relation a row. Rows with one text make one doc."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..counting import fit_quotes
from ..fields import brief, located
from ..offsets import Range
from ..record import DataError, Entity, Link, Record
from ..report import Note, Report
from ..source import Source
from .rows import Row, read_rows
from .strings import NOT_FOUND, occurrences

_ROLES = ("head", "tail")
_Rows = list[tuple[str, Row]]


class _Argument(NamedTuple):
    string: str
    label: str
    kb_id: str
    span: Range | None = None


def read_table(source: Source, report: Report) -> Iterator[Record]:
    docs: dict[str, _Rows] = {}
    for place, row in read_rows(source, report):
        if not (row["head"] + row["tail"]).strip():
            report.note("row with no head and no tail: left out", place)
            continue
        for name in ("text", *_ROLES):
            if not row[name].strip():
                raise DataError(f"{place}: the row has no {name}.")
        exact = any(row.get(f"{role}_start", "").strip() for role in _ROLES)
        docs.setdefault(row["text"] if exact else row["text"].strip(), []).append((place, row))
    for text, rows in docs.items():
        yield _read_doc(text, rows, report)


def _read_doc(text: str, rows: _Rows, report: Report) -> Record:
    record = Record(text, place=rows[0][0])
    pairs = []
    places: dict[_Argument, str] = {}
    for place, row in rows:
        with located(place):
            pair = [
                _argument(text, row, role, partial(report.note, place=place)) for role in _ROLES
            ]
        pairs.append(pair)
        for argument in pair:
            places.setdefault(argument, place)
    indices = _add_mentions(record, places, report)
    for (place, row), (head, tail) in zip(rows, pairs):
        if head not in indices or tail not in indices:
            report.note(NOT_FOUND, place)
        elif not row["label"].strip():
            report.note("row with no label: read as unrelated", place)
        else:
            record.relations.append(Link(indices[head], indices[tail], row["label"]))
    return record


def _argument(text: str, row: Row, role: str, note: Note) -> _Argument:
    label = (row.get(f"{role}_type") or row.get(f"{role}_label", "")).strip()
    argument = _Argument(row[role].strip(), label, row.get(f"{role}_kb_id", "").strip())
    cells = [row.get(f"{role}_{edge}", "").strip() for edge in ("start", "end")]
    if not any(cells):
        return argument
    if not all(re.fullmatch(r"\d{1,12}(\.0*)?", cell) for cell in cells):
        raise DataError(f"{role}_start and {role}_end must be whole numbers, not {brief(cells)}.")
    start, end = (int(float(cell)) for cell in cells)
    return argument._replace(span=fit_quotes(text, [(start, end, row[role])], note)[0])


def _add_mentions(
    record: Record, places: dict[_Argument, str], report: Report
) -> dict[_Argument, int]:
    """Add each argument's mentions, and give the index of its first.

    "York" is not looked for inside a longer argument, "New York", if it also stands alone.
    A string that stands more than once makes the doc's relations join entities.
    """
    text = record.text
    mentions: dict[_Argument, list[Entity]] = {}
    longest = [0] * len(text)  # at each character, the length of the longest mention over it
    for argument in sorted(places, key=lambda argument: -len(argument.string)):
        note = partial(report.note, place=places[argument])
        spans = [argument.span] if argument.span else occurrences(text, argument.string, note)
        spans = [(s, e) for s, e in spans if max(longest[s:e]) <= e - s] or spans
        for start, end in spans:
            longest[start:end] = [max(size, end - start) for size in longest[start:end]]
            cluster = text[slice(*spans[0])] if len(spans) > 1 else ""
            entity = Entity(start, end, argument.label, argument.kb_id, cluster)
            mentions.setdefault(argument, []).append(entity)
    entities = dict.fromkeys(entity for group in mentions.values() for entity in group)
    record.entities = sorted(entities, key=lambda entity: (entity.start, entity.end))
    record.level = "entity" if any(entity.cluster for entity in entities) else "mention"
    indices = {entity: index for index, entity in enumerate(record.entities)}
    return {argument: indices[group[0]] for argument, group in mentions.items()}
