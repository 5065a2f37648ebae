"""Scoring pairs against labels that are given as text."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from .batch import Entities, Graph, Pairs

_SCALE = 20.0
_WORD_SHARE = 0.5
_RANK = 64
_FORM_SCALE = 4.0  # lets a few flags learn as fast as a whole vector


class TextScorer(nn.Module):
    """logit = 20 cos(pair, label) + log mean exp(20 cos(restore(word), label)) / 2
               + relatedness(hidden) + (U hidden) . (V label + W form)

    The pair's vector is a weighted mean of the encoder's own word vectors, with no learned map, so
    that it stays comparable with labels that training never saw. The second term looks for the one
    word that fits the label, among those that the pair attends to. `restore` takes words back to
    the pretrained encoder's space, where the labels are; no label's loss reaches it. The last term
    mainly tells a label's direction from its reverse. A text is the label's vector and then the
    flags of its grammatical form.
    """

    def __init__(self, width: int, hidden_width: int, *, text_width: int, forms: int) -> None:
        super().__init__()
        self.widths = [2 * width, 2, 1, _RANK]
        self.pair = nn.Linear(hidden_width, sum(self.widths))
        self.label = nn.Sequential(nn.Dropout(0.3), nn.Linear(text_width, _RANK))
        self.form = nn.Linear(forms, _RANK)
        self.restore = nn.Linear(text_width, text_width)
        nn.init.eye_(self.restore.weight)
        nn.init.zeros_(self.restore.bias)

    def forward(self, graph: Graph, entities: Entities) -> Callable[[Pairs, Tensor], Tensor]:
        """Return the function from pairs and their hidden vectors to logits (pairs, texts)."""
        assert graph.texts is not None and graph.encoded is not None
        encoded = graph.encoded
        meanings, forms = graph.texts.tensor_split([encoded.shape[-1]], dim=1)
        labels = functional.normalize(meanings, dim=-1)
        directions = self.label(labels * labels.shape[-1] ** 0.5) + _FORM_SCALE * self.form(forms)
        terms = torch.cat([_SCALE * labels, directions / _RANK**0.5], dim=1)
        means = entities.mean(encoded)
        with torch.no_grad():
            fits = (_SCALE * functional.normalize(self.restore(encoded), dim=-1) @ labels.T).exp()
        keys = graph.words.transpose(1, 2)[:, None] * graph.words.shape[-1] ** -0.5

        def score(pairs: Pairs, hidden: Tensor) -> Tensor:
            query, gates, relatedness, direction = self.pair(hidden).split(self.widths, -1)
            scores = pairs.multiply(query.unflatten(-1, (2, -1)), keys).float()
            shares = scores.masked_fill(~graph.mask[pairs.window, None], -torch.inf).softmax(-1)
            context = pairs.multiply(shares[:, :1], encoded[:, None])[:, 0]
            best_word = pairs.multiply(shares[:, 1:], fits[:, None])[:, 0].float().log()
            gates = (gates - 1).sigmoid()
            vector = context + gates[:, :1] * means[pairs.head] + gates[:, 1:] * means[pairs.tail]
            pair = torch.cat([functional.normalize(vector, dim=-1), direction], dim=1)
            return (pair @ terms.T).float() + _WORD_SHARE * best_word + 4 * relatedness.float() - 11

        return score
