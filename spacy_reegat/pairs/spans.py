"""Gold spans as targets for the span classifier, and the choice among those that it finds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Span

from ..doc.words import Ints, Words


class Found(NamedTuple):
    """A span by its words, with its type's index and its probability."""

    start: int
    end: int
    type: int
    score: float


@dataclass(frozen=True)
class SpanTruth:
    """`spans` has rows of (start, end, type), and `judged` says which types were looked for."""

    words: Words
    spans: Ints
    judged: NDArray[np.bool_]

    @classmethod
    def of(
        cls, words: Words, spans: Iterable[Span], types: Sequence[str], judged: Sequence[str] | None
    ) -> "SpanTruth":
        """The spans of other types than the judged ones are left out."""
        index = {name: i for i, name in enumerate(types) if judged is None or name in judged}
        rows = [
            (*words.rank[[s.start, s.end]], index[s.label_]) for s in spans if s.label_ in index
        ]
        table = np.array(rows, dtype=np.int64).reshape(-1, 3)
        return cls(words, table, np.array([name in index for name in types]))


def select_spans(found: Iterable[Found], *, nested: bool) -> list[Found]:
    """Best first, leave out each span that overlaps a kept one; with `nested`, that crosses it."""
    kept: list[Found] = []
    covering: dict[int, list[Found]] = {}
    for span in sorted(found, key=lambda span: -span.score):
        words = range(span.start, span.end)
        others = [other for word in words for other in covering.get(word, ())]
        if not any(not nested or (o.start - span.start) * (o.end - span.end) > 0 for o in others):
            kept.append(span)
            for word in words:
                covering.setdefault(word, []).append(span)
    return sorted(kept)
