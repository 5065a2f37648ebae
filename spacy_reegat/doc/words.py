"""A doc as a model reads it: its visible tokens, in sentences."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from .sentences import sentence_bounds
from .visible import visible

Ints = NDArray[np.int64]


class Words:
    """Word `i` is the token `tokens[i]`, and `rank[j]` words come before token `j`.

    Each span in `whole` has at least one word, and lies in one sentence.
    """

    def __init__(self, doc: Doc, whole: Sequence[Span] = ()) -> None:
        self.doc = doc
        self._whole = np.array([(s.start, s.end) for s in whole], dtype=np.int64).reshape(-1, 2).T
        shown = visible(doc)
        before, after = np.concatenate([[0], np.cumsum(shown)])[self._whole]
        shown[self._whole[0, before == after]] = True
        self.tokens = np.flatnonzero(shown)
        self.rank = np.concatenate([[0], np.cumsum(shown)])

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def bounds(self) -> Ints:
        """Sentence `i` has the words from `bounds[i]` to `bounds[i + 1]`."""
        return self.word_bounds(sentence_bounds(self.doc))

    def word_bounds(self, token_bounds: Ints) -> Ints:
        bounds = np.unique(self.rank[token_bounds])
        starts, ends = np.sort(self.rank[self._whole])
        inside = np.searchsorted(starts, bounds, "left") - np.searchsorted(ends, bounds, "right")
        return bounds[inside == 0]

    def span(self, start: int, end: int, label: str = "") -> Span:
        """The tokens from word `start` to the one before word `end`."""
        return Span(self.doc, self.tokens[start], self.tokens[end - 1] + 1, label)
