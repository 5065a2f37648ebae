"""Ranking the mentions that a reference may stand for."""

import torch
from torch import Tensor, nn

from .kernels import gelu
from .spans import span_vectors

_KIND_DROPOUT = 0.2
_REFERENCES_PER_CHUNK = 256


class AntecedentRanker(nn.Module):
    """A hidden layer over both mentions, their product, and features of the pair.

    "No antecedent" has the fixed logit 0. Training sometimes hides the first feature, the kind of
    entity, which another NER may not give.
    """

    def __init__(self, width: int, *, features: int, values: int, hidden_width: int) -> None:
        super().__init__()
        self.views = nn.Linear(width, 3 * 2 * hidden_width)
        self.roles = nn.Linear(2 * hidden_width, 4 * hidden_width)
        self.product = nn.Linear(hidden_width, hidden_width)
        self.features = nn.EmbeddingBag(features * values, hidden_width, mode="sum")
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(hidden_width, 1)
        self.shift = nn.Buffer(torch.arange(features) * values, persistent=False)
        nn.init.normal_(self.features.weight, std=0.3)

    def forward(
        self, words: Tensor, spans: Tensor, references: Tensor, others: Tensor, features: Tensor
    ) -> Tensor:
        """Return logits (references, candidates).

        `spans` (2, mentions) are starts and ends in `words`. `references` and `others`
        (references, candidates) index them, the latter with -1 for padding.
        """
        views = self.views(words).unflatten(-1, (3, -1))
        mentions = self.dropout(gelu(span_vectors(views, *spans)))
        roles = self.roles(mentions).unflatten(-1, (2, 2, -1))
        chunks = (x.split(_REFERENCES_PER_CHUNK) for x in (references, others, features))
        return torch.cat([self._score(roles, *chunk) for chunk in zip(*chunks)])

    def _score(self, roles: Tensor, references: Tensor, others: Tensor, features: Tensor) -> Tensor:
        rows, columns = (others >= 0).nonzero().unbind(1)
        own = roles[:, 0].index_select(0, references[rows])
        other = roles[:, 1].index_select(0, others[rows, columns])
        features = features[rows, columns]
        if self.training:
            features[:, 0] *= torch.rand(len(others), device=rows.device)[rows] > _KIND_DROPOUT
        product = own[:, 1] * other[:, 1]
        hidden = own[:, 0] + other[:, 0] + self.product(product)
        hidden = gelu(hidden + self.features(features + self.shift))
        scores = 4 * self.output(hidden)[:, 0] + product.sum(-1) * product.shape[-1] ** -0.5
        padded = torch.full(others.shape, -torch.inf, device=roles.device)
        return padded.index_put((rows, columns), scores.float())
