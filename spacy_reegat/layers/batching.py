"""Grouping sequences so that little work goes on padding."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Item = TypeVar("Item")

_PADDING_PER_BATCH = 256
"""A further batch costs about as much as this many padded positions."""


def in_groups(
    items: Iterable[Item], size: int, length: Callable[[Any], int] = len
) -> Iterator[list[Item]]:
    """Runs of at most `size` in all, or one longer item. spaCy's batcher would put that first."""
    group: list[Item] = []
    total = 0
    for item in items:
        if group and total + length(item) > size:
            yield group
            group, total = [], 0
        group.append(item)
        total += length(item)
    if group:
        yield group


def batch_by_length(lengths: NDArray[np.int64], size: int) -> Iterator[NDArray[np.int64]]:
    """Yield indices, longest first, in batches of at most `size` positions, padding included."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        longest = max(int(lengths[order[0]]), 1)
        batch = order[: max(size // longest, 1)]
        padding = np.cumsum(longest - lengths[batch])
        batch = batch[padding <= _PADDING_PER_BATCH]
        yield batch
        order = order[len(batch) :]


def padded_batches(lengths: Ints, size: int) -> Iterator[tuple[Ints, Ints, NDArray[np.bool_]]]:
    """For sequences that lie one after another, yield each batch's indices, its positions
    (sequences, length), and their mask.
    """
    starts = np.cumsum(lengths) - lengths
    for batch in batch_by_length(lengths, size):
        steps = np.arange(lengths[batch].max())
        mask = steps < lengths[batch, None]
        yield batch, starts[batch, None] + steps * mask, mask
