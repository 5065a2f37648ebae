"""Probabilities of pairs to relations."""

from collections.abc import Sequence

import numpy as np

from .targets import Floats
from .windows import Window

Choice = tuple[int, int, int, float]
"""Head and tail as indices of mentions, the label's index, and the score."""


def choose(
    windows: Sequence[Window], scores: Floats, *, threshold: float, multi_label: bool
) -> list[tuple[Window, Choice]]:
    """The labels that reach the threshold; without `multi_label`, only a pair's best."""
    if multi_label:
        rows, columns = np.nonzero(scores >= threshold)
    else:
        rows = np.flatnonzero(scores.max(1) >= threshold)
        columns = scores[rows].argmax(1)
    pairs = np.concatenate([window.pairs for window in windows])[rows]
    owners = np.searchsorted(np.cumsum([len(w.pairs) for w in windows]), rows, side="right")
    choices = zip(*pairs.T.tolist(), columns.tolist(), scores[rows, columns].tolist())
    return [(windows[owner], choice) for owner, choice in zip(owners.tolist(), choices)]


def one_direction(choices: Sequence[Choice]) -> list[Choice]:
    """Of two opposite pairs, keep the one with the better score."""
    best: dict[tuple[int, int], float] = {}
    for head, tail, _, score in choices:
        best[head, tail] = max(score, best.get((head, tail), 0.0))
    return [
        (head, tail, label, score)
        for head, tail, label, score in choices
        if (best[head, tail], tail) >= (best.get((tail, head), -1.0), head)
    ]
