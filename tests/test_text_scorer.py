"""The scorer of labels that are given as text, against its formula."""

import torch
from torch.nn import functional

from spacy_reegat.nn.batch import Entities, Graph, Pairs
from spacy_reegat.nn.text_scorer import TextScorer


def test_with_even_attention_it_is_the_formula_and_ignores_padding():
    torch.manual_seed(0)
    scorer = TextScorer(4, 3, text_width=6, forms=2).eval()
    for parameter in scorer.pair.parameters():
        torch.nn.init.zeros_(parameter)
    torch.nn.init.normal_(scorer.restore.weight)
    encoded, texts = torch.randn(1, 5, 6), torch.randn(7, 8)
    mask = torch.tensor([[True, True, True, False, False]])
    graph = Graph(None, torch.randn(1, 5, 4), mask, None, texts, encoded)
    entities = Entities(*torch.tensor([[0, 0], [0, 2], [1, 3], [0, 0], [0, 0]]))
    logits = scorer(graph, entities)(Pairs(*torch.tensor([[0], [0], [1]])), torch.randn(1, 3))

    words, labels = encoded[0, :3], texts[:, :6]
    pair = words.mean(0) + torch.tensor(-1.0).sigmoid() * (words[0] + words[2])
    fits = functional.cosine_similarity(scorer.restore(words)[:, None], labels, dim=-1)
    wanted = 20 * functional.cosine_similarity(pair, labels) + (20 * fits).exp().mean(0).log() / 2
    torch.testing.assert_close(logits[0], wanted - 11, atol=1e-4, rtol=0)
    logits.sum().backward()
    assert scorer.restore.weight.grad is None
