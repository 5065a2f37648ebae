"""The factories, which every `Language()` imports.

They stand outside the package so that merely installing spacy-reegat neither slows spaCy nor takes
`doc._.relations` from another library. The package is imported when a pipe is made.
"""

import warnings
from collections.abc import Callable
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.pipeline import TrainablePipe
from thinc.api import Model

# The settings that the ready-made weights fit.
DEFAULT_MODEL = {
    "@architectures": "spacy-reegat.RelationModel.v1",
    "tok2vec": {"@architectures": "spacy-reegat.Encoder.v1"},
    "graph": {"@misc": "spacy-reegat.GatedGraph.v1", "layers": 1},
    "head": {"@misc": "spacy-reegat.EntityHead.v1"},
}


@Language.factory(
    "reegat_rel",
    assigns=["doc._.relations"],
    default_config={
        "model": DEFAULT_MODEL,
        "threshold": 0.5,
        "spans_key": None,
        "attribute": "relations",
        "schema": None,
        "references": None,
        "candidates": {"@misc": "spacy-reegat.NearbyPairs.v1"},
        "max_sentence_gap": None,
        "max_distance": None,
        "multi_label": None,
        "mutual": None,
        "binary_loss": False,
        "scorer": {"@scorers": "spacy-reegat.Scorer.v1"},
    },
    default_score_weights={
        "rel_micro_f": 1.0,
        "rel_micro_p": 0.0,
        "rel_micro_r": 0.0,
        "rel_macro_f": None,
        "rel_per_type": None,
    },
)
def make_relation_extractor(
    nlp: Language,
    name: str,
    model: Model,
    threshold: float,
    spans_key: str | None,
    attribute: str,
    schema: dict[str, Any] | list[str] | None,
    references: str | None,
    candidates: Callable[..., Any],
    max_sentence_gap: int | None,
    max_distance: int | None,
    multi_label: bool | None,
    mutual: bool | None,
    binary_loss: bool,
    scorer: Callable[..., Any] | None,
) -> TrainablePipe:
    from spacy_reegat.doc.relation import register_attribute
    from spacy_reegat.layers.ready_weights import same_settings
    from spacy_reegat.pipeline.pipe import RelationExtractor

    default = registry.resolve({"model": DEFAULT_MODEL})["model"]
    if not register_attribute(attribute):
        warnings.warn(
            f"Another library holds doc._.{attribute}, and keeps it. Read this pipe's relations "
            "with spacy_reegat.get_relations(doc), or set its 'attribute' to another name.",
            stacklevel=2,
        )
    return RelationExtractor(
        nlp,
        model,
        name,
        threshold=threshold,
        spans_key=spans_key,
        attribute=attribute,
        schema=schema,
        references=references,  # type: ignore[arg-type]
        candidates=candidates,
        overrides={
            "max_sentence_gap": max_sentence_gap,
            "max_distance": max_distance,
            "multi_label": multi_label,
            "mutual": mutual,
        },
        binary_loss=binary_loss,
        scorer=scorer,
        expects_entities=not _has_foreign_component(nlp),
        ready_made=nlp.lang == "en" and same_settings(model, default),
    )


@Language.factory(
    "reegat_ner",
    assigns=["doc.ents", "token.ent_iob", "token.ent_type"],
    default_config={
        "model": {
            "@architectures": "spacy-reegat.SpanModel.v1",
            "tok2vec": {"@architectures": "spacy-reegat.Encoder.v1"},
        },
        "threshold": 0.5,
    },
    default_score_weights={"ents_f": 1.0, "ents_p": 0.0, "ents_r": 0.0, "ents_per_type": None},
)
def make_entity_finder(nlp: Language, name: str, model: Model, threshold: float) -> TrainablePipe:
    from spacy_reegat.pipeline.entities import EntityFinder

    return EntityFinder(nlp, model, name, threshold=threshold)


@Language.factory("reegat_sents", assigns=["token.is_sent_start", "doc.sents"])
def make_sentence_splitter(nlp: Language, name: str) -> Callable[..., Any]:
    from spacy_reegat.pipeline.sentences import set_sentences

    return set_sentences


def _has_foreign_component(nlp: Language) -> bool:
    """spaCy's components mark a doc that has no entities; a user's own may leave it untouched."""
    packages = {getattr(pipe, "__module__", "").partition(".")[0] for _, pipe in nlp.components}
    return not packages <= {"spacy", "spacy_transformers", "spacy_reegat"}
