"""A record in the making. Here each reader's bad annotations are left out, one by one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from .counting import Fits, Quote, fit_quotes
from .fields import brief, expect
from .losses import Lost, leave_unjudged
from .offsets import Range
from .record import DataError, Entity, Link, Record
from .report import Note

Fit = Callable[[str, Sequence[Quote], Note], Fits]


class _Mention(NamedTuple):
    key: Any
    label: str
    quote: Quote
    kb_id: str
    cluster: str
    note: Note


class Draft:
    """Takes entities under the keys by which the file's relations name them. Keys and labels may
    be any value that a file holds. The record's `judged` and `unjudged` hold keys too.
    """

    def __init__(self, record: Record, note: Note) -> None:
        self.record, self.note = record, note
        self._mentions: list[_Mention] = []
        self._links: list[tuple[Link, Note]] = []
        self._lost_links: list[tuple[Any, Any, str | None]] = []
        self._lost_types: set[str | None] = set()
        self._indices: dict[Any, int] = {}
        self._lost_keys: set[Any] = set()
        self._shared_keys: set[Any] = set()

    @contextmanager
    def entity(
        self, key: Any = None, label: Any = None, place: str | None = None
    ) -> Iterator[Callable[..., None]]:
        """Yield `add(*pieces, words, kb_id, cluster)`. A DataError inside loses only this one."""
        note = self.note.at(place)
        try:
            yield partial(self._add, _key(key), label, note)
        except DataError as error:
            self._lose_entity(_key(key), label, error, note)

    @contextmanager
    def relation(
        self, head: Any = None, tail: Any = None, label: Any = None, place: str | None = None
    ) -> Iterator[Callable[..., None]]:
        """Yield `relate(score, evidence)`. A DataError inside loses only this one."""
        note = self.note.at(place)

        def relate(**fields: Any) -> None:
            self._links.append((Link(head, tail, _label(label), **fields), note))

        try:
            yield relate
        except DataError as error:
            note.fault("relation", error)
            self._lost_links.append((head, tail, label if isinstance(label, str) else None))

    def relate(self, head: Any, tail: Any, label: Any, place: str | None = None) -> None:
        with self.relation(head, tail, label, place) as relate:
            relate()

    def finish(self, fit: Fit = fit_quotes) -> Record:
        """The record with all that is sound. `fit` finds the entities in its text."""
        record = self.record
        self._place_entities(fit)
        for link, note in self._links:
            head, tail = self._index(link.head), self._index(link.tail)
            if head is not None and tail is not None:
                record.relations.append(Link(head, tail, link.label, link.score, link.evidence))
                continue
            key = link.head if head is None else link.tail
            cause = "was left out" if _key(key) in self._lost_keys else "is missing"
            cause = "is the id of two entities" if _key(key) in self._shared_keys else cause
            refers = f"the relation {brief(link.label)} refers to the entity {brief(key)}"
            note.fault("relation", f"{refers}, which {cause}.")
            self._lost_links.append((link.head, link.tail, link.label))
            if {_key(link.head), _key(link.tail)} & self._lost_keys:  # a model may find that one
                self._lost_links.append((None, None, link.label))
        record.judged = record.judged and self._pairs(record.judged)
        record.unjudged = self._pairs(record.unjudged)
        lost = [Lost(self._index(h), self._index(t), label) for h, t, label in self._lost_links]
        return leave_unjudged(record, lost, self._lost_types)

    def _add(
        self,
        key: Any,
        label: Any,
        note: Note,
        *pieces: Range,
        words: str | None = None,
        kb_id: str = "",
        cluster: str = "",
    ) -> None:
        quote = Quote(pieces, words)
        self._mentions.append(_Mention(key, _label(label), quote, kb_id, cluster, note))

    def _lose_entity(self, key: Any, label: Any, error: DataError, note: Note) -> None:
        note.fault("entity", error)
        self._lost_types.add(label if isinstance(label, str) else None)
        if key is not None:
            self._lost_keys.add(key)

    def _place_entities(self, fit: Fit) -> None:
        """A key stands for its first entity. Others may share it if they are the same words with
        another label, or mentions of one cluster.
        """
        text, entities = self.record.text, self.record.entities
        spans = fit(text, [mention.quote for mention in self._mentions], self.note)
        for (key, label, quote, kb_id, cluster, note), span in zip(self._mentions, spans):
            if isinstance(span, DataError):
                self._lose_entity(key, label, span, note)
                continue
            if len(quote.pieces) > 1 and _has_gap(text, quote, span):
                note("discontinuous entity: widened to cover its gaps")
            entities.append(Entity(*span, label, kb_id, cluster))
            first = entities[self._indices.setdefault(key, len(entities) - 1)]
            if (first.start, first.end) != span and not (cluster and cluster == first.cluster):
                self._shared_keys.add(key)
        self._shared_keys.discard(None)
        for key in [None, *self._shared_keys]:
            self._indices.pop(key, None)

    def _index(self, key: Any) -> int | None:
        return self._indices.get(_key(key))

    def _pairs(self, pairs: list[tuple[int, int]]) -> list[tuple[int, int]]:
        keys = {key for pair in pairs for key in pair}
        if missing := keys - self._indices.keys() - self._lost_keys:
            raise DataError(f"a listed pair refers to the entity {min(missing)}, which is missing.")
        found = self._indices
        return [(found[head], found[tail]) for head, tail in pairs if {head, tail} <= found.keys()]


def _key(value: Any) -> Any:
    """A file's `true` is not its `1`, and its lists are no keys."""
    return value if type(value) in (str, int) or isinstance(value, tuple) else None


def _label(value: Any) -> str:
    return "" if value is None else expect(value, str, "a label")


def _has_gap(text: str, quote: Quote, span: Range) -> bool:
    between = span[1] - span[0] - sum(end - start for start, end in quote.pieces)
    whole = text[span[0] : span[1]]
    return between > 0 and "".join(whole.split()) != "".join((quote.words or "").split())
