"""The entities that a relation pipe is given: in `doc.ents`, or in the span group `key`."""

import traceback
from collections.abc import Sequence

from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example
from spacy.util import filter_spans

from ..doc.relation import REFERENCE
from ..gold import SPANS_KEY, gold_entities
from ..pairs.targets import align

REFERENCES_KEY = "references"


def entities(doc: Doc, key: str | None) -> Sequence[Span]:
    return doc.ents if key is None else list(doc.spans.get(key, ()))


def are_bare(docs: Sequence[Doc], key: str | None) -> bool:
    """Whether nothing has looked for entities in any of the docs."""
    return not any(
        doc.has_annotation("ENT_IOB") if key is None else key in doc.spans for doc in docs
    )


def require(docs: Sequence[Doc], key: str | None, pipe: str, *, has_finders: bool) -> None:
    docs = [doc for doc in docs if len(doc)]
    if not docs or not are_bare(docs, key):
        return
    # `spacy evaluate` gives bare text, and has no hook before `score`.
    callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
    if not has_finders and Language.evaluate.__code__ in callers:
        return
    source = "doc.ents" if key is None else f"doc.spans['{key}']"
    raise ValueError(
        f"'{pipe}' relates the entities in {source}, but nothing has set them. Add a "
        "component that finds entities before it, such as 'ner' or 'entity_ruler', or pass "
        f"docs with {source} set. To train on gold entities alone, read the corpora with "
        "spacy-reegat.Corpus.v1."
    )


def give_gold(example: Example, key: str | None) -> None:
    spans = align(gold_entities(example.reference, key), example.predicted, example.reference)
    example.predicted.spans[key or SPANS_KEY] = spans
    example.predicted.set_ents(filter_spans(spans), default="outside")


def set_ids(doc: Doc, mentions: Sequence[Span], key: str | None) -> None:
    """Give the entities the ids of these mentions, and keep the references that have one."""
    ids = {(span.start, span.end): span.id for span in mentions}
    for entity in doc.ents:
        entity_id = ids.get((entity.start, entity.end), entity.id)
        for token in entity:
            token.ent_id = entity_id
    for name in {key or SPANS_KEY, SPANS_KEY} & doc.spans.keys():
        spans = list(doc.spans[name])
        for span in spans:
            span.id = ids.get((span.start, span.end), span.id)
        doc.spans[name] = SpanGroup(doc, name=name, attrs=doc.spans[name].attrs, spans=spans)
    doc.spans[REFERENCES_KEY] = [s for s in mentions if s.label_ == REFERENCE and s.id]
