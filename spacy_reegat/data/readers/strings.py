"""Triples that name their arguments by text, not by offsets. WebNLG is such a format."""

import re
from collections.abc import Iterator

from ..fields import Item, expect_row, get, get_list
from ..offsets import Range
from ..record import Entity, Link, Record
from ..report import Note


class Mentions:
    """Adds each occurrence of a string to a record, as the mentions of one entity."""

    def __init__(self, record: Record, note: Note) -> None:
        self.record = record
        self.note = note
        self.firsts: dict[str, int | None] = {}

    def find(self, string: str, label: str = "") -> int | None:
        """The index of the string's first mention, or None if the text does not have it."""
        if string not in self.firsts:
            found = self._occurrences(string) if string else []
            self.firsts[string] = len(self.record.entities) if found else None
            self.record.entities += [Entity(*span, label, cluster=string) for span in found]
        return self.firsts[string]

    def _occurrences(self, string: str) -> list[Range]:
        """Whole tokens if there are any, else whole words, else parts of words."""
        text = self.record.text
        found = list(_find_all(text, string))
        around = [(text[start - 1 : start] + text[end : end + 1]) for start, end in found]
        if self.record.tokens is not None and (
            tokens := [span for span, chars in zip(found, around) if not chars.strip()]
        ):
            return tokens
        if words := [span for span, chars in zip(found, around) if not _LETTER.search(chars)]:
            return words
        if found:
            self.note("argument found only inside a longer word: kept there")
        return found


# Scripts written without spaces (Thai, Lao, Burmese, Khmer, CJK) mark no edges of words, and
# Korean joins particles to them.
_LETTER = re.compile(
    r"[^\W_\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]"
)


def _find_all(text: str, string: str) -> Iterator[Range]:
    start = text.find(string)
    while start >= 0:
        yield start, start + len(string)
        start = text.find(string, start + len(string))


def read_webnlg(item: Item, note: Note) -> Record:
    text = get(item, "text", str)
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    record = Record(text, tokens=tokens, sentences=[(0, len(text))], level="entity")
    mentions = Mentions(record, note)
    for triple in get_list(item, "triple_list", list):
        head, label, tail = expect_row(triple, (str, str, str), "a triple")
        head, tail = mentions.find(head.strip()), mentions.find(tail.strip())
        if head is None or tail is None:
            note("triple whose head or tail is not in the text: left out")
        else:
            record.relations.append(Link(head, tail, label))
    return record
