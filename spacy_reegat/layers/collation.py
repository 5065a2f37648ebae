"""Windows as the padded tensors that the network takes."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from torch import Tensor

from ..nn.batch import Entities, Pairs, WindowBatch
from ..pairs.windows import Window
from .batching import Ints, padded_batches

_WORDS_PER_BATCH = 2048


def collate(
    lengths: Ints, entities: Sequence[Ints], pairs: Sequence[Ints], tensor: Callable[..., Tensor]
) -> tuple[list[WindowBatch], Tensor]:
    """The batches of windows, and the order that puts their pairs back as they were given."""
    batches, owners = [], []
    for batch, positions, mask in padded_batches(lengths, _WORDS_PER_BATCH):
        slots = np.arange(len(batch))
        counts = np.array([len(entities[i]) for i in batch])
        pair_slot = np.repeat(slots, [len(pairs[i]) for i in batch])
        ends = np.concatenate([pairs[i] for i in batch]).T + (np.cumsum(counts) - counts)[pair_slot]
        columns = np.concatenate([entities[i] for i in batch]).T
        batches.append(
            WindowBatch(
                tensor(batch),
                tensor(positions),
                tensor(mask),
                Entities(*tensor(np.vstack([np.repeat(slots, counts), columns]))),
                Pairs(*tensor(np.vstack([pair_slot, ends]))),
            )
        )
        owners.append(batch[pair_slot])
    return batches, tensor(np.argsort(np.concatenate(owners), kind="stable"))


def window_rows(window: Window, types: Mapping[str, int]) -> tuple[Ints, Ints]:
    """Rows of (start, end, type, sentence), and rows of (head, tail) that index them."""
    mentions, members = window.mentions, window.members()
    columns = (
        *window.ranges(),
        [types.get(span.label_, 0) for span in mentions.spans[members]],
        mentions.sentence[members],
    )
    return np.array(columns).T, window.pairs - members.start
