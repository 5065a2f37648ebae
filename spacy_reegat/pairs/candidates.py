"""Which ordered pairs of entities the model looks at."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from spacy import registry
from spacy.tokens import Doc, Span

from ..doc.sentences import sentence_bounds

Ints = NDArray[np.int64]

MAX_PAIRS_PER_ENTITY = 4096
"""Above this mean, a doc is refused: only heavily nested spans or a huge reach get there."""


@dataclass(frozen=True)
class Reach:
    """How far apart two entities may be, in sentence breaks and in tokens between them, and
    whether a mention may be related to itself.
    """

    max_sentence_gap: int
    max_distance: int
    reflexive: bool = False


class Mentions:
    """A doc's entities in text order, one per range of tokens, with the doc's sentences.

    `start` and `end` leave out a leading "the" and a trailing "'s", on which NERs disagree.
    """

    def __init__(self, doc: Doc, spans: Sequence[Span]) -> None:
        unique = {(span.start, span.end): span for span in reversed(spans) if len(span)}
        ranges = sorted((*_core(doc, *key), *key) for key in unique)
        self.doc = doc
        self.spans = [unique[row[2:]] for row in ranges]
        self.start, self.end = np.array(ranges, dtype=np.int64).reshape(-1, 4).T[:2]

    @cached_property
    def bounds(self) -> Ints:
        """Sentence bounds, less those that fall inside an entity."""
        bounds = sentence_bounds(self.doc)
        if len(bounds) == 2:
            return bounds
        opened = np.searchsorted(self.start, bounds, side="left")
        closed = np.searchsorted(np.sort(self.end), bounds, side="right")
        return bounds[opened == closed]

    @cached_property
    def sentence(self) -> Ints:
        return np.searchsorted(self.bounds, self.start, side="right") - 1


def _core(doc: Doc, start: int, end: int) -> tuple[int, int]:
    start += end - start > 1 and doc[start].lower_ == "the"
    end -= end - start > 1 and doc[end - 1].lower_ in ("'s", "’s")
    return start, end


Candidates = Callable[[Mentions, Reach], Ints]
"""Returns rows of (head, tail), which index `mentions.spans`."""


@registry.misc("spacy-reegat.NearbyPairs.v1")
def make_nearby_pairs(type_pairs: list[list[str]] | None = None) -> Candidates:
    allowed = None if type_pairs is None else frozenset((head, tail) for head, tail in type_pairs)
    return partial(nearby_pairs, type_pairs=allowed)


def nearby_pairs(
    mentions: Mentions, reach: Reach, *, type_pairs: frozenset[tuple[str, str]] | None = None
) -> Ints:
    """Both directions of each pair within reach, if its (head, tail) types are allowed."""
    index = np.arange(len(mentions.spans))
    sentence = mentions.sentence
    limit = np.minimum(
        np.searchsorted(mentions.start, mentions.end + reach.max_distance, side="right"),
        np.searchsorted(sentence, sentence + reach.max_sentence_gap, side="right"),
    )
    counts = limit - index - 1
    if 2 * counts.sum() > MAX_PAIRS_PER_ENTITY * len(index):
        raise ValueError(
            f"A doc's {len(index):,} entities make {2 * counts.sum():,} pairs, over the limit of "
            f"{MAX_PAIRS_PER_ENTITY:,} for each entity. Keep fewer spans, or lower max_distance."
        )
    earlier = np.repeat(index, counts)
    later = np.arange(len(earlier)) + np.repeat(index + 1 - np.cumsum(counts) + counts, counts)
    same = index if reach.reflexive else index[:0]
    heads, tails = np.concatenate([earlier, later, same]), np.concatenate([later, earlier, same])
    pairs = np.stack([heads, tails], axis=1)
    if type_pairs is None or not len(pairs):
        return pairs
    names, types = np.unique([span.label_ for span in mentions.spans], return_inverse=True)
    allowed = np.array([[(head, tail) in type_pairs for tail in names] for head in names])
    return pairs[allowed[types[heads], types[tails]]]
