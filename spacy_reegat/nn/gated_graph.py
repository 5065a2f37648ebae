"""REEGAT's weighting layer: gated multi-head attention between words and relations."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .damping import Damping


class GatedAttention(nn.Module):
    """Equations 1 to 4.

    attended = MultiHead(nodes, neighbours, neighbours) + nodes
    weight   = sigmoid(Dense([attended; nodes]))
    output   = weight * attended + (1 - weight) * nodes
    """

    def __init__(self, width: int, *, heads: int, near_identity: bool) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"The graph's {heads} heads must divide its width, {width}.")
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)
        self.gate = nn.Linear(2 * width, width)
        self.damping = Damping() if near_identity else nn.Identity()

    def forward(self, nodes: Tensor, neighbours: Tensor, mask: Tensor | None = None) -> Tensor:
        """Update nodes (windows, n, width) from neighbours (windows, m, width).

        Either may have 1 in place of `windows`. `mask` (windows, m) is False for padding.
        """
        windows = max(len(nodes), len(neighbours))
        query, key, value = (
            part.unflatten(-1, (self.heads, -1)).transpose(1, 2)
            for part in (self.query(nodes), *self.key_value(neighbours).chunk(2, dim=-1))
        )
        scores = query @ key.transpose(2, 3) * query.shape[-1] ** -0.5
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None, None], -torch.inf)
        message = self.output((functional.softmax(scores, -1) @ value).transpose(1, 2).flatten(2))
        message = self.damping(message)
        nodes = nodes.expand(windows, -1, -1)
        weight = self.gate(torch.cat([message + nodes, nodes], dim=-1)).sigmoid()
        return nodes + weight * message


class GatedGraph(nn.Module):
    """Each layer updates the words from the relations; between layers the relations are updated
    from the words. Two layers are the paper's model, and none is its ablation without a graph.
    """

    def __init__(self, width: int, *, heads: int, layers: int, near_identity: bool) -> None:
        super().__init__()
        self.steps = nn.ModuleList(
            GatedAttention(width, heads=heads, near_identity=near_identity)
            for _ in range(2 * layers - 1)
        )

    def forward(self, words: Tensor, relations: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """words (windows, length, width), relations (1, labels, width), mask (windows, length)."""
        for index, step in enumerate(self.steps):
            if index % 2:
                relations = step(relations, words, mask)
            else:
                words = step(words, relations)
        return words, relations
