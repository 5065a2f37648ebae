"""Multiplying float32 rows by int8 weights, with oneDNN."""

import platform
from functools import cache

import torch
from torch import Tensor

from .weights import SAFE_LIMIT, growth, quantize_rows

_ROUNDER = 1.5 * 2**23
"""Adding this to a float32 leaves the nearest integer in its lowest bits."""

_LEAST_GELU = -0.17


class Int8Product:
    """`rows @ (weight * scale).T + bias`. It cannot be pickled.

    Each row gets its own step and the sums are exact, so a row's result does not depend on the
    other rows, down to the last bit.
    """

    def __init__(self, weight: Tensor, scale: Tensor, bias: Tensor, sample: Tensor | None) -> None:
        """`sample` (rows, width) shows the features that are always large. With none, the rows
        come from GELU, and nearly all the steps go to positive values.
        """
        zero = 16 if sample is None else 128
        self.steps, self.bias = 255 - zero, bias
        self.least = -_LEAST_GELU * self.steps / zero if sample is None else 1e-12
        self.shrink: Tensor | None = None
        if sample is not None:
            weight, mean = weight.float(), sample.mean(0)
            # Powers of two, which leave most rows of weights exact.
            self.shrink = growth(sample - mean, 0.5).log2().round().neg().exp2()
            self.shift = -mean * self.shrink
            self.bias = bias + (weight * mean).sum(1) * scale[:, 0]
            weight /= self.shrink
        if sample is not None or weight_limit() < 127:
            weight, factor = quantize_rows(weight.float(), weight_limit())
            scale = scale * factor
        self.rounder = torch.full(weight.shape[1:], _ROUNDER + zero)
        self.kernel = _Kernel(weight, scale[:, 0] / self.steps, zero)

    def __call__(self, rows: Tensor) -> Tensor:
        if self.shrink is None:
            size = rows.amax(1, True)
        else:
            rows = torch.addcmul(self.shift, rows, self.shrink)
            size = rows.abs().amax(1, True)
        rounded = torch.addcdiv(self.rounder, rows, size.clamp_min_(self.least), value=self.steps)
        # By way of int8, as torch's conversion to uint8 is five times slower.
        output = self.kernel(rounded.view(torch.int32).to(torch.int8).view(torch.uint8))
        return torch.addcmul(self.bias, output, size, out=output)


class _Kernel:
    """`(rows - zero) @ weight.T * scale`, for uint8 rows."""

    def __init__(self, weight: Tensor, scale: Tensor, zero: int) -> None:
        packed = torch.ops.onednn.qlinear_prepack(weight, None)
        offset = weight.sum(1, dtype=torch.int32) * -zero * scale
        weights = packed, scale, torch.zeros(len(weight), dtype=torch.int64), offset
        self.arguments: tuple = 1.0, 0, *weights, 1.0, 0, torch.float32, "none", [], ""

    def __call__(self, rows: Tensor) -> Tensor:
        return torch.ops.onednn.qlinear_pointwise.default(rows, *self.arguments)


@cache
def weight_limit() -> int:
    """The largest weight that this CPU multiplies exactly, or 0 if it has no quick kernel.

    The operators are private to torch, so a later one may drop or change them.
    """
    is_x86 = platform.machine() in ("x86_64", "AMD64")
    if not is_x86 or not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return 0
    rows = torch.full((64, 64), 255, dtype=torch.uint8, device="cpu")
    try:
        for limit in (127, SAFE_LIMIT):
            weight = torch.full_like(rows, limit, dtype=torch.int8)
            if (_Kernel(weight, torch.ones(64), 0)(rows) == 64 * 255 * limit).all():
                return limit
    except (AttributeError, RuntimeError, TypeError):
        pass
    return 0
