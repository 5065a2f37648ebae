"""SemEval-2010 Task 8: a numbered, quoted sentence with two marked entities, then its label."""

import re
from collections.abc import Iterator
from functools import partial

from ..fields import brief
from ..record import DataError, Entity, Link, Record
from ..report import Note, Report
from ..source import Source
from . import checked

_SENTENCE = re.compile(r'\s*(\d{1,18})\s+"(.*)"')
_NUMBERED = re.compile(r"\s*\d+\s")
_TAG = re.compile(r"</?e[12]>")


def is_semeval(line: str) -> bool:
    return "<e1>" in line and _SENTENCE.fullmatch(line.rstrip()) is not None


def read_semeval(source: Source, report: Report) -> Iterator[Record]:
    blocks: list[tuple[str, list[str]]] = []
    for place, line in source.lines():
        if line.lstrip().lower().startswith("comment"):
            continue
        if not blocks or _NUMBERED.match(line) or _TAG.search(line):
            blocks.append((place, []))
        blocks[-1][1].append(line.rstrip())
    for place, lines in blocks:
        yield from checked(Note(report, place), partial(_read_block, lines))


def _read_block(lines: list[str], note: Note) -> Record:
    if not (sentence := _SENTENCE.fullmatch(lines[0])) or len(lines) > 2:
        odd = brief(lines[2 if sentence else 0])
        raise DataError(f"expected a number and a sentence in double quotes, not {odd}.")
    record = _read_sentence(sentence[2])
    if len(lines) == 1:
        raise DataError(
            "no label follows this sentence. For the test set, use TEST_FILE_FULL.TXT, which has "
            "the labels."
        )
    record.id, record.relations = int(sentence[1]), [Link(0, 1, lines[1])]
    return record


def _read_sentence(marked: str) -> Record:
    tags = list(_TAG.finditer(marked))
    if sorted(tag.group() for tag in tags) != ["</e1>", "</e2>", "<e1>", "<e2>"]:
        raise DataError("the sentence must have each of <e1>, </e1>, <e2> and </e2> once.")
    offsets, removed = {}, 0
    for tag in tags:
        offsets[tag.group()] = tag.start() - removed
        removed += len(tag.group())
    text = _TAG.sub("", marked)
    entities = [Entity(offsets[f"<{name}>"], offsets[f"</{name}>"], "") for name in ("e1", "e2")]
    return Record(text, entities, sentences=[(0, len(text))])
