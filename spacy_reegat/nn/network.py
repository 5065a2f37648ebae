"""Word vectors to logits: relation nodes, a graph and a head."""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ..batching import batch_by_length
from .batch import Entities, Graph, Pairs

Ints = NDArray[np.int64]
PartBuilder = Callable[..., nn.Module]

_WORDS_PER_BATCH = 2048


class RelationNetwork(nn.Module):
    """Scores the pairs of many windows. Only the head's last step is per pair.

    Relation nodes are an embedding followed by a linear map (HAGCN's equation 2). With a `width`,
    the words are mapped to it too, which makes the graph and the head cheap beside the encoder.
    """

    def __init__(
        self,
        *,
        input_width: int,
        width: int | None,
        labels: int,
        types: int,
        graph: PartBuilder,
        head: PartBuilder,
    ) -> None:
        super().__init__()
        self.project: nn.Module = nn.Identity()
        if width is not None:
            self.project = nn.Sequential(nn.Linear(input_width, width), nn.LayerNorm(width))
        width = width or input_width
        self.relations = nn.Parameter(torch.randn(labels, input_width))
        self.project_relations = nn.Linear(input_width, width)
        self.graph = graph(width)
        self.head = head(width, labels=labels, types=types)

    def start_relations_from(self, vectors: Tensor) -> None:
        """Start the relation nodes from encoded label names, less what they all share."""
        centred = vectors - vectors.mean(0)
        with torch.no_grad():
            self.relations.mul_(0.1).add_(functional.layer_norm(centred, centred.shape[1:]))

    def forward(
        self,
        lengths: Ints,
        entities: Sequence[Ints],
        pairs: Sequence[Ints],
        words: Tensor,
        firsts: Tensor | None = None,
    ) -> Tensor:
        """Return logits (pairs, labels), in the order given.

        `words` (sum of lengths, input width) holds the windows one after another, and `firsts`
        their first tokens, for which the words' mean can stand in. Per window, `entities` has rows
        of (start, end, type, sentence) in text order, and `pairs` has rows of (head, tail).
        """
        device = words.device
        if firsts is None:
            firsts = torch.stack([window.mean(0) for window in words.split(lengths.tolist())])
        nodes = self.project(torch.cat([words, firsts]))
        relations = self.project_relations(self.relations)[None]
        starts = np.cumsum(lengths) - lengths
        logits, order = [], []
        for batch in batch_by_length(lengths, _WORDS_PER_BATCH):
            steps = np.arange(-1, lengths[batch].max())
            inside = steps < lengths[batch, None]
            positions = starts[batch, None] + steps * inside
            positions[:, 0] = len(words) + batch
            mask = torch.from_numpy(inside).to(device)
            padded = functional.embedding(torch.from_numpy(positions).to(device), nodes)
            padded, updated = self.graph(padded, relations, mask)
            graph = Graph(
                padded[:, 0], padded[:, 1:], mask[:, 1:], updated.expand(len(batch), -1, -1)
            )
            indices = _collate([entities[i] for i in batch], [pairs[i] for i in batch], device)
            logits.append(self.head(graph, *indices).float())
            order.append(np.repeat(batch, [len(pairs[i]) for i in batch]))
        return torch.cat(logits)[torch.from_numpy(np.argsort(np.concatenate(order), kind="stable"))]


def _collate(
    entities: Sequence[Ints], pairs: Sequence[Ints], device: torch.device
) -> tuple[Entities, Pairs]:
    windows = np.arange(len(entities))
    counts = np.array([len(rows) for rows in entities])
    pair_window = np.repeat(windows, [len(rows) for rows in pairs])
    ends = np.concatenate(pairs).T + (np.cumsum(counts) - counts)[pair_window]
    entity_columns = np.vstack([np.repeat(windows, counts), np.concatenate(entities).T])
    pair_columns = np.vstack([pair_window, ends])
    return (
        Entities(*torch.from_numpy(np.ascontiguousarray(entity_columns)).to(device)),
        Pairs(*torch.from_numpy(np.ascontiguousarray(pair_columns)).to(device)),
    )
