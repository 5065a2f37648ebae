"""Relation extraction for spaCy."""

from .data import read_docs
from .output import render, to_networkx, write
from .ready_made import load
from .relation import Relation, get_relations, register_attribute, set_relations

__all__ = [
    "Relation",
    "get_relations",
    "load",
    "read_docs",
    "render",
    "set_relations",
    "to_networkx",
    "write",
]

register_attribute("relations")
