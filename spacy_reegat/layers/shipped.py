"""The files of the English pipeline that ships inside the package."""

from pathlib import Path

import srsly

PATH = Path(__file__).parents[1] / "en_reegat"
NAME = "ready-made"
"""As an encoder's name, stands for this pipeline's encoder."""


def saved_shims(component: str) -> list[bytes]:
    """The saved torch modules of a component, which are in its model's first node."""
    return srsly.msgpack_loads((PATH / component / "model").read_bytes())["shims"][0]
