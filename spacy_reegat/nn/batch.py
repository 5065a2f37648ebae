"""What the heads are given: a padded batch of windows with its entities and pairs."""

from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor

PAIRS_PER_CHUNK = 2048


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
    and relations (windows, labels, width).
    """

    first: Tensor
    words: Tensor
    mask: Tensor
    relations: Tensor


def multiply_by_window(rows: Tensor, window: Tensor, matrices: Tensor) -> Tensor:
    """`rows[i, g] @ matrices[window[i], g]` for a sorted `window`, without copying the matrices."""
    low, high = int(window[0]), int(window[-1]) + 1
    slot = torch.arange(len(window), device=window.device) - torch.searchsorted(window, window)
    padded = rows.new_zeros(high - low, int(slot.max()) + 1, *rows.shape[1:])
    padded[window - low, slot] = rows
    product = padded.transpose(1, 2) @ matrices[low:high]
    return product.transpose(1, 2)[window - low, slot]
