"""Relation extraction for spaCy."""

from .data import read_docs
from .doc.relation import Relation, get_relations, register_attribute, set_relations
from .output import render, to_dataframe, to_networkx, write
from .pipeline.ready_made import load

__all__ = [
    "Relation",
    "get_relations",
    "load",
    "read_docs",
    "render",
    "set_relations",
    "to_dataframe",
    "to_networkx",
    "write",
]

register_attribute("relations")
