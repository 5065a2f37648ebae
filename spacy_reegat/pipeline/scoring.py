"""Scoring predicted relations against gold ones. Every gold relation counts in recall."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from spacy import registry
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..data.checks import UNTYPED
from ..data.directions import is_undirected
from ..doc.relation import ATTRIBUTE, Relation, get_relations
from ..gold import Fact, Gold, Offsets, offsets


@dataclass(frozen=True)
class Outcome:
    """One fact, with the best predicted relation that expresses it, if any."""

    fact: Fact
    is_gold: bool
    predicted: Relation | None

    @property
    def label(self) -> str:
        return self.fact[2]


def compare(
    predicted: Doc, gold: Gold, *, strict: bool = True, undirected: Collection[str] = ()
) -> Iterator[Outcome]:
    """Match a doc's relations to the gold facts by character offsets.

    Predictions on pairs or with labels that nobody judged are left out. The two directions of an
    `undirected` label are one fact.
    """

    def fold(fact: Fact) -> Fact:
        head, tail = sorted(fact[:2], key=repr) if is_undirected(fact[2], undirected) else fact[:2]
        return head, tail, fact[2]

    true = set(map(fold, gold.facts))
    found: dict[Fact, Relation] = {}
    for relation in sorted(get_relations(predicted, gold.attribute), key=lambda r: r.score):
        if _is_on_a_judged_pair(relation, gold):
            heads, tails = (
                identities(span, gold, strict=strict, evidence=relation.evidence)
                for span in (relation.head, relation.tail)
            )
            facts = [(head, tail, relation.label) for head in heads for tail in tails]
            for fact in [fact for fact in facts if fold(fact) in true] or facts[:1]:
                if fold(fact) in true or gold.judges(fact):
                    found[fold(fact)] = relation
    for fact in sorted(true | found.keys(), key=repr):
        yield Outcome(fact, fact in true, found.get(fact))


def identities(
    span: Span, gold: Gold, *, strict: bool = True, evidence: Span | None = None
) -> list[Hashable]:
    """As `Gold.match`. An entity with no type takes any, and a name also stands for the references
    to it in the evidence.
    """
    own = gold.mentions.get(offsets(span), [])
    is_typed = not any(mention.label_ == UNTYPED for mention in own)
    found = gold.match(span, strict=strict and is_typed, evidence=evidence)
    if evidence is None or not (own and own[0].id) or found != [offsets(span)]:
        return found
    start, end = offsets(evidence)
    return found + [
        mention
        for mention in gold.overlapping(start, end)
        if start <= mention[0] and (mention, own[0].id) in gold.references
    ]


def _is_on_a_judged_pair(relation: Relation, gold: Gold) -> bool:
    """A span with the wrong edges is an answer for the entities that it overlaps, and is wrong."""

    def meant(span: Span) -> list[Offsets]:
        own = offsets(span)
        return [own] if own in gold.identities else gold.overlapping(*own)

    if gold.judged is None:
        return True
    return any(
        gold.is_judged(*pair) for pair in product(meant(relation.head), meant(relation.tail))
    )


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
