"""Choosing the threshold on dev data."""

from collections.abc import Iterable

import numpy as np
from spacy.language import Language
from spacy.training import Example

from ..gold import Gold
from ..pipeline.components import active_relation_pipes
from ..pipeline.scoring import compare

_CHOICES = np.round(np.arange(0.05, 0.96, 0.05), 2)
_CAUTION = 4.0


def pick_threshold(nlp: Language, examples: Iterable[Example]) -> float:
    """The threshold with the best F1. The curve is smoothed, and on a small dev set drawn towards
    0.5, so that one lucky relation does not decide.
    """
    examples = list(examples)
    pipe = active_relation_pipes(nlp)[-1]
    before, pipe.threshold = pipe.threshold, float(_CHOICES[0])
    try:
        docs = list(nlp.pipe(example.predicted.copy() for example in examples))
    finally:
        pipe.threshold = before
    outcomes = [o for doc, eg in zip(docs, examples) for o in compare(doc, Gold(eg.reference))]
    is_gold = np.array([outcome.is_gold for outcome in outcomes], dtype=bool)
    scores = np.array([o.predicted.score if o.predicted else 0.0 for o in outcomes])
    kept = scores >= _CHOICES[:, None]
    total = max(is_gold.sum(), 1)
    f1 = 2 * (kept & is_gold).sum(1) / (kept.sum(1) + total)
    smooth = np.convolve(np.pad(f1, 1, mode="edge"), [0.25, 0.5, 0.25], mode="valid")
    return float(_CHOICES[np.argmax(smooth - _CAUTION * np.abs(_CHOICES - 0.5) / total)])
