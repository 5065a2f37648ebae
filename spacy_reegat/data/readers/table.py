"""A table with one relation a row. Rows with one text make one doc."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from ..counting import Quote, fit_quotes
from ..delimited import LongRow
from ..fields import brief
from ..losses import Lost, leave_unjudged
from ..offsets import Range
from ..record import DataError, Entity, Link, Record
from ..report import Note, Report
from ..source import Source
from .matching import occurrences
from .rows import Row, read_rows

_ROLES = ("head", "tail")
_Rows = list[tuple[str, Row]]


class _Argument(NamedTuple):
    string: str
    label: str
    kb_id: str
    offsets: tuple[str, ...]


def read_table(
    source: Source, report: Report, columns: Mapping[str, str] | None = None
) -> Iterator[Record]:
    """A row that cannot be read may be of a text in one of its cells, or of the row above."""
    docs: dict[str, _Rows] = {}
    spoiled, text = set[str](), ""
    for found in read_rows(source, report, columns or {}):
        if isinstance(found, LongRow):
            report.fault("row", str(found))
            spoiled.update(cell.strip() for cell in found.cells)
            continue
        place, row = found
        if not (row["head"] + row["tail"]).strip():
            report.note("row with no head and no tail: left out", place)
        elif not row["text"].strip():
            report.fault("row", f"{place}: the row has no text.")
            spoiled.add(text.strip())
        else:
            exact = any(row.get(f"{role}_start", "").strip() for role in _ROLES)
            text = row["text"] if exact else row["text"].strip()
            docs.setdefault(text, []).append(found)
    for text, rows in docs.items():
        record = _read_doc(text, rows, report)
        yield leave_unjudged(record, [Lost()], [None]) if text.strip() in spoiled else record


def _read_doc(text: str, rows: _Rows, report: Report) -> Record:
    record = Record(text, place=rows[0][0])
    pairs = [[_argument(row, role) for role in _ROLES] for _, row in rows]
    spans: dict[_Argument, list[Range]] = {}
    errors: dict[_Argument, DataError] = {}
    for (place, _), pair in zip(rows, pairs):
        for argument in pair:
            try:
                if argument not in spans and argument not in errors:
                    spans[argument] = _find(text, argument, Note(report, place))
            except DataError as error:
                errors[argument] = error
    indices, lost = _add_mentions(record, spans), []
    for (place, row), (head, tail) in zip(rows, pairs):
        if head in errors or tail in errors:
            role, argument = ("head", head) if head in errors else ("tail", tail)
            report.fault("row", f"{place}: the {role} {errors[argument]}")
            # The text may have that entity in other words, and a model may find it there.
            label = row["label"]
            lost += [Lost(indices.get(head), indices.get(tail), label), Lost(label=label)]
        elif not row["label"].strip():
            report.note("row with no label: read as unrelated", place)
        else:
            record.relations.append(Link(indices[head], indices[tail], row["label"]))
    return leave_unjudged(record, lost, {argument.label for argument in errors})


def _argument(row: Row, role: str) -> _Argument:
    label = (row.get(f"{role}_type") or row.get(f"{role}_label", "")).strip()
    offsets = tuple(row.get(f"{role}_{edge}", "").strip() for edge in ("start", "end"))
    return _Argument(row[role].strip(), label, row.get(f"{role}_kb_id", "").strip(), offsets)


def _find(text: str, argument: _Argument, note: Note) -> list[Range]:
    if not argument.string:
        raise DataError("is empty.")
    if not any(argument.offsets):
        return occurrences(text, argument.string, note)
    if not all(re.fullmatch(r"\d{1,12}(\.0*)?", cell) for cell in argument.offsets):
        raise DataError(f"has offsets that are no whole numbers: {brief(argument.offsets)}.")
    start, end = (int(float(cell)) for cell in argument.offsets)
    (span,) = fit_quotes(text, [Quote([(start, end)], argument.string)], note)
    if isinstance(span, DataError):
        raise DataError(f"is misplaced: {span}")
    return [span]


def _add_mentions(record: Record, found: dict[_Argument, list[Range]]) -> dict[_Argument, int]:
    """Add each argument's mentions, and give the index of its first.

    "York" is not looked for inside a longer argument, "New York", if it also stands alone.
    A string that stands more than once makes the doc's relations join entities.
    """
    text = record.text
    mentions: dict[_Argument, list[Entity]] = {}
    longest = [0] * len(text)  # at each character, the length of the longest mention over it
    for argument in sorted(found, key=lambda argument: -len(argument.string)):
        spans = found[argument]
        spans = [(s, e) for s, e in spans if max(longest[s:e], default=0) <= e - s] or spans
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
