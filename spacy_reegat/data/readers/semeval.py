"""SemEval-2010 Task 8: a numbered, quoted sentence with two marked entities, then its label."""

import re
from collections.abc import Iterator

from ..fields import brief, located
from ..record import DataError, Entity, Link, Record
from ..report import Report
from ..source import Source

_SENTENCE = re.compile(r'\s*(\d{1,18})\s+"(.*)"')
_TAG = re.compile(r"</?e[12]>")


def is_semeval(line: str) -> bool:
    return "<e1>" in line and _SENTENCE.fullmatch(line.rstrip()) is not None


def read_semeval(source: Source, report: Report) -> Iterator[Record]:
    record = None
    for place, line in source.lines():
        if sentence := _SENTENCE.fullmatch(line.rstrip()):
            if record is not None:
                yield _labelled(record)
            with located(place):
                record = _read_sentence(sentence[2])
            record.id, record.place = int(sentence[1]), place
        elif line.lstrip().lower().startswith("comment"):
            continue
        elif record is not None and not record.relations and not _TAG.search(line):
            record.relations.append(Link(0, 1, line))
        else:
            raise DataError(
                f"{place}: expected a number and a sentence in double quotes, not {brief(line)}."
            )
    if record is not None:
        yield _labelled(record)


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


def _labelled(record: Record) -> Record:
    if not record.relations:
        raise DataError(
            f"{record.place}: no label follows this sentence. For the test set, use "
            "TEST_FILE_FULL.TXT, which has the labels."
        )
    return record
