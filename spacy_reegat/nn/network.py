"""Word vectors to logits: relation nodes, a graph and a head."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Graph, WindowBatch
from .heads import PairAwareEntityHead
from .text_scorer import TextScorer

PartBuilder = Callable[..., nn.Module]


class RelationNetwork(nn.Module):
    """Scores the pairs of many windows. Only the head's last step is per pair.

    Relation nodes are an embedding followed by a linear map (HAGCN's equation 2). With a `width`,
    the words are mapped to it too, which makes the graph and the head cheap beside the encoder.

    With `wordings`, (labels, wordings of each), it also learns to score labels by their text.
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
        wordings: Sequence[int] | None = None,
        forms: int = 0,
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
        if wordings:
            if not isinstance(self.head, PairAwareEntityHead):
                raise ValueError("Only the pair-aware EntityHead can score labels by their text.")
            hidden_width = self.head.output.in_features
            self.head.text = TextScorer(width, hidden_width, text_width=input_width, forms=forms)
            self.wordings: Tensor = nn.Buffer(torch.zeros(*wordings, input_width + forms))

    def draw_texts(self, labels: Tensor) -> Tensor:
        """The vector of a random wording of each of these labels."""
        return self.wordings[labels, torch.randint_like(labels, self.wordings.shape[1])]

    def start_relations_from(self, vectors: Tensor) -> None:
        """Start the relation nodes from encoded label names, less what they all share."""
        centred = vectors - vectors.mean(0)
        with torch.no_grad():
            self.relations.mul_(0.1).add_(functional.layer_norm(centred, centred.shape[1:]))

    def forward(
        self,
        words: Tensor,
        firsts: Tensor,
        batches: Sequence[WindowBatch],
        texts: Tensor | None = None,
    ) -> Tensor:
        """Return logits (pairs, labels + texts), batch after batch.

        `words` (words, input width) holds the windows one after another, and `firsts` (windows,
        input width) their first tokens.
        """
        encoded, words, firsts = words, self.project(words), self.project(firsts)
        relations = self.project_relations(self.relations)[None]
        logits = []
        for batch in batches:
            padded = functional.embedding(batch.positions, words)
            nodes = torch.cat([firsts[batch.windows, None], padded], dim=1)
            mask = functional.pad(batch.mask, (1, 0), value=True)
            nodes, updated = self.graph(nodes, relations, mask)
            raw = None if texts is None else functional.embedding(batch.positions, encoded)
            graph = Graph(nodes[:, 0], nodes[:, 1:], batch.mask, updated, texts, raw)
            logits.append(self.head(graph, batch.entities, batch.pairs).float())
        return torch.cat(logits)
