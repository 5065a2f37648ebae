"""The torch layers against the papers' equations, worked out in loops on small arrays."""

from itertools import permutations

import numpy as np
import pytest
import torch

from spacy_reegat.nn.batch import Entities, Graph, Pairs
from spacy_reegat.nn.gated_graph import GatedGraph
from spacy_reegat.nn.heads import LinearEntityHead, NodeHead
from spacy_reegat.nn.heterogeneous_graph import HeterogeneousGraph
from spacy_reegat.nn.pair_features import PairFeatures

WIDTH, LABELS, LENGTHS = 4, 3, (5, 3)


@pytest.fixture
def inputs():
    torch.manual_seed(0)
    mask = torch.arange(5) < torch.tensor(LENGTHS)[:, None]
    return torch.randn(2, 5, WIDTH), torch.randn(1, LABELS, WIDTH), mask


def array(tensor):
    return tensor.detach().numpy()


def dense(layer, x):
    return array(layer.weight) @ x + (0 if layer.bias is None else array(layer.bias))


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def reegat_update(step, nodes, neighbours, heads):
    size, updated = WIDTH // heads, []
    for node in nodes:
        query = dense(step.query, node)
        keys, values = np.hsplit(np.array([dense(step.key_value, n) for n in neighbours]), 2)
        parts = [slice(h * size, (h + 1) * size) for h in range(heads)]
        mixed = [softmax(keys[:, p] @ query[p] / size**0.5) @ values[:, p] for p in parts]
        attended = dense(step.output, np.concatenate(mixed)) + node  # 1, 2
        weight = 1 / (1 + np.exp(-dense(step.gate, np.concatenate([attended, node]))))  # 3
        updated.append(weight * attended + (1 - weight) * node)  # 4
    return np.array(updated)


@pytest.mark.parametrize("heads", [1, 2])
def test_reegat_equations_1_to_4(inputs, heads):
    graph = GatedGraph(WIDTH, heads=heads, layers=2, near_identity=False)
    got_words, got_relations = graph(*inputs)
    for window, length in enumerate(LENGTHS):
        words, relations = array(inputs[0][window, :length]), array(inputs[1][0])
        words = reegat_update(graph.steps[0], words, relations, heads)
        relations = reegat_update(graph.steps[1], relations, words, heads)
        words = reegat_update(graph.steps[2], words, relations, heads)
        np.testing.assert_allclose(array(got_words[window, :length]), words, atol=1e-5)
        np.testing.assert_allclose(array(got_relations[window]), relations, atol=1e-5)


def hagcn_update(step, nodes, neighbours):
    values, updated = np.array([dense(step.transform, n) for n in neighbours]), []
    for node in nodes:
        scores = np.zeros(len(values))
        if step.attention is not None:
            joined = [np.concatenate([dense(step.transform, node), value]) for value in values]
            scores = np.array(joined) @ array(step.attention).ravel()
        weights = softmax(np.where(scores > 0, scores, 0.2 * scores))  # 4
        updated.append(np.maximum(weights @ values, 0) + node)  # 5, 9, 11
    return np.array(updated)


@pytest.mark.parametrize(
    ("attention", "heterogeneous", "update"),
    [(True, True, True), (True, True, False), (False, True, False), (False, False, False)],
)
def test_hagcn_equations_3_to_11(inputs, attention, heterogeneous, update):
    graph = HeterogeneousGraph(
        WIDTH,
        layers=3,
        attention=attention,
        relation_neighbours=heterogeneous,
        update_relations=update,
        near_identity=False,
    )
    got_words, got_relations = graph(*inputs)
    for window, length in enumerate(LENGTHS):
        words, relations = array(inputs[0][window, :length]), array(inputs[1][0])
        for layer, step in enumerate(graph.word_steps):
            words = hagcn_update(step, words, relations if heterogeneous else words)  # 8
            if update:
                relations = hagcn_update(graph.relation_steps[layer], relations, words)  # 10
        np.testing.assert_allclose(array(got_words[window, :length]), words, atol=1e-5)
        got = got_relations.expand(2, -1, -1)[window]
        np.testing.assert_allclose(array(got), relations, atol=1e-5)


@pytest.fixture
def head_inputs(inputs):
    """Window 1 has the entities [0, 1) and [1, 3), paired in both directions."""
    words, _, mask = inputs
    graph = Graph(torch.randn(2, WIDTH), words, mask, torch.randn(2, LABELS, WIDTH))
    entities = Entities(*torch.tensor([[1, 1], [0, 1], [1, 3], [0, 0], [0, 0]]))
    return graph, entities, Pairs(*torch.tensor([[1, 1], [0, 1], [1, 0]]))


