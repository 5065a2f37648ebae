"""PubTator: a title, an abstract, mentions with concept ids, and relations between concepts."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import groupby

from ..counting import fit_quotes
from ..fields import brief, located
from ..record import DataError, Entity, Link, Record
from ..report import Report
from ..source import Source

_PASSAGE = re.compile(r"[^|\t]+\|([ta])\|(.*)")
_MENTION = re.compile(r"[^\t]+\t(\d{1,12})\t(\d{1,12})\t([^\t]*)\t([^\t]+)(?:\t([^\t]*).*)?")
_RELATION = re.compile(r"[^\t]+\t(?!\d+\t)([^\t]+)\t([^\t]+)\t([^\t]+)(?:\t(.*))?")
_VARIANT = re.compile("variant|mutation", re.IGNORECASE)
_NO_CONCEPT = {"", "-", "-1"}


def is_pubtator(line: str) -> bool:
    return (match := _PASSAGE.fullmatch(line)) is not None and match[1] == "t"


def read_pubtator(source: Source, report: Report) -> Iterator[Record]:
    for name, lines in groupby(
        source.lines(), lambda line: re.split(r"[|\t]", line[1], maxsplit=1)[0]
    ):
        yield _read_article(name.strip(), list(lines), report)


def _read_article(name: str, lines: list[tuple[str, str]], report: Report) -> Record:
    start, first = lines[0]
    if not is_pubtator(first):
        raise DataError(f"{start}: an article must start with ID|t|TITLE, not {brief(first)}.")
    passages: list[str] = []
    mentions, links = [], []
    for place, line in lines:
        if (passage := _PASSAGE.fullmatch(line)) and not (passages and passage[1] == "t"):
            passages.append(passage[2])
        elif mention := _MENTION.fullmatch(line):
            mentions.append(mention)
        elif link := _RELATION.fullmatch(line):
            links.append((place, link[1], link[2].strip(), link[3].strip()))
            if link[4] and link[4].strip():
                report.note("further column of a relation, such as novelty: left out", place)
        else:
            raise DataError(f"{place}: expected a mention or a relation, not {brief(line)}.")
    quotes = [(int(mention[1]), int(mention[2]), mention[3]) for mention in mentions]
    text = " ".join(passages)
    if any(text[begin:end] != quote for begin, end, quote in quotes):
        text = " ".join(map(str.rstrip, passages))  # the offsets count no spaces at a line's end
    record = Record(text, id=name, level="entity", place=start)
    with located(start):
        ranges = fit_quotes(record.text, quotes, partial(report.note, place=start))
    related = {concept for _, _, *pair in links for concept in pair}
    firsts: dict[str, int] = {}
    for span, mention in zip(ranges, mentions):
        for concept in _concepts((mention[5] or "").strip(), mention[4], related):
            firsts.setdefault(concept, len(record.entities))
            record.entities.append(Entity(*span, mention[4], concept, concept))
    for place, label, head, tail in links:
        if head and tail and head in firsts and tail in firsts:
            record.relations.append(Link(firsts[head], firsts[tail], label))
        else:
            report.note("relation to a concept that the article never mentions: left out", place)
    return record


def _concepts(field: str, label: str, related: set[str]) -> list[str]:
    """The parts of a composite id. The id of a sequence variant has bars of its own."""
    separators = "," if _VARIANT.search(label) else "[,;|]"
    parts = [field] if field in related else map(str.strip, re.split(separators, field))
    return list(dict.fromkeys(part for part in parts if part not in _NO_CONCEPT)) or [""]
