"""Scoring a pipeline on annotated data, with gold entities and from raw text."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span

from ..data import Record
from ..gold import Gold, offsets
from ..pipeline.components import active_relation_pipes, entity_finders
from ..pipeline.corpus import make_example
from ..pipeline.pipe import RelationExtractor
from ..pipeline.scoring import Outcome, compare, summarize
from . import semeval


@dataclass
class Result:
    """What a pipeline made of one record."""

    record: Record
    predicted: Doc
    gold: Gold

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return list(compare(self.predicted, self.gold))


def predict(nlp: Language, records: Sequence[Record]) -> dict[str, list[Result] | None]:
    """Results by mode. `end_to_end` is None for a pipeline that finds no entities."""
    finders = [name for name in entity_finders(nlp) if name in nlp.pipe_names]

    def run(*, entities: bool) -> list[Result]:
        examples = [make_example(nlp, r, entities=entities, raw_text=True) for r in records]
        docs = nlp.pipe((eg.predicted for eg in examples), disable=finders if entities else [])
        return [Result(r, doc, Gold(eg.reference)) for r, doc, eg in zip(records, docs, examples)]

    return {
        "gold_entities": run(entities=True),
        "end_to_end": run(entities=False) if finders else None,
    }


def score(pipe: RelationExtractor, results: Mapping[str, list[Result] | None]) -> dict[str, Any]:
    """The scores of each mode, from 0 to 1."""
    scores: dict[str, Any] = dict.fromkeys(results)
    for mode, found in results.items():
        if found is None:
            continue
        scores[mode] = summarize(outcome for result in found for outcome in result.outcomes)
        if semeval.applies(result.gold for result in found):
            scores[mode]["semeval_macro_f"] = semeval.official_score(r.outcomes for r in found)
        if mode == "end_to_end":
            loose = (o for r in found for o in compare(r.predicted, r.gold, strict=False))
            untyped = summarize(loose)
            scores[mode]["rel_untyped"] = {key: untyped[f"rel_micro_{key}"] for key in "prf"}
            scores[mode]["entities"] = _entity_score(pipe, found).to_dict()
    return scores


def evaluate(nlp: Language, records: Iterable[Record]) -> dict[str, Any]:
    return score(active_relation_pipes(nlp)[-1], predict(nlp, list(records)))


def _entity_score(pipe: RelationExtractor, results: Iterable[Result]) -> PRFScore:
    def typed(spans: Iterable[Span]) -> set[Any]:
        return {(offsets(span), span.label_) for span in spans}

    total = PRFScore()
    for result in results:
        total.score_set(typed(pipe.entities(result.predicted)), typed(result.gold.entities))
    return total


def measure(nlp: Language, records: Sequence[Record]) -> dict[str, Any]:
    """F1 in each mode that applies, and words a second."""
    scores = {mode: s["rel_micro_f"] for mode, s in evaluate(nlp, records).items() if s}
    given = not entity_finders(nlp)
    docs = [make_example(nlp, r, entities=given, raw_text=True).predicted for r in records]
    start = time.perf_counter()
    words = sum(map(len, nlp.pipe(docs)))
    return {**scores, "speed": words / (time.perf_counter() - start)}
