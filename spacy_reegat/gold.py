"""What a gold doc says about each pair of entities, for all three kinds of gold data."""

from collections.abc import Hashable, Iterable
from functools import cached_property
from typing import Literal

from spacy.tokens import Doc, Span

from .doc.relation import get_relations
from .doc.store import read_pairs, table_keys, write_pairs

__all__ = ["get_judged", "get_level", "set_judged", "set_level"]

SPANS_KEY = "entities"
"""The span group in which the package's readers keep all entities, nested ones too."""

Level = Literal["mention", "entity"]
Offsets = tuple[int, int]
Fact = tuple[Hashable, Hashable, str]


def offsets(span: Span) -> Offsets:
    return span.start_char, span.end_char


def set_judged(doc: Doc, pairs: Iterable[tuple[Span, Span]]) -> None:
    """Say that only these (head, tail) pairs, and the related ones, were judged."""
    write_pairs(doc, "judged", [(head, tail, ()) for head, tail in pairs])
    _set_flag(doc, "listed", True)


def get_judged(doc: Doc) -> list[tuple[Span, Span]] | None:
    """The pairs given to `set_judged`, or None if every pair was judged."""
    if not table_keys(doc, "listed"):
        return None
    return [(head, tail) for head, tail, _ in read_pairs(doc, "judged")]


def set_level(doc: Doc, level: Level) -> None:
    """Say whether relations join mentions, or entities: the sets of mentions with one `Span.id`."""
    _set_flag(doc, "entity_level", level == "entity")


def get_level(doc: Doc) -> Level:
    return "entity" if table_keys(doc, "entity_level") else "mention"


def _set_flag(doc: Doc, name: str, value: bool) -> None:
    """A flag has no checksum, so it also holds for each slice of the doc."""
    for key in table_keys(doc, name):
        del doc.user_data[key]
    if value:
        doc.user_data[("._.", f"reegat/{name}/", 0, 0)] = True  # type: ignore[index]


def gold_entities(doc: Doc, spans_key: str | None = None) -> list[Span]:
    """The entities of a gold doc: the named group, else the readers' group, else `doc.ents`."""
    for key in (spans_key, SPANS_KEY):
        if key is not None and key in doc.spans:
            return list(doc.spans[key])
    return list(doc.ents)


class Gold:
    """A gold doc as a set of facts `(head identity, tail identity, label)`.

    An identity is a mention's character offsets or, where relations join entities, its `Span.id`.
    """

    def __init__(self, doc: Doc, spans_key: str | None = None) -> None:
        self.doc = doc
        self.entities = gold_entities(doc, spans_key)
        self.relations = get_relations(doc)
        self.level = get_level(doc)
        self.identities: dict[Offsets, list[Hashable]] = {}
        self.mentions: dict[Hashable, list[Span]] = {}
        for entity in self.entities:
            identity = self.identity(entity)
            known = self.identities.setdefault(offsets(entity), [])
            if identity not in known:
                known.append(identity)
                self.mentions.setdefault(identity, []).append(entity)
        self.facts: set[Fact] = {
            (self.identity(r.head), self.identity(r.tail), r.label) for r in self.relations
        }
        self.judged: set[tuple[Offsets, Offsets]] | None = None
        if (listed := get_judged(doc)) is not None:
            listed += [(r.head, r.tail) for r in self.relations]
            self.judged = {(offsets(head), offsets(tail)) for head, tail in listed}

    def identity(self, span: Span) -> Hashable:
        return span.id_ if self.level == "entity" and span.id else offsets(span)

    def match(self, span: Span, *, strict: bool = True) -> list[Hashable]:
        """The identities of a predicted span; if it is no gold mention, one that no fact has.

        `strict` also wants the right entity type, where relations join mentions.
        """
        if self.level == "entity":
            return self.identities.get(offsets(span), [("text", span.text)])
        if strict and (offsets(span), span.label_) not in self._typed:
            return [(offsets(span), span.label_)]
        return [offsets(span)]

    @cached_property
    def _typed(self) -> set[tuple[Offsets, str]]:
        arguments = [span for r in self.relations for span in (r.head, r.tail)]
        return {(offsets(span), span.label_) for span in [*self.entities, *arguments]}

    def is_judged(self, head: Offsets, tail: Offsets) -> bool:
        return self.judged is None or (head, tail) in self.judged
