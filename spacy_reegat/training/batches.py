"""Training batches of similar length, so that little work goes on padding."""

import random
from collections.abc import Callable, Iterable, Sequence, Sized
from functools import partial
from typing import TypeVar

from spacy import registry
from spacy.util import minibatch

Item = TypeVar("Item", bound=Sized)

_BUFFER = 50_000
_JITTER = 0.05


@registry.batchers("spacy-reegat.SortedBatches.v1")
def make_sorted_batches(words: int = 400) -> Callable[[Iterable[Item]], Iterable[list[Item]]]:
    return partial(sorted_batches, words=words)


def sorted_batches(items: Iterable[Item], *, words: int) -> Iterable[list[Item]]:
    """Batches of about `words` words, in random order, and made anew for each epoch."""
    for buffer in minibatch(items, _BUFFER):
        batches = _cut(sorted(buffer, key=lambda x: len(x) * random.uniform(1, 1 + _JITTER)), words)
        random.shuffle(batches)
        yield from batches


def _cut(items: Sequence[Item], words: int) -> list[list[Item]]:
    batches: list[list[Item]] = []
    size = 0.0
    for item in items:
        if not batches or size + len(item) / 2 > words:
            batches.append([])
            size = 0
        batches[-1].append(item)
        size += len(item)
    return batches
