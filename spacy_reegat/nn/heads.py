"""The two papers' classifiers. Each returns one logit per pair and label."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import PAIRS_PER_CHUNK, Entities, Graph, Pairs
from .kernels import gelu
from .pair_features import PairFeatures
from .text_scorer import TextScorer


def _rare(labels: int) -> float:
    """The starting logit: about four pairs in five are unrelated."""
    return -math.log(4 * labels)


class FirstTokenPooling(nn.Sequential):
    """REEGAT's algorithm 1: dropout, dense, tanh, dropout."""

    def __init__(self, width: int, output_width: int) -> None:
        super().__init__(
            nn.Dropout(0.1), nn.Linear(width, output_width), nn.Tanh(), nn.Dropout(0.1)
        )


class LinearEntityHead(nn.Module):
    """REEGAT's head as printed: a linear map of `[pooled first token; entity 1; entity 2]`.

    As in the paper, the entities go in text order and each label has a class per direction.
    """

    def __init__(self, width: int, *, labels: int, entities: bool) -> None:
        super().__init__()
        self.pooling = FirstTokenPooling(width, width)
        self.sentence = nn.Linear(width, 2 * labels)
        self.entity = nn.Linear(width, 4 * labels, bias=False) if entities else None
        nn.init.constant_(self.sentence.bias, _rare(labels))

    def forward(self, graph: Graph, entities: Entities, pairs: Pairs) -> Tensor:
        backwards = (pairs.head > pairs.tail).long()
        logits = self.sentence(self.pooling(graph.first)).unflatten(-1, (2, -1))
        logits = logits[pairs.window, backwards]
        if self.entity is None:
            return logits
        terms = self.entity(entities.mean(graph.words)).unflatten(-1, (2, 2, -1))
        earlier = terms[torch.minimum(pairs.head, pairs.tail), 0, backwards]
        return logits + earlier + terms[torch.maximum(pairs.head, pairs.tail), 1, backwards]


class PairAwareEntityHead(nn.Module):
    """REEGAT's head with `PairFeatures` and a hidden layer.

    With `score_nodes`, a label's logit also has the product of the pair and its relation node.
    """

    def __init__(
        self, width: int, *, labels: int, types: int, hidden_width: int, score_nodes: bool
    ) -> None:
        super().__init__()
        self.pooling = FirstTokenPooling(width, hidden_width)
        self.features = PairFeatures(width, hidden_width, types=types)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(hidden_width, labels)
        self.node = nn.Linear(hidden_width, width, bias=False) if score_nodes else None
        self.text: TextScorer | None = None
        nn.init.constant_(self.output.bias, _rare(labels))

    def forward(self, graph: Graph, entities: Entities, pairs: Pairs) -> Tensor:
        by_text = self.text(graph, entities) if self.text and graph.texts is not None else None
        first = self.pooling(graph.first)
        features = self.features(graph, entities)
        nodes = graph.relations.transpose(1, 2)[:, None] * graph.relations.shape[-1] ** -0.5
        chunks = []
        for chunk in pairs.chunks():
            hidden = self.dropout(gelu(features(chunk) + first[chunk.window]))
            logits = self.output(hidden)
            if self.node is not None and len(nodes) == 1:
                logits = logits + self.node(hidden) @ nodes[0, 0]
            elif self.node is not None:
                logits = logits + chunk.multiply(self.node(hidden)[:, None], nodes)[:, 0]
            if by_text is not None:
                logits = torch.cat([logits, by_text(chunk, hidden)], dim=1)
            chunks.append(logits)
        return torch.cat(chunks)


class NodeHead(nn.Module):
    """HAGCN's equation 12: `W_b ReLU(W_a [relation node; head; tail] + b_a) + b_b`.

    An entity is the mean of its first and last word. `W_a` is applied to each input on its own.
    """

    def __init__(
        self, width: int, *, labels: int, types: int, hidden_width: int, pair_aware: bool
    ) -> None:
        super().__init__()
        self.relation = nn.Linear(width, hidden_width)
        self.entity = nn.Linear(width, 2 * hidden_width, bias=False)
        self.features = PairFeatures(width, hidden_width, types=types) if pair_aware else None
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(hidden_width, 1)
        nn.init.constant_(self.output.bias, _rare(labels))
        nn.init.normal_(self.output.weight, std=2 * hidden_width**-0.5)
        with torch.no_grad():
            self.output.weight -= self.output.weight.mean()

    def forward(self, graph: Graph, entities: Entities, pairs: Pairs) -> Tensor:
        relations = self.relation(graph.relations).expand(len(graph.words), -1, -1)
        first, last = entities.first_and_last(graph.words)
        terms = self.entity(self.dropout((first + last) / 2)).unflatten(-1, (2, -1))
        features = self.features(graph, entities) if self.features is not None else None
        chunks = []
        for chunk in pairs.chunks(max(8 * PAIRS_PER_CHUNK // relations.shape[1], 1)):
            hidden = terms[chunk.head, 0] + terms[chunk.tail, 1]
            if features is not None:
                hidden = hidden + features(chunk).to(hidden.dtype)
            hidden = relations.index_select(0, chunk.window) + hidden[:, None]
            chunks.append(self.output(functional.relu(hidden))[..., 0])
        return torch.cat(chunks)