def test_reegat_algorithm_1_and_the_entity_embedding(head_inputs):
    head = LinearEntityHead(WIDTH, labels=LABELS, entities=True).eval()
    words = array(head_inputs[0].words[1])
    pooled = np.tanh(dense(head.pooling[1], array(head_inputs[0].first[1])))
    joined = np.concatenate([pooled, words[0], words[1:3].mean(0)])
    weight = np.hstack([array(head.sentence.weight), *np.vsplit(array(head.entity.weight), 2)])
    classes = weight @ joined + array(head.sentence.bias)
    np.testing.assert_allclose(array(head(*head_inputs)).ravel(), classes, atol=1e-5)


def test_hagcn_equation_12(head_inputs):
    head = NodeHead(WIDTH, labels=LABELS, types=0, hidden_width=6, pair_aware=False).eval()
    words = array(head_inputs[0].words[1])
    vectors = [words[0], (words[1] + words[2]) / 2]
    weight = np.hstack([array(head.relation.weight), *np.vsplit(array(head.entity.weight), 2)])
    got = array(head(*head_inputs))
    for pair, (first, second) in enumerate([vectors, vectors[::-1]]):
        for label, node in enumerate(array(head_inputs[0].relations[1])):
            hidden = weight @ np.concatenate([node, first, second]) + array(head.relation.bias)
            expected = dense(head.output, np.maximum(hidden, 0))
            np.testing.assert_allclose(got[pair, label], expected, atol=1e-5)


def bucket(distance):
    edges = (-64, -32, -16, -10, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 10, 16, 32, 64)
    return sum(edge < distance for edge in edges)


def pair_vector(layer, words, entities, head, tail):
    """`entities` are (start, end, type, sentence). The width is 8, in 4 heads of 2."""
    own, products, scores = 0, 1, np.zeros((len(words), 4))
    keys, values = (
        np.array([dense(layer.key_value, w) for w in words]).reshape(-1, 2, 4, 2).swapaxes(0, 1)
    )
    for role, (start, end, kind, _) in enumerate([entities[head], entities[tail]]):
        joined = np.concatenate([words[start:end].mean(0), words[start], words[end - 1]])
        vector = dense(layer.entity, joined) + array(layer.type_embedding.weight)[kind]
        vector = (vector - vector.mean()) / np.sqrt(vector.var() + 1e-5)
        term, factor, query = dense(layer.roles, vector).reshape(3, 2, 8)[:, role]
        own, products = own + term, products * factor
        for i in range(len(words)):
            offset = i - start if i < start else max(i - end + 1, 0)
            scores[i] += (keys[i] * query.reshape(4, 2)).sum(1) / 2**0.5
            scores[i] += 8 * array(layer.position_bias)[role, bucket(offset)]
    first, second = sorted([entities[head], entities[tail]])
    for i in range(len(words)):
        zone = 2 if i >= second[0] else 1 if i >= first[1] else 0
        scores[i] += 8 * array(layer.zone_bias)[zone]
    context = [softmax(scores[:, h]) @ values[:, h] for h in range(4)]
    steps = max(second[0] - first[1] + 1, 0) * np.sign(tail - head)
    gaps = steps, tail - head, entities[tail][3] - entities[head][3]
    distances = array(layer.distance.weight).reshape(3, 20, 8)
    mixed = dense(layer.mix, np.concatenate([products, *context]))
    return own + mixed + sum(distances[i, bucket(gap)] for i, gap in enumerate(gaps))


def test_pair_features():
    """On overlapping, adjacent and distant entities, in a window with padding."""
    torch.manual_seed(0)
    layer, words = PairFeatures(WIDTH, 8, types=2).eval(), torch.randn(2, 14, WIDTH)
    for bias in (layer.position_bias, layer.zone_bias):
        torch.nn.init.normal_(bias, std=0.1)
    spans = [(1, 3, 1, 0), (2, 4, 0, 0), (4, 5, 2, 0), (9, 11, 1, 1)]
    pairs = list(permutations(range(4), 2))
    mask = torch.arange(14) < torch.tensor([[14], [12]])
    entities = Entities(*torch.tensor([(1, *span) for span in spans]).T.contiguous())
    features = layer(Graph(words[:, 0], words, mask, torch.zeros(0)), entities)
    got = features(Pairs(*torch.tensor([(1, *pair) for pair in pairs]).T.contiguous()))
    expected = [pair_vector(layer, array(words[1, :12]), spans, *pair) for pair in pairs]
    np.testing.assert_allclose(array(got), expected, atol=1e-5)
