"""HAGCN's graph: convolution with additive attention between word and relation nodes."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .damping import Damping


class GraphConvolution(nn.Module):
    """Equations 3 to 5, with the residual of equations 7, 9 and 11.

    weight_ij = softmax_j(LeakyReLU(a [W node_i ; W neighbour_j]))
    output_i  = node_i + ReLU(sum_j weight_ij W neighbour_j)

    Without attention the weights are uniform, which is equation 3 over the node's degree.
    """

    def __init__(self, width: int, *, attention: bool, near_identity: bool) -> None:
        super().__init__()
        self.transform = nn.Linear(width, width)
        self.attention = nn.Parameter(torch.randn(2, width) * width**-0.5) if attention else None
        self.damping = Damping() if near_identity else nn.Identity()

    def forward(self, nodes: Tensor, neighbours: Tensor, mask: Tensor | None = None) -> Tensor:
        """Update nodes (windows, n, width) from neighbours (windows, m, width).

        Either may have 1 in place of `windows`. `mask` (windows, m) is False for padding.
        """
        values = self.transform(neighbours)
        if self.attention is None:
            scores = values.new_zeros(len(values), 1, values.shape[1])
        else:
            own, other = self.attention
            own_term = nodes @ (own @ self.transform.weight) + (own * self.transform.bias).sum()
            scores = functional.leaky_relu(own_term[:, :, None] + (values @ other)[:, None], 0.2)
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None], -torch.inf)
        return nodes + self.damping(functional.relu(functional.softmax(scores, -1) @ values))


class HeterogeneousGraph(nn.Module):
    """Equations 6 to 11: in each layer the words are updated, then the relations from them.

    With `relation_neighbours=False` the words' neighbours are the other words.
    """

    def __init__(
        self,
        width: int,
        *,
        layers: int,
        attention: bool,
        relation_neighbours: bool,
        update_relations: bool,
        near_identity: bool,
    ) -> None:
        super().__init__()
        self.relation_neighbours = relation_neighbours
        self.word_steps, self.relation_steps = (
            nn.ModuleList(
                GraphConvolution(width, attention=attention, near_identity=near_identity)
                for _ in range(count)
            )
            for count in (layers, layers if update_relations and relation_neighbours else 0)
        )

    def forward(self, words: Tensor, relations: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """words (windows, length, width), relations (1, labels, width), mask (windows, length)."""
        for index, step in enumerate(self.word_steps):
            words = step(words, relations) if self.relation_neighbours else step(words, words, mask)
            if self.relation_steps:
                relations = self.relation_steps[index](relations, words, mask)
        return words, relations
