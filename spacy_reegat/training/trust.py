"""How far a score on a small dev set can be trusted."""

import math
from collections.abc import Mapping, Sequence

from ..data import Record

_ENOUGH_RELATIONS = 100
_ENOUGH_TO_CHOOSE = 30
_Z = 1.96


def count_relations(records: Sequence[Record]) -> int:
    """Relations between the same words count once: they are no new evidence."""
    return len(
        {
            (link.label, *(r.text[e.start : e.end] for e in ends))
            for r in records
            for link in r.relations
            for ends in [(r.entities[link.head], r.entities[link.tail])]
        }
    )


def can_choose(relations: int | None) -> bool:
    """With fewer, chance would often prefer a half-trained model to the last."""
    return relations is not None and relations >= _ENOUGH_TO_CHOOSE


def f1_interval(precision: float, recall: float, relations: int) -> tuple[float, float]:
    """95%. F1 is 2J / (1 + J), where J is the share of hits among hits, misses and inventions, so
    this maps the Wilson interval of J.
    """
    hits = recall * relations
    count = relations + (hits / precision - hits if precision else 0)
    centre = hits + _Z**2 / 2
    half = _Z * math.sqrt(max(hits * (1 - hits / count), 0) + _Z**2 / 4)
    low, high = (min(max((centre + side) / (count + _Z**2), 0), 1) for side in (-half, half))
    return 2 * low / (1 + low), 2 * high / (1 + high)


def caution(performance: Mapping[str, float], relations: int | None) -> str | None:
    """What to say of a model's dev scores. `relations` is None if they are from its own data."""
    if relations is None:
        return "The scores are on the training data, and say nothing of new text."
    if not 0 < relations < _ENOUGH_RELATIONS or "rel_micro_r" not in performance:
        return None
    precision, recall, f1 = (performance.get(f"rel_micro_{key}", 0.0) for key in "prf")
    low, high = f1_interval(precision, recall, relations)
    return (
        f"The dev set is too small to trust: it has {relations} different "
        f"relation{'s' * (relations != 1)}, so its F1 of {100 * f1:.0f} could be {100 * low:.0f} "
        f"to {100 * high:.0f} (95% interval). New text usually scores lower. For a score to rely "
        f"on, run reegat evaluate on {_ENOUGH_RELATIONS} relations or more from other documents."
    )
