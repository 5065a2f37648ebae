"""What the heads are given: a padded batch of windows with its entities and pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

PAIRS_PER_CHUNK = 2048
_ROWS_PER_BLOCK = 32


@dataclass(frozen=True)
class Entities:
    """One entry per entity, in text order within each window. Ends are exclusive."""

    window: Tensor
    start: Tensor
    end: Tensor
    type: Tensor
    sentence: Tensor

    def first_and_last(self, words: Tensor) -> tuple[Tensor, Tensor]:
        return words[self.window, self.start], words[self.window, self.end - 1]

    def mean(self, words: Tensor) -> Tensor:
        """The mean of each entity's words, (entities, width)."""
        totals = torch.nn.functional.pad(words.float().cumsum(1), (0, 0, 1, 0))
        summed = totals[self.window, self.end] - totals[self.window, self.start]
        return summed / (self.end - self.start)[:, None]


@dataclass(frozen=True)
class Pairs:
    """Indices into the entities, ordered by window."""

    window: Tensor
    head: Tensor
    tail: Tensor

    def chunks(self, size: int = PAIRS_PER_CHUNK) -> Iterator["Pairs"]:
        for parts in zip(self.window.split(size), self.head.split(size), self.tail.split(size)):
            yield Pairs(*parts)

    def multiply(self, rows: Tensor, matrices: Tensor) -> Tensor:
        """Multiply each pair's rows (pairs, groups, n) by its window's (windows, groups, n, m)."""
        return multiply_by_window(rows, self.window, matrices)


@dataclass(frozen=True)
class WindowBatch:
    """Windows of similar length: their indices, their words' positions (windows, length) with a
    mask, and their entities and pairs.
    """

    windows: Tensor
    positions: Tensor
    mask: Tensor
    entities: Entities
    pairs: Pairs


@dataclass(frozen=True)
class Graph:
    """The graph's output: first (windows, width), words (windows, length, width) with their mask,
    and relations (windows or 1, labels, width).

    To score labels by their `texts` (texts, input width), it also has the words as `encoded`.
    """

    first: Tensor
    words: Tensor
    mask: Tensor
    relations: Tensor
    texts: Tensor | None = None
    encoded: Tensor | None = None


def multiply_by_window(rows: Tensor, window: Tensor, matrices: Tensor) -> Tensor:
    """`rows[i, g] @ matrices[window[i], g]` for a sorted `window`.

    Each window's rows are padded to whole blocks, so one crowded window does not pad the others.
    """
    slot = torch.arange(len(window), device=window.device) - torch.searchsorted(window, window)
    size = min(int(slot.max()) + 1, _ROWS_PER_BLOCK)
    opens = slot % size == 0
    place = (opens.cumsum(0) - 1) * size + slot % size
    owners = window[opens]
    padded = rows.new_zeros(len(owners) * size, *rows.shape[1:]).index_copy_(0, place, rows)
    product = padded.unflatten(0, (-1, size)).transpose(1, 2) @ matrices.index_select(0, owners)
    return product.transpose(1, 2).flatten(0, 1).index_select(0, place)
