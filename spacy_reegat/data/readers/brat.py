"""brat's standoff format: NAME.ann beside NAME.txt."""

import codecs
import re
from collections.abc import Iterator
from functools import partial

from ..counting import fit_quotes
from ..draft import Draft
from ..fields import brief
from ..origins import ORIGIN, restore_origin
from ..record import DataError, Record
from ..report import Note, Report
from ..source import Source
from . import NO_ANNOTATIONS, checked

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
_Lines = dict[str, list[tuple[str, re.Match[str]]]]


def read_brat(source: Source, report: Report) -> Iterator[Record]:
    return checked(Note(report, source.name), partial(_read, source))


def _read(source: Source, note: Note) -> Record:
    text = source.beside(source.path.stem + ".txt")
    if source.path.suffix.lower() != ".ann" or text is None:
        raise DataError("brat needs NAME.ann with its text beside it in NAME.txt.")
    origin = source.beside(f"{source.path.stem}.{ORIGIN}")
    draft = Draft(Record(text.text, id=None if origin else source.path.stem), note)
    lines = _sort_lines(source, draft)
    names = {match[1]: match[1] for _, match in lines["T"]}
    for place, event in lines["E"]:
        names[event[1]] = event[2]
        for _ in (event[3] or "").split():
            note.at(place)("argument of an event: left out")
    identities = _identities(lines, names, note)
    for place, match in lines["T"]:
        with draft.entity(match[1], match[2], place) as add:
            pieces = (tuple(map(int, piece.split())) for piece in match[3].split(";"))
            add(*pieces, words=match[4], **identities.get(match[1], {}))
    for place, match in lines["R"]:
        label, first_role, head, second_role, tail = match.groups()
        if (first_role, second_role) == ("Arg2", "Arg1"):
            head, tail = tail, head
        draft.relate(names.get(head, head), names.get(tail, tail), label, place)
    for place, _ in lines["A"] + lines["M"] + lines["#"]:
        note.at(place)("attribute or note: left out")
    if not lines["T"]:
        note(NO_ANNOTATIONS)
    record = draft.finish(partial(fit_quotes, bom=text.data.startswith(codecs.BOM_UTF8)))
    return restore_origin(record, origin and origin.text, note)


def _sort_lines(source: Source, draft: Draft) -> _Lines:
    lines: _Lines = {kind: [] for kind in _LINES}
    for place, line in source.lines():
        line = line.strip()
        if line[0] in _LINES and (match := _LINES[line[0]].fullmatch(line)):
            lines[line[0]].append((place, match))
            continue
        error = DataError(f"this is not a line of brat's format: {brief(line)}.")
        if line[0] in "TR":
            with (draft.entity if line[0] == "T" else draft.relation)(place=place):
                raise error
        else:
            draft.note.at(place).fault("line", error)
    return lines


def _identities(lines: _Lines, names: dict[str, str], note: Note) -> dict[str, dict[str, str]]:
    """A normalization gives an entity its `kb_id`, and an equivalence its `cluster`."""
    changes = [(place, match[1], "kb_id", match[2]) for place, match in lines["N"]]
    for place, match in lines["*"]:
        note.at(place)("equivalence: kept as the entities' cluster, not as a relation")
        members = match[1].split()
        changes += [(place, name, "cluster", members[0]) for name in members]
    identities: dict[str, dict[str, str]] = {}
    for place, name, field, value in changes:
        if name not in names:
            note.at(place).fault(
                "line", f"it refers to the entity {brief(name)}, which is missing."
            )
        elif identities.setdefault(names[name], {}).setdefault(field, value) != value:
            note.at(place)(f"second {field} of an entity: left out")
    return identities
