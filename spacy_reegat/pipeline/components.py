"""Finding the components of a pipeline that matter to relations, frozen and disabled ones too."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, cast

from spacy.language import Language
from spacy.tokens import Doc

from ..doc.relation import ATTRIBUTE, get_relations, set_relations

if TYPE_CHECKING:
    from .pipe import RelationExtractor


def relation_pipes(nlp: Language) -> list["RelationExtractor"]:
    return [
        cast("RelationExtractor", pipe)
        for name, pipe in nlp.components
        if nlp.get_pipe_meta(name).factory == "reegat_rel"
    ]


def active_relation_pipes(nlp: Language) -> list["RelationExtractor"]:
    """Those that run when the pipeline is called. There must be one."""
    if pipes := [pipe for pipe in relation_pipes(nlp) if pipe.name in nlp.pipe_names]:
        return pipes
    raise ValueError(f"The pipeline has no 'reegat_rel' component, only: {nlp.pipe_names}.")


def gather_relations(doc: Doc, pipes: Sequence["RelationExtractor"]) -> Doc:
    """Put the relations of all these pipes under the default attribute, which writers read."""
    if (attributes := {pipe.attribute for pipe in pipes}) != {ATTRIBUTE}:
        set_relations(doc, [r for name in sorted(attributes) for r in get_relations(doc, name)])
    return doc


def entity_finders(nlp: Language) -> list[str]:
    """The names of the components that say they set `doc.ents` or span groups."""
    return [
        name
        for name in nlp.component_names
        if {"doc.ents", "doc.spans"} & set(nlp.get_pipe_meta(name).assigns)
    ]
