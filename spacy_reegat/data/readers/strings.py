"""Triples that name their arguments by text, not by offsets. WebNLG is such a format."""

import re
import unicodedata

from ..fields import Item, expect_row, get, get_list
from ..offsets import Range, cuts_word
from ..record import Entity, Link, Record
from ..report import Note

NOT_FOUND = "relation whose head or tail is not in the text: left out"


def occurrences(text: str, string: str, note: Note, *, tokens: bool = False) -> list[Range]:
    """Where a string stands as whole tokens (if asked), else as whole words, else at all."""
    exact = []
    end = 0
    while string and (start := text.find(string, end)) >= 0:
        exact.append((start, end := start + len(string)))
    if tokens and (found := [span for span in exact if not _around(text, span).strip()]):
        return found
    if found := _whole_words(text, exact):
        return found
    forms = (unicodedata.normalize(form, string) for form in ("NFD", "NFC"))
    pattern = "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
    loose = [match.span() for match in re.finditer(pattern, text, re.IGNORECASE)] if string else []
    if found := _whole_words(text, loose):
        note("argument found only with other letter case or spacing: kept there")
        return found
    if exact:
        note("argument found only inside a longer word: kept there")
    return exact


def read_webnlg(item: Item, note: Note) -> Record:
    text = get(item, "text", str)
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    record = Record(text, tokens=tokens, level="entity")
    firsts: dict[str, int | None] = {}

    def first_mention(string: str) -> int | None:
        if string not in firsts:
            found = occurrences(text, string, note, tokens=True)
            firsts[string] = len(record.entities) if found else None
            record.entities += [Entity(*span, "", cluster=string) for span in found]
        return firsts[string]

    for triple in get_list(item, "triple_list", list):
        head, label, tail = expect_row(triple, (str, str, str), "a triple")
        head, tail = first_mention(head.strip()), first_mention(tail.strip())
        if head is None or tail is None:
            note(NOT_FOUND)
        else:
            record.relations.append(Link(head, tail, label))
    return record


def _around(text: str, span: Range) -> str:
    start, end = span
    return text[max(start - 1, 0) : start] + text[end : end + 1]


def _whole_words(text: str, spans: list[Range]) -> list[Range]:
    return [span for span in spans if not any(cuts_word(text, edge) for edge in span)]
