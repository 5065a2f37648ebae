"""The English pipeline that ships inside the package."""

from collections.abc import Mapping
from typing import Any

import spacy
import srsly
from spacy.language import Language

from ..layers.shipped import PATH


def load(*, config: Mapping[str, Any] | None = None) -> Language:
    """The ready-made English pipeline: NER and relations on one encoder pass. It needs no network.

    `config` overrides settings, as in `spacy.load`.
    """
    return spacy.load(PATH, config=dict(config or {}))


def pipe_cfg() -> dict[str, Any]:
    """The labels and the reach."""
    return srsly.read_json(PATH / "reegat_rel" / "cfg")
