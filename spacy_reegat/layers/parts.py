"""The graphs and heads that a config can name. Any graph combines with any head."""

from functools import partial

from spacy import registry
from torch import nn

from ..nn.gated_graph import GatedGraph
from ..nn.heads import LinearEntityHead, NodeHead, PairAwareEntityHead
from ..nn.heterogeneous_graph import HeterogeneousGraph
from ..nn.network import PartBuilder


@registry.misc("spacy-reegat.GatedGraph.v1")
def gated_graph(heads: int = 2, layers: int = 2, near_identity: bool = True) -> PartBuilder:
    return partial(GatedGraph, heads=heads, layers=layers, near_identity=near_identity)


@registry.misc("spacy-reegat.HeterogeneousGraph.v1")
def heterogeneous_graph(
    layers: int = 2,
    attention: bool = True,
    relation_neighbours: bool = True,
    update_relations: bool = True,
    near_identity: bool = True,
) -> PartBuilder:
    return partial(
        HeterogeneousGraph,
        layers=layers,
        attention=attention,
        relation_neighbours=relation_neighbours,
        update_relations=update_relations,
        near_identity=near_identity,
    )


@registry.misc("spacy-reegat.EntityHead.v1")
def entity_head(
    pair_aware: bool = True,
    entities: bool = True,
    hidden_width: int = 256,
    score_nodes: bool = True,
) -> PartBuilder:
    if not pair_aware:
        return partial(_linear_head, entities=entities)
    if not entities:
        raise ValueError("A head with entities = false also needs pair_aware = false.")
    return partial(PairAwareEntityHead, hidden_width=hidden_width, score_nodes=score_nodes)


@registry.misc("spacy-reegat.NodeHead.v1")
def node_head(pair_aware: bool = True, hidden_width: int = 256) -> PartBuilder:
    return partial(NodeHead, hidden_width=hidden_width, pair_aware=pair_aware)


def _linear_head(width: int, *, labels: int, types: int, entities: bool) -> nn.Module:
    return LinearEntityHead(width, labels=labels, entities=entities)
