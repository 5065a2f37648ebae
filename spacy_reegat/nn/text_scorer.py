"""Scoring pairs against labels that are given as text."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Entities, Graph, Pairs

_SCALE = 20.0
_RANK = 64


class TextScorer(nn.Module):
    """logit = 20 cos(pair, label) + relatedness(hidden) + (U hidden) . (V label)

    The pair's vector is a weighted mean of the encoder's own word vectors, with no learned map, so
    that it stays comparable with labels that training never saw. The last term is small, and
    mainly tells a label's direction from its reverse.
    """

    def __init__(self, width: int, hidden_width: int, *, text_width: int) -> None:
        super().__init__()
        self.widths = [width, 2, 1, _RANK]
        self.pair = nn.Linear(hidden_width, sum(self.widths))
        self.label = nn.Sequential(nn.Dropout(0.1), nn.Linear(text_width, _RANK))

    def forward(self, graph: Graph, entities: Entities) -> Callable[[Pairs, Tensor], Tensor]:
        """Return the function from pairs and their hidden vectors to logits (pairs, texts)."""
        assert graph.texts is not None and graph.encoded is not None
        encoded, labels = graph.encoded, functional.normalize(graph.texts, dim=-1)
        directions = self.label(labels * labels.shape[-1] ** 0.5)
        terms = torch.cat([_SCALE * labels, directions / _RANK**0.5], dim=1)
        means = entities.mean(encoded)
        keys = graph.words.transpose(1, 2)[:, None] * graph.words.shape[-1] ** -0.5

        def score(pairs: Pairs, hidden: Tensor) -> Tensor:
            query, gates, relatedness, direction = self.pair(hidden).split(self.widths, -1)
            scores = pairs.multiply(query[:, None], keys).float()
            scores = scores.masked_fill(~graph.mask[pairs.window, None], -torch.inf)
            context = pairs.multiply(scores.softmax(-1), encoded[:, None])[:, 0]
            gates = (gates - 1).sigmoid()
            vector = context + gates[:, :1] * means[pairs.head] + gates[:, 1:] * means[pairs.tail]
            pair = torch.cat([functional.normalize(vector, dim=-1), direction], dim=1)
            return (pair @ terms.T).float() + (4 * relatedness.float() - 9)

        return score
