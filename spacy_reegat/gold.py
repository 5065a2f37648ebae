"""What a gold doc says about each pair of entities, for each kind of gold data."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any, Literal

from spacy.tokens import Doc, Span

from .doc.relation import ATTRIBUTE, REFERENCE, get_relations, has_relations
from .doc.sentences import sentence_bounds
from .doc.store import Row, read_flags, read_pairs, write_flag, write_pairs

__all__ = [
    "get_judged",
    "get_judged_labels",
    "get_judged_types",
    "get_level",
    "get_unjudged",
    "set_judged",
    "set_judged_labels",
    "set_judged_types",
    "set_level",
    "set_unjudged",
]

SPANS_KEY = "entities"
"""The span group in which the package's readers keep all entities, nested ones too."""

Level = Literal["mention", "entity", "sentence"]
Offsets = tuple[int, int]
Fact = tuple[Hashable, Hashable, str]


def offsets(span: Span) -> Offsets:
    return span.start_char, span.end_char


def set_judged(doc: Doc, pairs: Iterable[tuple[Span, Span]]) -> None:
    """Say that only these (head, tail) pairs, and the related ones, were judged."""
    write_pairs(doc, "judged", [Row(head, tail) for head, tail in pairs])
    write_flag(doc, "listed", True)


def get_judged(doc: Doc) -> list[tuple[Span, Span]] | None:
    """The pairs given to `set_judged`, or None if every pair was judged."""
    return _pairs(doc, "judged") if read_flags(doc, "listed") else None


def set_unjudged(doc: Doc, pairs: Iterable[tuple[Span, Span]]) -> None:
    """Say that these (head, tail) pairs may have relations besides the doc's."""
    write_pairs(doc, "unjudged", [Row(head, tail) for head, tail in pairs])


def get_unjudged(doc: Doc) -> list[tuple[Span, Span]]:
    return _pairs(doc, "unjudged")


def set_judged_labels(doc: Doc, labels: Iterable[str] | None) -> None:
    """Say that only these relation labels were looked for. None stands for all."""
    write_flag(doc, "labels", None if labels is None else tuple(labels))


def get_judged_labels(doc: Doc) -> list[str] | None:
    """None if all labels were judged. None of them was on a doc whose relations were never set."""
    # Format 1 has no mark for "no relations", but these two show that a doc was annotated.
    if not (has_relations(doc) or read_flags(doc, "record") or read_flags(doc, "listed")):
        return []
    return _common(doc, "labels")


def set_judged_types(doc: Doc, types: Iterable[str] | None) -> None:
    """Say that only entities of these types were looked for. None stands for all."""
    write_flag(doc, "types", None if types is None else tuple(types))


def get_judged_types(doc: Doc) -> list[str] | None:
    return _common(doc, "types")


def set_level(doc: Doc, level: Level) -> None:
    """Say what relations join: mentions; entities, the sets of mentions with one `Span.id`; or
    such sets within one sentence.
    """
    write_flag(doc, "entity_level", {"mention": None, "entity": True, "sentence": level}[level])


def get_level(doc: Doc) -> Level:
    flags = read_flags(doc, "entity_level")
    return "sentence" if "sentence" in flags else "entity" if flags else "mention"


def _pairs(doc: Doc, table: str) -> list[tuple[Span, Span]]:
    return [(row.head, row.tail) for row in read_pairs(doc, table)]


def _common(doc: Doc, flag: str) -> list[str] | None:
    """What was judged in every part of a doc that was joined from several."""
    first, *others = read_flags(doc, flag) or [None]
    return None if first is None else [x for x in first if all(x in other for other in others)]


def gold_entities(doc: Doc, spans_key: str | None = None) -> list[Span]:
    """The entities of a gold doc: the named group, else the readers' group, else `doc.ents`."""
    for key in (spans_key, SPANS_KEY):
        if key is not None and key in doc.spans:
            return list(doc.spans[key])
    return list(doc.ents)


class Gold:
    """A gold doc as a set of facts `(head identity, tail identity, label)`.

    An identity is a mention's character offsets or, where relations join entities, its `Span.id`,
    with the sentence's number if they join those of a sentence.
    """

    def __init__(self, doc: Doc, spans_key: str | None = None, attribute: str = ATTRIBUTE) -> None:
        self.doc, self.attribute = doc, attribute
        self.entities = gold_entities(doc, spans_key)
        self.relations = get_relations(doc, attribute)
        self.level = get_level(doc)
        self.labels, self.types = get_judged_labels(doc), get_judged_types(doc)
        self.unjudged = {(self.identity(h), self.identity(t)) for h, t in get_unjudged(doc)}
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
        if self.level == "mention" or not span.id:
            return offsets(span)
        if self.level == "entity":
            return span.id_
        return span.id_, bisect_right(self._sentence_starts, span.start_char)

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [self.doc[start].idx for start in sentence_bounds(self.doc)[:-1].tolist()]

    @cached_property
    def _in_sentences(self) -> set[Hashable]:
        return {self.identity(entity) for entity in self.entities if entity.id}

    @cached_property
    def references(self) -> set[tuple[Offsets, int]]:
        """Each reference, with the `Span.id` that it stands for."""
        return {(offsets(e), e.id) for e in self.entities if e.label_ == REFERENCE}

    @property
    def judges_references(self) -> bool:
        """Data that never marks a reference says nothing of them, unless it lists the type."""
        if self.types is not None:
            return REFERENCE in self.types
        return any(entity.label_ == REFERENCE for entity in self.entities)

    def judges(self, fact: Fact) -> bool:
        """Whether the doc says if this fact holds, given that its pair `is_judged`."""
        has_label = self.labels is None or fact[2] in self.labels
        return fact in self.facts or (has_label and fact[:2] not in self.unjudged)

    def match(
        self, span: Span, *, strict: bool = True, evidence: Span | None = None
    ) -> list[Hashable]:
        """The identities of a predicted span; if it is no gold mention, one that no fact has.

        `strict` also wants the right entity type, where relations join mentions. Where they join
        the entities of a sentence, that is the sentence of the `evidence`.
        """
        if self.level != "mention":
            found: list[Any] = self.identities.get(offsets(span), [("text", span.text)])
            if self.level == "entity" or evidence is None:
                return found
            sentence = bisect_right(self._sentence_starts, evidence.start_char)
            return [(key[0], sentence) if key in self._in_sentences else key for key in found]
        if strict and (offsets(span), span.label_) not in self._typed:
            return [(offsets(span), span.label_)]
        return [offsets(span)]

    @cached_property
    def _typed(self) -> set[tuple[Offsets, str]]:
        arguments = [span for r in self.relations for span in (r.head, r.tail)]
        return {(offsets(span), span.label_) for span in [*self.entities, *arguments]}

    def overlapping(self, start: int, end: int) -> list[Offsets]:
        """The mentions that share a character with this range."""
        ordered, reach = self._in_order
        near = ordered[bisect_right(reach, start) : bisect_left(ordered, (end,))]
        return [mention for mention in near if start < mention[1]]

    @cached_property
    def _in_order(self) -> tuple[list[Offsets], list[int]]:
        """The mentions, and the furthest end up to each."""
        ordered = sorted(self.identities)
        return ordered, list(accumulate((end for _, end in ordered), max))

    def is_judged(self, head: Offsets, tail: Offsets) -> bool:
        return self.judged is None or (head, tail) in self.judged
