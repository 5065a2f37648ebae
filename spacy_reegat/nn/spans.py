"""Finding and typing spans from word vectors."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from .kernels import gelu

_LEAST_EDGE = -4.0
_TRAINING_NOISE = 1.5


def span_vectors(words: Tensor, start: Tensor, end: Tensor) -> Tensor:
    """The sum of three views (words, 3, width) of a span: its first word, its last, its mean."""
    lengths = end - start
    offsets = lengths.cumsum(0) - lengths
    inside = (start - offsets).repeat_interleave(lengths)
    inside = inside + torch.arange(len(inside), device=words.device)
    mean = functional.embedding_bag(inside, words[:, 2].float().contiguous(), offsets, mode="mean")
    return words[:, 0].index_select(0, start) + words[:, 1].index_select(0, end - 1) + mean


class SpanClassifier(nn.Module):
    """Scores each word as the start and as the end of a span, and classifies only the spans that
    have a plausible word at both ends. "No span" has the fixed logit 0.
    """

    def __init__(self, width: int, *, types: int, max_words: int, hidden_width: int) -> None:
        super().__init__()
        self.max_words = max_words
        self.edges = nn.Linear(width, 2)
        self.views = nn.Linear(width, 3 * hidden_width)
        self.length = nn.Embedding(max_words, hidden_width)
        self.dropout = nn.Dropout(0.1)
        self.output = nn.Linear(hidden_width, types)
        nn.init.constant_(self.edges.bias, -2.0)
        nn.init.normal_(self.length.weight, std=0.1)

    def forward(
        self, words: Tensor, room: Tensor, gold_edges: Tensor | None = None
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Return the edges' logits (words, 2), and the spans' starts, ends and logits.

        `room` counts the words from each word to its sentence's end. Training also classifies
        the spans between `gold_edges` (words, 2), and some that only nearly qualify.
        """
        edges = self.edges(words).float()
        if gold_edges is None:
            is_open = edges > _LEAST_EDGE
        else:
            is_open = gold_edges | (edges + _TRAINING_NOISE * torch.randn_like(edges) > _LEAST_EDGE)
        steps = torch.arange(self.max_words, device=words.device)
        ends = functional.pad(is_open[:, 1], (0, self.max_words - 1)).unfold(0, self.max_words, 1)
        start, extra = (is_open[:, :1] & ends & (steps < room[:, None])).nonzero().unbind(1)
        end = start + extra + 1
        if not len(start) and not self.training:
            return edges, start, end, edges.new_empty(0, self.output.out_features)
        # Most words are in no such span.
        depth = start.bincount(minlength=len(words) + 1) - end.bincount(minlength=len(words) + 1)
        inside = depth.cumsum(0).nonzero()[:, 0]
        views = self.views(words.index_select(0, inside)).unflatten(-1, (3, -1))
        first = torch.searchsorted(inside, start.contiguous())
        hidden = gelu(span_vectors(views, first, first + extra + 1) + self.length(extra))
        prior = (edges[start, 0] + edges[end - 1, 1]) / 2
        return edges, start, end, self.output(self.dropout(hidden)).float() + prior[:, None]
