"""Entities named by their first and last token, as in DyGIE, CrossRE and GLiREL."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from ..draft import Draft
from ..fields import ID, Item, brief, expect, expect_row, get, get_list
from ..offsets import Words
from ..record import DataError, Record
from ..report import Note
from .sentences import sentence

_WIKIDATA_ID = re.compile(r"Q\d+")


class TokenSpans:
    def __init__(
        self, record: Record, words: Words, note: Note, clusters: Mapping[Any, str] | None = None
    ) -> None:
        self.draft, self.words, self.clusters = Draft(record, note), words, clusters or {}
        self.known: set[tuple[int, int]] = set()

    def add(self, span: tuple[int, int], label: Any, kb_id: str = "") -> None:
        self.known.add(span)
        with self.draft.entity(span, label) as add:
            characters = self.words.range(span[0], span[1] + 1)
            add(characters, kb_id=kb_id, cluster=self.clusters.get(span, ""))

    def relate(self, head: tuple[int, int], tail: tuple[int, int], label: Any) -> None:
        for span in (head, tail):
            if span not in self.known and 0 <= span[0] <= span[1] < len(self.words.tokens):
                self.draft.note(
                    "relation argument that is not among the entities: added, with no type"
                )
                self.add(span, "")
        self.draft.relate(head, tail, label)

    def add_rows(self, entities: Iterable[Any], relations: Iterable[Any]) -> None:
        """Rows of two offsets and a type, and of four offsets and a label."""
        for row in entities:
            with self.draft.entity():
                first, last, label = expect_row(row, (int, int, str), "an entity of 'ner'")
                self.add((first, last), label)
        for row in relations:
            with self.draft.relation():
                *ends, label = expect_row(row, (int, int, int, int, str), "a relation")
                self.relate((ends[0], ends[1]), (ends[2], ends[3]), label)


def read_crossre(item: Item, note: Note) -> Record:
    """After its label a relation has an explanation, and two flags of the annotator's doubt."""
    words = Words(get_list(item, "sentence", str))
    spans = TokenSpans(sentence(words, get(item, "doc_key", ID, None)), words, note)
    relations = get_list(item, "relations", list, [])
    for row in relations:
        if any(row[5:]):
            note("explanation or doubt beside a relation: left out, and the relation kept")
    spans.add_rows(get(item, "ner", list, []), [row[:5] for row in relations])
    return spans.draft.finish()


def read_glirel(item: Item, note: Note) -> Record:
    """GLiREL uses no entity types, so its files often have a Wikidata id in their place."""
    words = Words(get_list(item, "tokenized_text", str))
    spans = TokenSpans(sentence(words, get(item, "id", ID, None)), words, note)
    for row in get(item, "ner", list, []):
        with spans.draft.entity():
            name = "an entity of 'ner'"
            first, last, label = expect_row(expect(row, list, name)[:3], (int, int, str), name)
            _check_end(words, first, last, row[3] if len(row) > 3 else None)
            is_id = _WIKIDATA_ID.fullmatch(label)
            spans.add((first, last), "" if is_id else label, label if is_id else "")
    for link in get_list(item, "relations", dict, []):
        with spans.draft.relation(label=link.get("relation_text")):
            head, tail = (_position(words, get(link, role, dict)) for role in ("head", "tail"))
            spans.relate(head, tail, get(link, "relation_text", str))
    return spans.draft.finish()


def _position(words: Words, argument: Item) -> tuple[int, int]:
    first, last = expect_row(get(argument, "position", list), (int, int), "'position'")
    _check_end(words, first, last, argument.get("mention"))
    return first, last


def _check_end(words: Words, first: int, last: int, mention: Any) -> None:
    """A mention may be a name that the text lacks, so it shows only this one mistake."""
    if isinstance(mention, str) and 0 <= first < last <= len(words.tokens):
        start, end = words.range(first, last)
        if words.text[start:end].split() == mention.split():
            raise DataError(
                f"the entity {brief(mention)} ends at token {last - 1}, not {last}: in this "
                "format the end is the last token."
            )
