"""WebAnno TSV 3, as INCEpTION exports it: one document, with a row for each token."""

import re
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from ..counting import UTF16
from ..draft import Draft
from ..fields import brief
from ..offsets import Range
from ..record import DataError, Record
from ..report import Note, Report
from ..source import Source
from . import checked
from .webanno_layers import Layer, read_layers

_ROW = re.compile(r"(\d+-\d+)(\.\d+)?\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_ESCAPE = re.compile(r"\\(->|[\\\[\]|_;*tnr\x00-\x1f])")
_CONTROLS = {"t": "\t", "n": "\n", "r": "\r"}
_ITEM = re.compile(r"(?:\\.|[^|])+")
_VALUE = re.compile(r"(.*?)(?:\[(\d+)\])?")
_SOURCE = re.compile(r"(\d+-\d+(?:\.\d+)?)(?:\[(\d+)_(\d+)\])?")


class _Row(NamedTuple):
    place: str
    token: str
    span: Range
    cells: list[str]


def is_webanno(line: str) -> bool:
    return line.startswith("#FORMAT=WebAnno TSV 3")


def read_webanno(source: Source, report: Report) -> Iterator[Record]:
    return checked(Note(report, source.name), partial(_read, source))


def _read(source: Source, note: Note) -> Record:
    lines = list(source.lines())
    if not lines or not is_webanno(lines[0][1].lstrip()):
        raise DataError("the file must start with #FORMAT=WebAnno TSV 3.")
    entities, relations, width = read_layers((line for _, line in lines), note)
    record, rows = _read_text(lines, width)
    # A project's export has annotation/DOCUMENT/ANNOTATOR.tsv.
    in_project = source.path.parent.parent.name in ("annotation", "curation")
    record.id = source.path.parent.name if in_project else source.path.stem
    draft = Draft(record, note)
    for layer in entities:
        _add_entities(draft, layer, rows)
    for layer in relations:
        for row in rows:
            _add_relations(draft, layer, row)
    return draft.finish()


def _read_text(lines: list[tuple[str, str]], width: int) -> tuple[Record, list[_Row]]:
    """Tokens are looked for in their sentence, for the file keeps no text between sentences."""
    blocks: list[tuple[list[str], list[tuple[str, re.Match[str]]]]] = []
    for place, line in lines:
        if line.startswith("#Text="):
            if not blocks or blocks[-1][1]:
                blocks.append(([], []))
            blocks[-1][0].append(_unescape(line.removeprefix("#Text=")))
        elif blocks and (match := _ROW.fullmatch(line.rstrip())):
            blocks[-1][1].append((place, match))
        elif not line.startswith("#"):
            raise DataError(f"{_line(place)} is no row of a token: {brief(line)}.")
    pieces: list[str] = []
    rows: list[_Row] = []
    sentences, length, last_end = [], 0, 0
    for parts, matches in blocks:
        if not matches:
            raise DataError(f"no tokens follow the sentence {brief(parts[0])}.")
        gap = " " * (length > 0 and int(matches[0][1][3]) > last_end)
        pieces += [gap, sentence := "\n".join(parts).rstrip()]
        rows += _place_tokens(sentence, start := length + len(gap), matches, width)
        sentences.append((start, length := start + len(sentence)))
        last_end = max(int(match[4]) for _, match in matches)
    return Record("".join(pieces), sentences=sentences), rows


def _place_tokens(
    sentence: str, origin: int, matches: list[tuple[str, re.Match[str]]], width: int
) -> Iterator[_Row]:
    """A row numbered like 1-3.1 is a part of the token before it."""
    start = end = given = 0
    for place, match in matches:
        if match[2]:
            part = int(match[3]) - given, int(match[4]) - given
            ((low, high),) = UTF16.convert(sentence[start:end], [part])
        else:
            word = _unescape(match[5])
            if (start := sentence.find(word, end)) < 0:
                raise DataError(f"the token {brief(word)} of {_line(place)} is not in its #Text.")
            low, high, end, given = 0, len(word), start + len(word), int(match[3])
        if len(cells := match[6].split("\t")) < width:
            raise DataError(f"{_line(place)} has fewer columns than the header names.")
        span = origin + start + low, origin + start + high
        yield _Row(place, match[1] + (match[2] or ""), span, cells)


def _add_entities(draft: Draft, layer: Layer, rows: list[_Row]) -> None:
    """An entity of several tokens, or one of several on a token, has its number on each row."""
    found: dict[tuple[str, str], list[_Row]] = {}
    for row in rows:
        for number in _values(row, min(layer.columns.values())) | _values(row, layer.label):
            found.setdefault((number, "" if number else row.token), []).append(row)
    for (number, token), own in found.items():
        label, kb_id = (_values(own[0], c).get(number, "") for c in (layer.label, layer.kb_id))
        with draft.entity((layer.name, number or token), label, own[0].place) as add:
            add((min(row.span[0] for row in own), max(row.span[1] for row in own)), kb_id=kb_id)


def _add_relations(draft: Draft, layer: Layer, row: _Row) -> None:
    """A relation is on its tail's row, and names its head's: `1-3`, or with the two entities'
    numbers `1-3[2_0]`, where 0 is an entity that has none.
    """
    heads = _items(row.cells[max(layer.columns.values())])
    labels = ["*"] * len(heads) if layer.label is None else _items(row.cells[layer.label])
    if not heads and not labels:
        return
    with draft.relation(place=row.place):
        sources = list(filter(None, map(_SOURCE.fullmatch, heads)))
        if not len(labels) == len(sources) == len(heads):
            raise DataError(f"the labels {brief(labels)} do not fit the heads {brief(heads)}.")
        for label, source in zip(labels, sources):
            head = source[1] if source[2] in (None, "0") else source[2]
            tail = row.token if source[3] in (None, "0") else source[3]
            draft.relate((layer.base, head), (layer.base, tail), _value(label)[1], row.place)


def _values(row: _Row, column: int | None) -> dict[str, str]:
    return {} if column is None else dict(map(_value, _items(row.cells[column])))


def _items(cell: str) -> list[str]:
    return [] if cell.strip() == "_" else _ITEM.findall(cell.strip())


def _value(item: str) -> tuple[str, str]:
    """The number, if any, and the value. A star stands for none."""
    match = _VALUE.fullmatch(item)
    assert match is not None
    return match[2] or "", "" if match[1] == "*" else _unescape(match[1])


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _CONTROLS.get(match[1], match[1]), text)


def _line(place: str) -> str:
    return place.rpartition(", ")[2]
