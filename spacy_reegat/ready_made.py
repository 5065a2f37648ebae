"""The English pipeline that ships inside the package."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.language import Language

PATH = Path(__file__).parent / "en_reegat"
NAME = "ready-made"
"""As an encoder's name, stands for this pipeline's encoder."""


def load(*, config: Mapping[str, Any] | None = None) -> Language:
    """The ready-made English pipeline: NER and relations on one encoder pass. It needs no network.

    `config` overrides settings, as in `spacy.load`.
    """
    return spacy.load(PATH, config=dict(config or {}))


def pipe_cfg() -> dict[str, Any]:
    """The labels and the reach."""
    return srsly.read_json(PATH / "reegat_rel" / "cfg")


def shim_bytes(component: str) -> bytes:
    """The saved torch module of "tok2vec" or "reegat_rel", which is in the model's first node."""
    return srsly.msgpack_loads((PATH / component / "model").read_bytes())["shims"][0][0]
