"""Grouping candidate pairs into windows, each of which the encoder reads once."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .candidates import Ints, Mentions

MAX_WORDS = 256
"""A window grows past this only to hold one pair."""

_MARGIN = 32


@dataclass(frozen=True)
class Window:
    """The words from `start` to `end`, with rows of (head, tail) that index `mentions.spans`."""

    mentions: Mentions
    start: int
    end: int
    pairs: Ints

    def __len__(self) -> int:
        return self.end - self.start

    @property
    def tokens(self) -> Ints:
        return self.mentions.tokens[self.start : self.end]

    def members(self) -> slice:
        """The mentions that start inside the window."""
        return slice(*np.searchsorted(self.mentions.start, [self.start, self.end]))

    def ranges(self) -> Ints:
        """The members' starts and ends, (2, members), counted from the window's start."""
        members = self.members()
        ends = np.minimum(self.mentions.end[members], self.end)
        return np.array([self.mentions.start[members], ends]) - self.start

    def token_ranges(self) -> list[tuple[int, int]]:
        """The members' tokens, counted from the window's first."""
        (start, end), tokens = self.ranges(), self.tokens - self.tokens[0]
        return list(zip(tokens[start].tolist(), (tokens[end - 1] + 1).tolist()))

    def token_bounds(self) -> Ints:
        """The tokens at which the window starts, its further sentences start, and it ends."""
        bounds, tokens = self.mentions.bounds, self.mentions.tokens
        inner = bounds[slice(*np.searchsorted(bounds, [self.start + 1, self.end]))]
        return np.concatenate([tokens[[self.start, *inner]], [tokens[self.end - 1] + 1]])


def make_windows(mentions: Mentions, pairs: Ints, *, join_sentences: bool) -> Iterator[Window]:
    """Put each pair in exactly one window; text without pairs is in none.

    A pair's context is its sentences or, where those are too long, a margin around it. With
    `join_sentences` neighbouring contexts share a window, which then overlap as pairs need.
    """
    if not len(pairs):
        return
    bounds = mentions.bounds
    if len(bounds) == 2 and bounds[1] <= MAX_WORDS:
        yield Window(mentions, 0, int(bounds[1]), pairs)
        return
    sentences = mentions.sentence[pairs]
    starts, ends = bounds[sentences.min(1)], bounds[sentences.max(1) + 1]
    sentence_ends = ends
    long = ends - starts > MAX_WORDS
    starts = np.where(long, np.maximum(starts, mentions.start[pairs].min(1) - _MARGIN), starts)
    ends = np.where(long, np.minimum(ends, mentions.end[pairs].max(1) + _MARGIN), ends)
    order = np.lexsort((-ends, starts))
    pairs, starts, ends, sentence_ends = (a[order] for a in (pairs, starts, ends, sentence_ends))
    waiting = np.ones(len(pairs), dtype=bool)
    first = 0
    while first < len(pairs):
        start = starts[first]
        limit = start + MAX_WORDS
        if not join_sentences:
            limit = min(limit, sentence_ends[first])
        limit = max(limit, ends[first])
        near = slice(first, np.searchsorted(starts, limit))
        chosen = waiting[near] & (ends[near] <= limit)
        yield Window(mentions, int(start), int(ends[near][chosen].max()), pairs[near][chosen])
        waiting[near] &= ~chosen
        left = np.flatnonzero(waiting[near])
        first = first + int(left[0]) if len(left) else near.stop
