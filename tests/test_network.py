import numpy as np
import pytest
import torch

from spacy_reegat.layers import parts
from spacy_reegat.layers.collation import collate
from spacy_reegat.nn.batch import Pairs
from spacy_reegat.nn.network import RelationNetwork
from spacy_reegat.nn.weights import dump_weights, read_weights

LENGTHS = np.array([4, 9, 6])
ENTITIES = [np.array([[0, 1, 1, 0], [1, 3, 2, 0], [n - 1, n, 0, 1]]) for n in LENGTHS]
PAIRS = [np.array([[0, 1], [2, 0], [1, 2], [1, 1]])[:n] for n in (2, 4, 1)]
GRAPHS = [parts.gated_graph(), parts.heterogeneous_graph()]
HEADS = [parts.entity_head(hidden_width=8), parts.node_head(hidden_width=8)]


def build(graph, head):
    torch.manual_seed(0)
    network = RelationNetwork(input_width=6, width=8, labels=3, types=2, graph=graph, head=head)
    return network.eval(), torch.randn(LENGTHS.sum(), 6)


def run(network, lengths, entities, pairs, words):
    batches, order = collate(lengths, entities, pairs, lambda a: torch.tensor(a).contiguous())
    firsts = torch.stack([window.mean(0) for window in words.split(lengths.tolist())])
    return network(words, firsts, batches)[order]


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("head", HEADS)
def test_every_parameter_gets_a_gradient(graph, head):
    network, words = build(graph, head)
    run(network, LENGTHS, ENTITIES, PAIRS, words).square().sum().backward()
    assert [name for name, p in network.named_parameters() if not p.grad.any()] == []


@pytest.mark.parametrize("graph", GRAPHS)
@pytest.mark.parametrize("head", [*HEADS, parts.entity_head(pair_aware=False)])
def test_batched_equals_single_and_chunked(graph, head, monkeypatch):
    network, words = build(graph, head)
    together = run(network, LENGTHS, ENTITIES, PAIRS, words)
    alone = [
        run(network, LENGTHS[i : i + 1], ENTITIES[i : i + 1], PAIRS[i : i + 1], window)
        for i, window in enumerate(words.split(LENGTHS.tolist()))
    ]
    torch.testing.assert_close(together, torch.cat(alone))
    chunks = Pairs.chunks
    monkeypatch.setattr(Pairs, "chunks", lambda self, size=None: chunks(self, 3))
    torch.testing.assert_close(together, run(network, LENGTHS, ENTITIES, PAIRS, words))


def test_compact_weights_are_a_quarter_of_the_size_and_close():
    layer = torch.nn.Linear(256, 256)
    compact = dump_weights(layer, compact=True)
    assert len(compact) < 0.27 * len(dump_weights(layer))
    torch.testing.assert_close(read_weights(compact), dict(layer.state_dict()), atol=3e-4, rtol=0)
