"""Relation extraction for spaCy."""

from .relation import Relation, get_relations, register_attribute, set_relations

__all__ = ["Relation", "get_relations", "set_relations"]

register_attribute("relations")
