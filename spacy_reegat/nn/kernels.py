"""CPU versions of some stock torch layers. Parameters and state dicts are unchanged."""

import platform
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn

_ROW_STEP = 32
_MIN_PRODUCTS = 2**21


class OneDnnLinear(nn.Linear):
    """Multiplies with oneDNN: torch's float32 default, MKL, uses no AVX-512 on AMD CPUs.

    oneDNN compiles and keeps a kernel for each shape, which costs time and half a megabyte. So
    small products stay with torch, and row counts are rounded up.
    """

    def forward(self, input: Tensor) -> Tensor:
        if input.is_cpu and torch.is_autocast_enabled("cpu"):
            rows = input.flatten(0, -2)
            # Sliced here: torch forbids changing in place a view that a custom function returns.
            padded = _Bfloat16Linear.apply(rows, self.weight, self.bias)
            return padded[: len(rows)].unflatten(0, input.shape[:-1])
        is_large = input.numel() * self.out_features >= _MIN_PRODUCTS
        if input.is_cpu and is_large and torch.is_inference_mode_enabled():
            rows = input.flatten(0, -2)
            count, extra = len(rows), spare_rows(len(rows))
            padded = nn.functional.pad(rows, (0, 0, 0, extra)) if extra else rows
            return _multiply(padded, self.weight, self.bias)[:count].unflatten(0, input.shape[:-1])
        return super().forward(input)


def gelu(input: Tensor) -> Tensor:
    """torch gives GELU to oneDNN too. Kernels for ever new sizes would split up the heap, so that
    a stream of docs takes more and more memory.
    """
    if not (input.is_cpu and torch.is_inference_mode_enabled()):
        return nn.functional.gelu(input)
    count = input.numel()
    padded = nn.functional.pad(input.flatten(), (0, spare_rows(count)))
    return nn.functional.gelu(padded)[:count].view_as(input)


def spare_rows(count: int) -> int:
    """The rows to add at inference, so that there are at most eight sizes to each doubling."""
    return -count % 2 ** max(count.bit_length() - 4, 2)


class _Bfloat16Linear(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        padded, weight = _pad(rows), weight.bfloat16()
        context.save_for_backward(padded, weight)
        context.has_bias, context.count = bias is not None, len(rows)
        return _multiply(padded, weight, None if bias is None else bias.bfloat16())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor | None]:  # type: ignore[override]
        rows, weight = context.saved_tensors
        d_bias = gradient.sum(0) if context.has_bias else None
        return (gradient @ weight)[: context.count], gradient.T @ rows, d_bias


def _multiply(rows: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    return torch.ops.mkldnn._linear_pointwise(rows, weight, bias, "none", [], "")


@cache
def _has_onednn() -> bool:
    """The operator is private to torch, so a later one may drop or change it."""
    if platform.machine() not in ("x86_64", "AMD64"):
        return False
    ones = torch.ones(1, 2, dtype=torch.float32, device="cpu")
    try:
        return _multiply(ones, ones, None).item() == 2
    except (AttributeError, RuntimeError, TypeError):
        return False


@cache
def has_quick_bfloat16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    if device.type != "cpu":
        return False
    if hasattr(torch.cpu, "get_capabilities"):
        return bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    return getattr(torch.cpu, "_is_avx512_bf16_supported", bool)()  # older torch has only this


def _pad(rows: Tensor) -> Tensor:
    count, width = rows.shape
    padded = rows.new_empty(count + -count % _ROW_STEP, width, dtype=torch.bfloat16)
    padded[:count] = rows
    padded[count:] = 0
    return padded


class PackedDropout(nn.Dropout):
    """Draws four 16-bit random numbers at once. Stock dropout takes a tenth of a training step."""

    def forward(self, input: Tensor) -> Tensor:
        if not (self.training and input.is_cpu and 0 < self.p < 1):
            return super().forward(input)
        bits = torch.empty(input.numel() // 4 + 1, dtype=torch.int64).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: input.numel()].view(input.shape)
        keep = draws >= int(self.p * 2**16) - 2**15
        return input * keep.to(input.dtype).mul_(1 / (1 - self.p))


def use_quick_kernels(module: nn.Module) -> None:
    """Swap the layers of a module in place."""
    for layer in module.modules():
        if type(layer) is nn.Linear and _has_onednn():
            layer.__class__ = OneDnnLinear
        elif type(layer) is nn.Dropout:
            layer.__class__ = PackedDropout
