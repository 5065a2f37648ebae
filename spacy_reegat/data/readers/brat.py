"""brat's standoff format: NAME.ann beside NAME.txt."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from ..counting import Quote, fit_quotes
from ..fields import brief, located
from ..record import DataError, Entity, Link, Record
from ..report import Report
from ..source import Source
from . import NO_ANNOTATIONS, add_id, look_up

_RANGE = r"\d{1,12} \d{1,12}"
_LINES = {
    "T": re.compile(rf"(T\S*)\t([^\t]{{1,200}}?) ({_RANGE}(?:;{_RANGE})*)(?:\t(.*))?"),
    "R": re.compile(r"R\S*\t([^\t]+?) ([^\s:]+):(\S+) ([^\s:]+):(\S+)(?:\t.*)?"),
    "E": re.compile(r"(E\S*)\t[^\t:]+:(\S+)( .*)?"),
    "N": re.compile(r"N\S*\t\S+ (\S+) (\S+)(?:\t.*)?"),
    "*": re.compile(r"\*\t\S+ (.+)"),
    "A": re.compile(r"A\S*\t.*"),
    "M": re.compile(r"M\S*\t.*"),
    "#": re.compile(r"#.*"),
}
_Lines = list[tuple[str, re.Match[str]]]


def read_brat(source: Source, report: Report) -> Iterator[Record]:
    text_path = source.path.with_suffix(".txt")
    if source.path.suffix.lower() != ".ann" or not text_path.is_file():
        raise DataError(f"{source.path}: brat needs NAME.ann with its text beside it in NAME.txt.")
    record = Record(source.beside(".txt").text, id=source.path.stem, place=str(source.path))
    lines: dict[str, _Lines] = {kind: [] for kind in _LINES}
    for place, line in source.lines():
        line = line.strip()
        if line[0] not in _LINES or not (match := _LINES[line[0]].fullmatch(line)):
            raise DataError(f"{place}: this is not a line of brat's format: {brief(line)}.")
        lines[line[0]].append((place, match))
    indices = _add_entities(record, lines["T"], report)
    for place, event in lines["E"]:
        with located(place):
            add_id(indices, event[1], look_up(indices, event[2], event[1]))
        for _ in (event[3] or "").split():
            report.note("argument of an event: left out", place)
    for place, match in lines["R"]:
        label, first_role, head, second_role, tail = match.groups()
        if (first_role, second_role) == ("Arg2", "Arg1"):
            head, tail = tail, head
        with located(place):
            head, tail = (look_up(indices, name, label) for name in (head, tail))
        record.relations.append(Link(head, tail, label))
    _add_identities(record, indices, lines, report)
    for place, _ in lines["A"] + lines["M"] + lines["#"]:
        report.note("attribute or note: left out", place)
    yield record


def _add_entities(record: Record, lines: _Lines, report: Report) -> dict[str, int]:
    """A discontinuous span quotes its fragments with a space between them."""
    quotes: list[Quote] = []
    firsts = [0]
    for _, match in lines:
        fragments, rest = match[3].split(";"), match[4]
        for number, fragment in enumerate(fragments, 1):
            start, end = map(int, fragment.split())
            quote = rest[: end - start] if rest and number < len(fragments) else rest
            rest = rest and rest[end - start + 1 :]
            quotes.append((start, end, quote))
        firsts.append(len(quotes))
    with located(record.place):
        ranges = fit_quotes(record.text, quotes, partial(report.note, place=record.place))
    indices: dict[str, int] = {}
    for (place, match), first, after in zip(lines, firsts, firsts[1:]):
        if after - first > 1:
            report.note("discontinuous entity: widened to cover its gaps", place)
        with located(place):
            add_id(indices, match[1], len(record.entities))
        edges = [edge for span in ranges[first:after] for edge in span]
        record.entities.append(Entity(min(edges), max(edges), match[2]))
    if not lines:
        report.note(NO_ANNOTATIONS, record.place)
    return indices


def _add_identities(
    record: Record, indices: dict[str, int], lines: dict[str, _Lines], report: Report
) -> None:
    """A normalization gives an entity its `kb_id`, and an equivalence its `cluster`."""
    changes = [(place, match[1], "kb_id", match[2]) for place, match in lines["N"]]
    for place, match in lines["*"]:
        report.note("equivalence: kept as the entities' cluster, not as a relation", place)
        names = match[1].split()
        changes += [(place, name, "cluster", names[0]) for name in names]
    for place, name, field, value in changes:
        if name not in indices:
            raise DataError(f"{place}: this line refers to the missing entity {brief(name)}.")
        entity = record.entities[indices[name]]
        if getattr(entity, field):
            report.note(f"second {field} of an entity: left out", place)
        else:
            record.entities[indices[name]] = replace(entity, **{field: value})  # type: ignore[arg-type]
