"""PubTator: a title, an abstract, mentions with concept ids, and relations between concepts."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from ..draft import Draft
from ..fields import brief
from ..record import DataError, Record
from ..report import Note, Report
from ..source import Source
from . import checked

_PASSAGE = re.compile(r"[^|\t]+\|([ta])\|(.*)")
_MENTION = re.compile(r"[^\t]+\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]+)(?:\t([^\t]*).*)?")
_RELATION = re.compile(r"[^\t]+\t(?!\d+\t)([^\t]+)\t([^\t]+)\t([^\t]+)(?:\t(.*))?")
_OFFSET_FIRST = re.compile(r"[^\t]+\t\d+\t")
_VARIANT = re.compile("variant|mutation", re.IGNORECASE)
_NO_CONCEPT = {"", "-", "-1"}


def is_pubtator(line: str) -> bool:
    return (match := _PASSAGE.fullmatch(line)) is not None and match[1] == "t"


def read_pubtator(source: Source, report: Report) -> Iterator[Record]:
    for name, lines in groupby(
        source.lines(), lambda line: re.split(r"[|\t]", line[1], maxsplit=1)[0]
    ):
        article = list(lines)
        note = Note(report, article[0][0])
        yield from checked(note, partial(_read_article, name.strip(), article))


def _read_article(name: str, lines: list[tuple[str, str]], note: Note) -> Record:
    if not is_pubtator(lines[0][1]):
        raise DataError(f"an article must start with ID|t|TITLE, not {brief(lines[0][1])}.")
    draft = Draft(Record("", id=name, level="entity"), note)
    passages: list[str] = []
    mentions, related = [], set()
    for place, line in lines:
        if (passage := _PASSAGE.fullmatch(line)) and not (passages and passage[1] == "t"):
            passages.append(passage[2])
        elif mention := _MENTION.fullmatch(line):
            mentions.append((place, mention))
        elif link := _RELATION.fullmatch(line):
            head, tail = link[2].strip(), link[3].strip()
            related |= {head, tail}
            draft.relate(head, tail, link[1], place)
            if link[4] and link[4].strip():
                note.at(place)("further column of a relation, such as novelty: left out")
        else:
            reading = draft.entity if _OFFSET_FIRST.match(line) else draft.relation
            with reading(place=place):
                raise DataError(f"expected a mention or a relation, not {brief(line)}.")
    # The offsets may count no spaces at a line's end.
    draft.record.text = max(
        (" ".join(passages), " ".join(map(str.rstrip, passages))),
        key=lambda text: sum(text[int(m[1]) : int(m[2])] == m[3] for _, m in mentions),
    )
    for place, mention in mentions:
        for concept in _concepts((mention[5] or "").strip(), mention[4], related):
            with draft.entity(concept or None, mention[4], place) as add:
                span = int(mention[1]), int(mention[2])
                add(span, words=mention[3], kb_id=concept, cluster=concept)
    return draft.finish()


def _concepts(field: str, label: str, related: set[str]) -> list[str]:
    """The parts of a composite id. The id of a sequence variant has bars of its own."""
    separators = "," if _VARIANT.search(label) else "[,;|]"
    parts = [field] if field in related else map(str.strip, re.split(separators, field))
    return list(dict.fromkeys(part for part in parts if part not in _NO_CONCEPT)) or [""]
