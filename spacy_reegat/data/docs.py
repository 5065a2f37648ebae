"""Records to spaCy Docs and back."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.attrs import IDX, LENGTH, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from .. import gold
from ..doc.relation import REFERENCE, Relation, get_relations, set_relations
from ..doc.text import text_of
from ..gold import SPANS_KEY
from .checks import UNTYPED, link_order
from .offsets import Range, split_ranges, trim
from .record import DataError, Entity, Link, Record
from .tokens import tokenize

RECORD_KEY: Any = ("._.", "reegat/record/", 0, 0)
"""In `Doc.user_data`, as JSON: the id, the metadata, and which optional parts the record had."""


def record_to_doc(record: Record, nlp: Language) -> Doc:
    """A gold Doc. All entities are in `doc.spans["entities"]`, and those that fit in `doc.ents`."""
    starts = {start for start, _ in (record.sentences or ())[1:]}
    cuts = starts.union(*((entity.start, entity.end) for entity in record.entities))
    doc = _cut_doc(record, nlp, cuts)
    if record.sentences is not None and len(doc):
        marks = [1 if start in starts else -1 for start, _ in _token_ranges(doc)]
        marks[0] = 1
        column: Any = np.array(marks, dtype=np.int64).view(np.uint64)
        doc.from_array([SENT_START], column)
    spans: list[Any] = [
        doc.char_span(entity.start, entity.end, entity.label, entity.kb_id, span_id=entity.cluster)
        for entity in record.entities
    ]
    doc.spans[SPANS_KEY] = spans
    names = filter_spans(span for span in spans if span.label_ != REFERENCE)
    doc.set_ents(names, default="outside" if record.judged_types is None else "missing")
    set_relations(doc, (_relation(link, spans, doc) for link in record.relations))
    if record.judged is not None:
        gold.set_judged(doc, [(spans[head], spans[tail]) for head, tail in record.judged])
    gold.set_unjudged(doc, [(spans[head], spans[tail]) for head, tail in record.unjudged])
    gold.set_judged_labels(doc, record.judged_labels)
    gold.set_judged_types(doc, record.judged_types)
    gold.set_level(doc, record.level)
    doc.user_data[RECORD_KEY] = json.dumps(
        {
            "id": record.id,
            "meta": record.meta,
            "tokens": record.tokens is not None,
            "sentences": record.sentences is not None,
            "unscored": any(link.score is None for link in record.relations),
        }
    )
    return doc


def doc_to_record(doc: Doc, *, tokens: bool = False) -> Record:
    """The inverse of `record_to_doc`. `tokens` keeps the tokens of a Doc that it did not make."""
    origin = json.loads(doc.user_data.get(RECORD_KEY, "{}"))
    table = _EntityTable(gold.gold_entities(doc))
    relations = [
        Link(
            table.index(r.head),
            table.index(r.tail),
            r.label,
            None if origin.get("unscored") and r.score == 1 else r.score,
            None if r.evidence is None else gold.offsets(r.evidence),
        )
        for r in get_relations(doc)
    ]
    record = Record(text_of(doc), id=origin.get("id"), meta=origin.get("meta", {}))
    if (judged := gold.get_judged(doc)) is not None:
        record.judged = sorted((table.index(head), table.index(tail)) for head, tail in judged)
    record.unjudged = sorted((table.index(h), table.index(t)) for h, t in gold.get_unjudged(doc))
    record.judged_labels = gold.get_judged_labels(doc)
    record.judged_types = gold.get_judged_types(doc)
    record.entities = list(table.indices)
    record.relations = sorted(relations, key=lambda link: link_order(link, record.entities))
    record.level = gold.get_level(doc)
    if origin.get("tokens", tokens):
        record.tokens = [(s, e) for s, e in _token_ranges(doc) if record.text[s:e].strip()]
    if origin.get("sentences") or (len(doc) > 1 and doc.has_annotation("SENT_START")):
        trimmed = (trim(record.text, s.start_char, s.end_char) for s in doc.sents)
        record.sentences = [(start, end) for start, end in trimmed if start < end] or None
    return record


def _relation(link: Link, spans: list[Span], doc: Doc) -> Relation:
    evidence = doc.char_span(*link.evidence, alignment_mode="expand") if link.evidence else None
    score = 1.0 if link.score is None else link.score
    return Relation(spans[link.head], spans[link.tail], link.label, score, evidence)


class _EntityTable:
    """Numbers spans. One with no label is the entity at its offsets, if there is one."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self.indices: dict[Entity, int] = {}
        self.by_label: dict[tuple[int, int, str], int] = {}
        for span in spans:
            self._add(span)

    def index(self, span: Span) -> int:
        known = self.indices.get(_entity(span))
        if known is None and not span.kb_id and not span.id:
            known = self.by_label.get((span.start, span.end, span.label_))
        return self._add(span) if known is None else known

    def _add(self, span: Span) -> int:
        index = self.indices.setdefault(_entity(span), len(self.indices))
        for label in (span.label_, ""):
            self.by_label.setdefault((span.start, span.end, label), index)
        return index


def _entity(span: Span) -> Entity:
    return Entity(span.start_char, span.end_char, span.label_ or UNTYPED, span.kb_id_, span.id_)


def _token_ranges(doc: Doc) -> list[Range]:
    return [(start, start + length) for start, length in doc.to_array([IDX, LENGTH]).tolist()]


def _cut_doc(record: Record, nlp: Language, cuts: set[int]) -> Doc:
    """A Doc of the record's text with a token boundary at every cut."""
    text, tokens = record.text, record.tokens
    if tokens is None:
        if len(text) > nlp.max_length:
            raise DataError(
                f"{record.place}: the text has {len(text):,} characters, and the limit is "
                f"{nlp.max_length:,}. Split it into several docs."
            )
        doc = tokenize(nlp, text)
        if text_of(doc) != text:
            raise DataError(f"{record.place}: the tokenizer changes the text, so offsets are lost.")
        tokens = _token_ranges(doc)
        if len(split_ranges(tokens, cuts)) == len(tokens):
            return doc
    words: list[str] = []
    spaces: list[bool] = []
    position = 0
    for start, end in [*split_ranges(tokens, cuts), (len(text), len(text))]:
        if words and position < start and text[position] == " ":
            spaces[-1] = True
            position += 1
        for word in (text[position:start], text[start:end]):
            if word:
                words.append(word)
                spaces.append(False)
        position = end
    return Doc(nlp.vocab, words=words, spaces=spaces)
