"""Putting the ready-made weights into a relation model."""

import srsly
from thinc.api import Model

from ..nn.inheritance import TYPE_ROWS, inherit, label_rows
from ..nn.weights import read_weights
from .shipped import saved_shims

_FREE = {"batch_pieces", "max_pieces", "learn_rate_scale", "mixed_precision", "int8"}


def same_settings(first: Model, second: Model) -> bool:
    """Whether the same weights serve both. Some settings only say how a model is run."""

    def describe(model: Model) -> str:
        settings = (vars(s).get("settings", {}) for node in model.walk() for s in node.shims)
        fixed = [{key: item[key] for key in item if key not in _FREE} for item in settings]
        return repr(([node.name for node in model.walk()], fixed))

    return describe(first) == describe(second)


def load_ready_made(model: Model) -> None:
    """Fill a model that has the default settings."""
    for node, component in ((model.get_ref("tok2vec"), "tok2vec"), (model, "reegat_rel")):
        for shim, data in zip(node.shims, saved_shims(component)):
            shim.from_bytes(data)


def start_from_ready_made(model: Model) -> None:
    """Copy the weights that fit, but for those that belong to the ready-made labels and types."""
    source = read_weights(srsly.msgpack_loads(saved_shims("reegat_rel")[0])["weights"])
    network = model.shims[0].module  # type: ignore[attr-defined]
    inherit(network, source, dict.fromkeys([*label_rows(network), TYPE_ROWS]))
