"""Which ordered pairs of entities the model looks at."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Self

import numpy as np
from spacy import registry
from spacy.attrs import LOWER
from spacy.strings import get_string_id
from spacy.tokens import Doc, Span

from ..doc.sentences import paragraph_bounds
from ..doc.words import Ints, Words

_ARTICLE = get_string_id("the")
_POSSESSIVES = get_string_id("'s"), get_string_id("’s")

MAX_PAIRS_PER_ENTITY = 4096
"""Above this mean, a doc is refused: only heavily nested spans or a huge reach get there."""


@dataclass(frozen=True)
class Reach:
    """How far apart two entities may be, in sentence breaks and in words between them; whether a
    mention may be related to itself; and whether a pair may cross a blank line.
    """

    max_sentence_gap: int
    max_distance: int
    reflexive: bool = False
    cross_paragraphs: bool = True


class Mentions(Words):
    """A doc's words with its entities, in text order and one for each range of tokens.

    `start` and `end` count words. They leave out a leading "the" and a trailing "'s", on which
    NERs disagree.
    """

    def __init__(self, doc: Doc, spans: Sequence[Span]) -> None:
        spans = [span for span in spans if len(span)]
        super().__init__(doc, spans)
        self._lower = doc.to_array(LOWER)[self.tokens]
        self._place(spans)

    def extended(self, spans: Sequence[Span]) -> Self:
        """With further mentions, each made of words of one sentence."""
        if not spans:
            return self
        more = copy.copy(self)
        more._place([*self.spans, *spans])
        return more

    def with_words(self, words: Sequence[str], label: str) -> Self:
        """With a mention of each of these lower-case words that lies in no other mention."""
        found = np.isin(self._lower, np.array(list(map(get_string_id, words)), dtype=np.uint64))
        for start, end in zip(self.start, self.end):
            found[start:end] = False
        return self.extended([self.span(i, i + 1, label) for i in np.flatnonzero(found).tolist()])

    @cached_property
    def sentence(self) -> Ints:
        return np.searchsorted(self.bounds, self.start, side="right") - 1

    @property
    def paragraph(self) -> Ints:
        return np.searchsorted(self.word_bounds(paragraph_bounds(self.doc)), self.start, "right")

    def texts(self) -> list[str]:
        """Each mention's words, with one space wherever the doc has layout between them."""
        texts = []
        for start, end in zip(self.start.tolist(), self.end.tolist()):
            span = self.span(start, end)
            if len(span) == end - start:
                texts.append(span.text)
            else:
                shown = set(self.tokens[start:end].tolist())
                parts = (
                    t.text_with_ws if t.i in shown or t.is_space else t.whitespace_ for t in span
                )
                texts.append(" ".join("".join(parts).split()))
        return texts

    def _place(self, spans: Sequence[Span]) -> None:
        unique = {(span.start, span.end): span for span in reversed(spans)}
        tokens = np.array(list(unique), dtype=np.int64).reshape(-1, 2).T
        start, end = self.rank[tokens]
        start += (end - start > 1) & (self._lower[start] == _ARTICLE)
        last = self._lower[end - 1]
        end -= (end - start > 1) & ((last == _POSSESSIVES[0]) | (last == _POSSESSIVES[1]))
        order = np.lexsort((*tokens[::-1], end, start))
        given = list(unique.values())
        self.spans = [given[i] for i in order.tolist()]
        self.start, self.end = start[order], end[order]
        vars(self).pop("sentence", None)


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
    if reach.max_sentence_gap and not reach.cross_paragraphs:
        paragraph = mentions.paragraph
        limit = np.minimum(limit, np.searchsorted(paragraph, paragraph, side="right"))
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
