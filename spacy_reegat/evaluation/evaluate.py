"""Scoring a pipeline on annotated data, with gold entities and from raw text."""

import time
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from ..data import Record
from ..data.checks import UNTYPED
from ..doc.relation import REFERENCE
from ..gold import Gold, Offsets, offsets
from ..pipeline.components import active_relation_pipes, entity_finders, gather_relations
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
    undirected: Collection[str] = ()

    @cached_property
    def outcomes(self) -> list[Outcome]:
        return self.compare(strict=True)

    def compare(self, *, strict: bool) -> list[Outcome]:
        return list(compare(self.predicted, self.gold, strict=strict, undirected=self.undirected))


def predict(
    nlp: Language, records: Sequence[Record], undirected: Collection[str] = ()
) -> dict[str, list[Result] | None]:
    """Results by mode. `end_to_end` is None for a pipeline that finds no entities."""
    finders = [name for name in entity_finders(nlp) if name in nlp.pipe_names]
    pipes = active_relation_pipes(nlp)

    def run(*, entities: bool) -> list[Result]:
        examples = [make_example(nlp, r, entities=entities, raw_text=True) for r in records]
        docs = nlp.pipe((eg.predicted for eg in examples), disable=finders if entities else [])
        docs = (gather_relations(doc, pipes) for doc in docs)
        return [
            Result(r, doc, Gold(eg.reference), undirected)
            for r, doc, eg in zip(records, docs, examples)
        ]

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
            loose = (o for r in found for o in r.compare(strict=False))
            untyped = summarize(loose)
            scores[mode]["rel_untyped"] = {key: untyped[f"rel_micro_{key}"] for key in "prf"}
            if len(entities := _entity_score(pipe, found)):
                scores[mode]["entities"] = entities.to_dict()
    return scores


def evaluate(nlp: Language, records: Iterable[Record]) -> dict[str, Any]:
    return score(active_relation_pipes(nlp)[-1], predict(nlp, list(records)))


def _entity_score(pipe: RelationExtractor, results: Iterable[Result]) -> PRFScore:
    """Over the types that were looked for. A reference is no entity, and one that has no type is
    found with any.
    """
    total = PRFScore()
    for result in results:
        true = {(offsets(span), span.label_) for span in result.gold.entities}
        found = {
            (offsets(span), UNTYPED if (offsets(span), UNTYPED) in true else span.label_)
            for span in pipe.entities(result.predicted)
        }
        total.score_set(_judged(found, result.gold), _judged(true, result.gold))
    return total


def _judged(entities: set[tuple[Offsets, str]], gold: Gold) -> set[tuple[Offsets, str]]:
    names = {entity for entity in entities if entity[1] != REFERENCE}
    return {entity for entity in names if gold.types is None or entity[1] in gold.types}


def measure(nlp: Language, records: Sequence[Record]) -> dict[str, Any]:
    """F1 in each mode that applies, and words a second."""
    scores = {mode: s["rel_micro_f"] for mode, s in evaluate(nlp, records).items() if s}
    given = not entity_finders(nlp)
    docs = [make_example(nlp, r, entities=given, raw_text=True).predicted for r in records]
    start = time.perf_counter()
    words = sum(map(len, nlp.pipe(docs)))
    return {**scores, "speed": words / (time.perf_counter() - start)}
