"""Weights as safetensors, optionally at a quarter of the size."""

import safetensors.torch
import torch
from torch import nn

SCALE = ":scale"
SAFE_LIMIT = 63
"""Without VNNI, x86 adds two products in 16 bits: 2 * 255 * 63 fits, and full int8 saturates."""

_SMALL = 2**14


def quantize_rows(matrix: torch.Tensor, limit: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Integers up to `limit`, and the scales (rows, 1) that bring them back."""
    scale = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / limit
    return (matrix / scale).round().to(torch.int8), scale


def growth(inputs: torch.Tensor, strength: float) -> torch.Tensor:
    """How much to shrink each feature of a layer's inputs (rows, width) and grow its weights, as in
    SmoothQuant, so that a few large features do not cost the others their precision.
    """
    size = inputs.square().mean(0).sqrt()
    return (size / size.median().clamp(min=1e-6)).clamp(min=1) ** strength


def dump_weights(module: nn.Module, *, compact: bool = False) -> bytes:
    """With `compact`, large matrices are stored as int8 with one scale per row."""
    tensors = {}
    for name, tensor in module.state_dict().items():
        tensor = tensor.detach().cpu().contiguous()
        is_large = tensor.ndim == 2 and tensor.numel() >= _SMALL and not name.endswith(SCALE)
        if compact and is_large and tensor.is_floating_point():
            tensor, tensors[name + SCALE] = quantize_rows(tensor, 127)
        tensors[name] = tensor
    return safetensors.torch.save(tensors)


def read_weights(data: bytes) -> dict[str, torch.Tensor]:
    return expand(safetensors.torch.load(data))


def expand(tensors: dict[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Turn int8 matrices and their scales into float32 ones, in place."""
    for name in [name for name in tensors if name.endswith(SCALE)]:
        target = name.removesuffix(SCALE)
        tensors[target] = tensors[target] * tensors.pop(name)
    return tensors
