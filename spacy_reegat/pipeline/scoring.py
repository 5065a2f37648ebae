"""Scoring predicted relations against gold ones. Every gold relation counts in recall."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy import registry
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..doc.relation import ATTRIBUTE, Relation, get_relations
from ..gold import Fact, Gold, offsets


@dataclass(frozen=True)
class Outcome:
    """One fact, with the best predicted relation that expresses it, if any."""

    fact: Fact
    is_gold: bool
    predicted: Relation | None

    @property
    def label(self) -> str:
        return self.fact[2]


def compare(predicted: Doc, gold: Gold, *, strict: bool = True) -> Iterator[Outcome]:
    """Match a doc's relations to the gold facts by character offsets.

    Predictions on pairs or with labels that nobody judged are left out.
    """
    found: dict[Fact, Relation] = {}
    for relation in sorted(get_relations(predicted, gold.attribute), key=lambda r: r.score):
        if gold.is_judged(offsets(relation.head), offsets(relation.tail)):
            heads, tails = (
                gold.match(s, strict=strict, evidence=relation.evidence)
                for s in (relation.head, relation.tail)
            )
            facts = [(head, tail, relation.label) for head in heads for tail in tails]
            for fact in [fact for fact in facts if fact in gold.facts] or facts[:1]:
                if gold.judges(fact):
                    found[fact] = relation
    for fact in sorted(gold.facts | found.keys(), key=repr):
        yield Outcome(fact, fact in gold.facts, found.get(fact))


def summarize(outcomes: Iterable[Outcome]) -> dict[str, Any]:
    """Micro scores, and the macro average over the labels that the gold data has."""
    micro, by_label = PRFScore(), defaultdict[str, PRFScore](PRFScore)
    for outcome in outcomes:
        for score in (micro, by_label[outcome.label]):
            score.tp += outcome.is_gold and outcome.predicted is not None
            score.fn += outcome.predicted is None
            score.fp += not outcome.is_gold
    gold_f = [score.fscore for score in by_label.values() if score.tp + score.fn]
    return {
        "rel_micro_p": micro.precision,
        "rel_micro_r": micro.recall,
        "rel_micro_f": micro.fscore,
        "rel_macro_f": sum(gold_f) / len(gold_f) if gold_f else 0.0,
        "rel_per_type": {
            label: {**score.to_dict(), "support": score.tp + score.fn}
            for label, score in sorted(by_label.items())
        },
    }


def score_relations(
    examples: Iterable[Example], attribute: str = ATTRIBUTE, **_: Any
) -> dict[str, Any]:
    golds = ((eg.predicted, Gold(eg.reference, attribute=attribute)) for eg in examples)
    return summarize(outcome for doc, gold in golds for outcome in compare(doc, gold))


@registry.scorers("spacy-reegat.Scorer.v1")
def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_relations
