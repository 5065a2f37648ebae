"""The pair-aware additions to both heads.

A classifier over joined entity vectors adds a head's score to a tail's, so it cannot tell which
of several entities belong together. These features depend on both entities at once.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Entities, Graph, Pairs, multiply_by_window

_HEADS = 4
_BUCKET_EDGES = (-64, -32, -16, -10, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 10, 16, 32, 64)
_BUCKETS = len(_BUCKET_EDGES) + 1
_ZONES = 3  # before both entities, between them, after both
_BIAS_SCALE = 8.0  # lets a few hundred steps of Adam move an attention bias far enough
_TYPE_DROPOUT = 0.25


class PairFeatures(nn.Module):
    """A hidden vector for each pair, the sum of projections of: both entities with their types,
    their product, their distance in words, entities and sentences, and a context vector from
    attention over the window that the pair queries.

    Type 0 is "unknown". Training hides types at random, so that the model also works without.
    """

    def __init__(self, width: int, hidden_width: int, *, types: int) -> None:
        super().__init__()
        self.entity = nn.Linear(3 * width, hidden_width)
        self.type_embedding = nn.Embedding(types + 1, hidden_width)
        self.norm = nn.LayerNorm(hidden_width)
        self.roles = nn.Linear(hidden_width, 6 * hidden_width)
        self.key_value = nn.Linear(width, 2 * hidden_width)
        self.position_bias = nn.Parameter(torch.zeros(2, _BUCKETS, _HEADS))
        self.zone_bias = nn.Parameter(torch.zeros(_ZONES, _HEADS))
        self.distance = nn.EmbeddingBag(3 * _BUCKETS, hidden_width, mode="sum")
        self.mix = nn.Linear(2 * hidden_width, hidden_width)
        self.dropout = nn.Dropout(0.1)
        self.edges = nn.Buffer(torch.tensor(_BUCKET_EDGES), persistent=False)
        nn.init.normal_(self.type_embedding.weight, std=0.2)
        nn.init.normal_(self.distance.weight, std=0.1)
        with torch.no_grad():
            self.zone_bias[1, : _HEADS // 2] = 3.0 / _BIAS_SCALE

    def forward(self, graph: Graph, entities: Entities) -> Callable[[Pairs], Tensor]:
        """Do the work that is per entity, and return the function for chunks of pairs."""
        vectors = self._embed(graph, entities)
        own, factor, query = self.roles(vectors).unflatten(-1, (3, 2, -1)).unbind(1)
        key, value = self.key_value(graph.words).unflatten(-1, (2, _HEADS, -1)).unbind(2)
        value = value.transpose(1, 2)
        steps = torch.arange(graph.words.shape[1], device=vectors.device)
        attention = self._attention(query, key.permute(0, 2, 3, 1), steps, graph, entities)

        def features(pairs: Pairs) -> Tensor:
            head, tail = pairs.head, pairs.tail
            left = torch.minimum(entities.end[head], entities.end[tail])
            right = torch.maximum(entities.start[head], entities.start[tail])
            between = (steps >= left[:, None]) & (steps < right[:, None])
            after = steps >= right[:, None]
            zones = self.zone_bias[:, :, None] * _BIAS_SCALE
            scores = attention[0][head] + attention[1][tail]
            scores = scores + between[:, None] * (zones[1] - zones[0])
            scores = scores + after[:, None] * (zones[2] - zones[0])
            context = pairs.multiply(functional.softmax(scores, -1), value).flatten(1)
            joint = torch.cat([factor[head, 0] * factor[tail, 1], context], dim=-1)
            gaps = (
                ((right - left).clamp(min=-1) + 1) * (tail - head).sign(),
                tail - head,
                entities.sentence[tail] - entities.sentence[head],
            )
            buckets = [self._bucket(gap) + i * _BUCKETS for i, gap in enumerate(gaps)]
            distance = self.distance(torch.stack(buckets, dim=1))
            return own[head, 0] + own[tail, 1] + self.mix(self.dropout(joint)) + distance

        return features

    def _embed(self, graph: Graph, entities: Entities) -> Tensor:
        types = entities.type
        if self.training:
            hidden = torch.rand(len(graph.words), device=types.device) < _TYPE_DROPOUT
            alone = torch.rand(len(types), device=types.device) < _TYPE_DROPOUT / 4
            types = types.masked_fill(hidden[entities.window] | alone, 0)
        parts = torch.cat([entities.mean(graph.words), *entities.first_and_last(graph.words)], -1)
        return self.dropout(self.norm(self.entity(parts) + self.type_embedding(types)))

    def _attention(
        self, query: Tensor, key: Tensor, steps: Tensor, graph: Graph, entities: Entities
    ) -> list[Tensor]:
        """Each entity's term of the scores, as head and as tail: (entities, heads, length)."""
        offset = (steps - entities.start[:, None]).clamp(max=0)
        offset = offset + (steps - entities.end[:, None] + 1).clamp(min=0)
        buckets = self._bucket(offset)
        padding = ~graph.mask[entities.window, None]
        terms = []
        for role, bias in enumerate(self.position_bias * _BIAS_SCALE):
            rows = query[:, role].unflatten(-1, (_HEADS, -1)) * key.shape[2] ** -0.5
            scores = multiply_by_window(rows, entities.window, key).float()
            scores = scores + functional.embedding(buckets, bias).transpose(1, 2)
            terms.append(scores.masked_fill(padding, -torch.inf))
        return terms

    def _bucket(self, distance: Tensor) -> Tensor:
        return torch.bucketize(distance, self.edges)
