"""BERT's layers computing with weights as they are stored, in int8, and the way back to float32.

Their state dicts are the stored tensors, so saving them again changes nothing.
"""

from collections.abc import Collection
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .bert import Projections
from .int8_product import Int8Product
from .weights import SCALE, expand


class _Narrow(nn.Module):
    """Stands for the float32 layer `wide`, which keeps its settings and has no weights."""

    def __init__(self, wide: Any) -> None:
        super().__init__()
        vars(self)["wide"] = wide  # no submodule
        for name, parameter in wide.named_parameters():
            self.register_buffer(name, parameter.detach())
        self.register_buffer("weight" + SCALE, torch.empty(len(wide.weight), 1))


class _Embedding(_Narrow):
    def forward(self, ids: Tensor) -> Tensor:
        weight, scale = self._buffers.values()
        return functional.embedding(ids, weight) * functional.embedding(ids, scale)  # type: ignore[arg-type]


class _Multiplying(nn.Module):
    """Its own weights, or its children's at once. Its first input is that of `calibrate`."""

    follows_gelu = False
    _product: Int8Product | None = None

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_product": None}

    def forward(self, rows: Tensor) -> Any:
        if self._product is None:
            layers = [*self.children()] or [self]
            weight, scale, bias = (
                torch.cat([layer.get_buffer(name) for layer in layers])
                for name in ("weight", "weight" + SCALE, "bias")
            )
            self._product = Int8Product(weight, scale, bias, None if self.follows_gelu else rows)
        return self._product(rows)


class _Linear(_Narrow, _Multiplying):
    pass


class _Projections(_Multiplying, Projections):
    def forward(self, rows: Tensor) -> tuple[Tensor, ...]:
        return super().forward(rows).chunk(3, 1)


def narrow(module: nn.Module, stored: Collection[str]) -> None:
    """Swap the layers whose weights the `stored` names show to be int8, before loading those."""
    for name, layer in list(module.named_modules()):
        if f"{name}.query.weight{SCALE}" in stored:
            layer.__class__ = _Projections
        elif f"{name}.weight{SCALE}" in stored and isinstance(layer, nn.Embedding):
            module.set_submodule(name, _Embedding(layer))
        elif f"{name}.weight{SCALE}" in stored:
            module.set_submodule(name, linear := _Linear(layer))
            linear.follows_gelu = name.endswith(".output.dense") and ".attention." not in name


def is_narrow(module: nn.Module) -> bool:
    return any(isinstance(layer, _Narrow) for layer in module.modules())


def calibrate(transformer: nn.Module, sample: Tensor) -> None:
    """Call it after loading or unpickling, with full windows (windows, length, 2) of any text."""
    with torch.no_grad():
        transformer(sample, torch.ones(sample.shape[:2], dtype=torch.bool))


def widen(module: nn.Module) -> None:
    """Undo `narrow`, keeping the weights."""
    for name, layer in list(module.named_modules()):
        if isinstance(layer, _Narrow):
            wide = vars(layer)["wide"]
            wide.load_state_dict(expand(layer.state_dict()), assign=True)
            module.set_submodule(name, wide)
        elif isinstance(layer, _Projections):
            vars(layer).pop("_product", None)
            layer.__class__ = Projections  # type: ignore[assignment]
