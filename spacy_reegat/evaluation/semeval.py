"""The official score of SemEval-2010 Task 8."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..gold import Gold
from ..pipeline.scoring import Outcome, summarize

LABELS = frozenset(
    {
        "Cause-Effect",
        "Component-Whole",
        "Content-Container",
        "Entity-Destination",
        "Entity-Origin",
        "Instrument-Agency",
        "Member-Collection",
        "Message-Topic",
        "Product-Producer",
    }
)


def applies(golds: Iterable[Gold]) -> bool:
    labels = {label for gold in golds for _, _, label in gold.facts}
    return bool(labels) and labels <= LABELS


def official_score(sentences: Iterable[Sequence[Outcome]]) -> float:
    """Macro-F1 over the relations in the key, without Other, and with direction.

    The task takes one answer a sentence, so only a sentence's best prediction counts.
    """
    outcomes = []
    for sentence in sentences:
        best = max(sentence, key=lambda o: o.predicted.score if o.predicted else -1, default=None)
        outcomes += [
            o if o is best else replace(o, predicted=None)
            for o in sentence
            if o is best or o.is_gold
        ]
    return summarize(outcomes)["rel_macro_f"]
