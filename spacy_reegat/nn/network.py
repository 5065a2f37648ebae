"""Word vectors to logits: relation nodes, a graph and a head."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Graph, WindowBatch

PartBuilder = Callable[..., nn.Module]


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

    def forward(self, words: Tensor, firsts: Tensor, batches: Sequence[WindowBatch]) -> Tensor:
        """Return logits (pairs, labels), batch after batch.

        `words` (words, input width) holds the windows one after another, and `firsts` (windows,
        input width) their first tokens.
        """
        words, firsts = self.project(words), self.project(firsts)
        relations = self.project_relations(self.relations)[None]
        logits = []
        for batch in batches:
            padded = functional.embedding(batch.positions, words)
            nodes = torch.cat([firsts[batch.windows, None], padded], dim=1)
            mask = functional.pad(batch.mask, (1, 0), value=True)
            nodes, updated = self.graph(nodes, relations, mask)
            graph = Graph(nodes[:, 0], nodes[:, 1:], batch.mask, updated.expand(len(mask), -1, -1))
            logits.append(self.head(graph, batch.entities, batch.pairs).float())
        return torch.cat(logits)
