"""The corpus reader: any readable file as spaCy Examples."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.attrs import ORTH, SENT_START, SPACY
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..data import Record, Report, read_records, record_to_doc
from ..data.tokens import tokenize
from ..gold import SPANS_KEY
from .components import entity_finders, relation_pipes


@registry.readers("spacy-reegat.Corpus.v1")
def make_corpus(
    path: Path | None, raw_text: bool = False, quiet: bool = False
) -> Callable[[Language], Iterable[Example]]:
    """With `raw_text`, a pipeline that finds entities gets nothing but the text, as in real use."""
    if path is None:
        raise ValueError("The corpus has no path. Set --paths.train and --paths.dev.")
    cache: dict[Language, list[Example]] = {}

    def read(nlp: Language) -> Iterator[Example]:
        if nlp not in cache:
            finds_entities = bool(entity_finders(nlp))
            cache[nlp] = [
                make_example(nlp, record, entities=not finds_entities, raw_text=raw_text)
                for record in read_annotated(path, quiet=quiet)
            ]
        return iter(cache[nlp])

    return read


def read_annotated(
    path: Path, *, quiet: bool = False, strict: bool = False, **reading: Any
) -> list[Record]:
    """Read data that must hold relations, and print what was read and what was left out."""
    report = Report(strict=strict)
    records = list(read_records(path, report=report, **reading))
    report.require_relations()
    if not quiet:
        print(f"{path}: {report.summary()}")
    return records


def make_example(nlp: Language, record: Record, *, entities: bool, raw_text: bool) -> Example:
    """Pair a gold doc with the pipeline's input: the gold entities if `entities`, else the raw
    text if `raw_text`, else the gold sentences and tokens.

    Tokens are the pipeline's own, split where an entity needs it, so training matches use.
    """
    reference = record_to_doc(replace(record, tokens=None), nlp)
    keys = [pipe.spans_key for pipe in relation_pipes(nlp) if pipe.spans_key is not None]
    spans = list(reference.spans[SPANS_KEY])
    for key in keys:
        reference.spans[key] = spans
    if raw_text and not entities:
        return Example(tokenize(nlp, record.text), reference)
    orths, spaces, starts = reference.to_array([ORTH, SPACY, SENT_START]).reshape(-1, 3).T
    predicted = Doc(nlp.vocab, words=orths.tolist(), spaces=spaces.astype(bool).tolist())
    predicted.from_array([SENT_START], starts.copy())  # type: ignore[arg-type]
    if entities:
        predicted.ents = [_copy(span, predicted) for span in reference.ents]  # type: ignore[assignment]
        for key in keys:
            predicted.spans[key] = [_copy(span, predicted) for span in spans]
    return Example(predicted, reference)


def _copy(span: Span, doc: Doc) -> Span:
    return Span(doc, span.start, span.end, span.label)
