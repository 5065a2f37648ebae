"""Putting the ready-made weights into a relation model."""

import srsly
from thinc.api import Model

from ..nn.weights import read_weights
from .shipped import shim_bytes

_SPECIFIC = ("relations", "head.output", "head.features.type_embedding")


def same_settings(first: Model, second: Model) -> bool:
    def describe(model: Model) -> str:
        return repr([(n.name, [vars(s).get("settings") for s in n.shims]) for n in model.walk()])

    return describe(first) == describe(second)


def load_ready_made(model: Model) -> None:
    """Fill a model that has the default settings."""
    model.get_ref("tok2vec").shims[0].from_bytes(shim_bytes("tok2vec"))
    model.shims[0].from_bytes(shim_bytes("reegat_rel"))


def start_from_ready_made(model: Model) -> None:
    """Copy the weights that fit, but for those that belong to the ready-made labels and types."""
    source = read_weights(srsly.msgpack_loads(shim_bytes("reegat_rel"))["weights"])
    own = model.shims[0].module.state_dict()  # type: ignore[attr-defined]
    for name, tensor in source.items():
        if not name.startswith(_SPECIFIC) and name in own and own[name].shape == tensor.shape:
            own[name].copy_(tensor)
