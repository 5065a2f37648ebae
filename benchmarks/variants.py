"""`reegat`, with the variants that the graph study tries and the package leaves out."""

from dataclasses import replace
from functools import partial

import torch
from spacy import registry
from thinc.api import Model
from torch import Tensor, nn
from torch.nn import functional

from spacy_reegat.cli import main
from spacy_reegat.layers import encoder, parts
from spacy_reegat.layers.encoder_shim import EncoderShim
from spacy_reegat.nn.batch import Entities, Graph, Pairs
from spacy_reegat.nn.heterogeneous_graph import HeterogeneousGraph
from spacy_reegat.nn.network import PartBuilder

_SCORE_WIDTH = 64


class MarkedGraph(nn.Module):
    """An undamped graph whose words say which entity of the window they are in: the first, the
    second or a later one. Where a text has one pair, the graph so sees the pair.

    It stands in the head's place, as only a head is given the entities.
    """

    def __init__(self, width: int, *, labels: int, types: int, graph: PartBuilder) -> None:
        super().__init__()
        self.marks = nn.Embedding(3, width)
        self.graph = graph(width)
        self.head = parts.entity_head()(width, labels=labels, types=types)
        nn.init.normal_(self.marks.weight, std=0.5)

    def forward(self, graph: Graph, entities: Entities, pairs: Pairs) -> Tensor:
        steps = torch.arange(graph.words.shape[1])
        inside = (steps >= entities.start[:, None]) & (steps < entities.end[:, None])
        rank = torch.arange(len(inside)) - torch.searchsorted(entities.window, entities.window)
        marks = inside[:, :, None] * self.marks(rank.clamp(max=2))[:, None]
        words = graph.words.float().index_add(0, entities.window, marks)
        nodes = torch.cat([graph.first[:, None], words], dim=1)
        mask = functional.pad(graph.mask, (1, 0), value=True)
        nodes, relations = self.graph(nodes, graph.relations, mask)
        graph = replace(graph, first=nodes[:, 0], words=nodes[:, 1:], relations=relations)
        return self.head(graph, entities, pairs)


class DynamicConvolution(nn.Module):
    """HAGCN's layer with GATv2's attention (Brody et al.), so that each node ranks its neighbours
    in its own way.

    weight_ij = softmax_j(a LeakyReLU(W_1 node_i + W_2 neighbour_j))
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.transform = nn.Linear(width, width)
        self.own, self.other = nn.Linear(width, _SCORE_WIDTH), nn.Linear(width, _SCORE_WIDTH)
        self.attention = nn.Parameter(torch.randn(_SCORE_WIDTH) * _SCORE_WIDTH**-0.5)

    def forward(self, nodes: Tensor, neighbours: Tensor, mask: Tensor | None = None) -> Tensor:
        joint = self.own(nodes)[:, :, None] + self.other(neighbours)[:, None]
        scores = (functional.leaky_relu(joint, 0.2) * self.attention).sum(-1)
        if mask is not None:
            scores = scores.masked_fill(~mask[:, None], -torch.inf)
        return nodes + functional.relu(functional.softmax(scores, -1) @ self.transform(neighbours))


def dynamic_graph(width: int) -> HeterogeneousGraph:
    graph = parts.heterogeneous_graph(near_identity=False)(width)
    for steps in (graph.word_steps, graph.relation_steps):
        for index in range(len(steps)):
            steps[index] = DynamicConvolution(width)
    return graph


GRAPHS = {
    "reegat": parts.gated_graph(near_identity=False),
    "hagcn": parts.heterogeneous_graph(near_identity=False),
    "gatv2": dynamic_graph,
}


@registry.misc("variants.Marked")
def marked_graph(name: str) -> PartBuilder:
    return partial(MarkedGraph, graph=GRAPHS[name])


class VariantShim(EncoderShim):
    def download(self) -> None:
        super().download()
        if not self.settings["masking"]:
            self.piecer.mask = None
        if self.settings["embeddings"]:
            self.module.requires_grad_(True)


@registry.architectures("variants.Encoder")
def variant_encoder(
    name: str, width: int | None = None, masking: bool = True, embeddings: bool = False
) -> Model:
    """Without `masking` no piece is hidden in training. With `embeddings` those are trained too."""
    model = encoder.build_encoder(name, width)
    settings = {**encoder.get_shim(model).settings, "masking": masking, "embeddings": embeddings}
    model.shims[0] = VariantShim(settings)
    return model


if __name__ == "__main__":
    main()
