"""The English pipeline that ships inside the package."""

from collections.abc import Mapping
from typing import Any

import spacy
import srsly
from spacy.language import Language

from ..layers.shipped import PATH
from ..pairs.schema import SchemaSetting


def load(
    *, schema: SchemaSetting | None = None, config: Mapping[str, Any] | None = None
) -> Language:
    """The ready-made English pipeline: entities, references and relations on one encoder pass.

    `schema` names the labels to give. `config` overrides settings, as in `spacy.load`.
    """
    nlp = spacy.load(PATH, config=dict(config or {}))
    if schema is not None:
        nlp.get_pipe("reegat_rel").schema = schema  # type: ignore[attr-defined]
    return nlp


def pipe_cfg() -> dict[str, Any]:
    """The labels and the reach."""
    return srsly.read_json(PATH / "reegat_rel" / "cfg")
