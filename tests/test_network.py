import numpy as np
import pytest
import torch

from spacy_reegat.layers import parts
from spacy_reegat.layers.collation import collate
from spacy_reegat.nn.batch import Pairs
from spacy_reegat.nn.kernels import PackedDropout, use_quick_kernels
from spacy_reegat.nn.network import RelationNetwork
from spacy_reegat.nn.transformer import Transformer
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


@pytest.mark.parametrize("fixture", ["encoder", "byte_encoder"])
def test_packed_transformer_agrees_with_the_padded_one(fixture, request):
    from transformers import AutoModel

    path = request.getfixturevalue(fixture)
    packed = Transformer.from_pretrained(str(path)).train()
    for module in packed.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0
    stock = AutoModel.from_pretrained(path).eval()
    torch.manual_seed(0)
    ids, mask = torch.randint(5, 50, (3, 9)), torch.arange(9) < torch.tensor([[9], [5], [7]])
    got = packed(torch.stack([ids, ids % 2], dim=-1), mask)
    expected = stock(ids, attention_mask=mask).last_hidden_state[mask]
    torch.testing.assert_close(got, expected)
    with torch.inference_mode():
        torch.testing.assert_close(packed(torch.stack([ids, ids % 2], dim=-1), mask), expected)
    gradient = torch.randn_like(got)
    torch.autograd.backward([got, expected], [gradient, gradient])
    for name, parameter in packed.model.encoder.named_parameters():
        torch.testing.assert_close(parameter.grad, stock.encoder.get_parameter(name).grad)


def test_quick_linear_agrees_with_the_stock_one(monkeypatch):
    monkeypatch.setattr("spacy_reegat.nn.kernels._MIN_PRODUCTS", 1)
    torch.manual_seed(0)
    layer, rows = torch.nn.Linear(24, 16), torch.randn(3, 7, 24, requires_grad=True)
    tensors = [rows, layer.weight, layer.bias]
    expected = layer(rows)
    gradients = torch.autograd.grad(expected.square().sum(), tensors)
    use_quick_kernels(layer)
    with torch.inference_mode():
        torch.testing.assert_close(layer(rows), expected)
    if not torch.cpu._is_avx512_bf16_supported():
        return
    with torch.autocast("cpu", torch.bfloat16):
        reduced = layer(rows).float()
    got = torch.autograd.grad(reduced.square().sum(), tensors)
    torch.testing.assert_close((reduced, *got), (expected, *gradients), atol=0.2, rtol=0.02)


def test_packed_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = PackedDropout(0.3)(torch.ones(200_001))
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.005)
    assert dropped.mean() == pytest.approx(1, abs=0.01)


def test_compact_weights_are_a_quarter_of_the_size_and_close():
    layer = torch.nn.Linear(256, 256)
    compact = dump_weights(layer, compact=True)
    assert len(compact) < 0.27 * len(dump_weights(layer))
    torch.testing.assert_close(read_weights(compact), dict(layer.state_dict()), atol=3e-4, rtol=0)
