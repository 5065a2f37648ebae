"""Weights as safetensors, optionally at a quarter of the size."""

import safetensors.torch
import torch
from torch import nn

_SCALE = ":scale"
_SMALL = 2**14


def quantize_rows(matrix: torch.Tensor, limit: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Integers up to `limit`, and the scales (rows, 1) that bring them back."""
    scale = matrix.abs().amax(1, keepdim=True).clamp(min=1e-12) / limit
    return (matrix / scale).round().to(torch.int8), scale


def dump_weights(module: nn.Module, *, compact: bool = False) -> bytes:
    """With `compact`, large matrices are stored as int8 with one scale per row."""
    tensors = {}
    for name, tensor in module.state_dict().items():
        tensor = tensor.detach().cpu().contiguous()
        if compact and tensor.ndim == 2 and tensor.numel() >= _SMALL:
            tensor, tensors[name + _SCALE] = quantize_rows(tensor, 127)
        tensors[name] = tensor
    return safetensors.torch.save(tensors)


def read_weights(data: bytes) -> dict[str, torch.Tensor]:
    tensors = safetensors.torch.load(data)
    for name in [name for name in tensors if name.endswith(_SCALE)]:
        target = name.removesuffix(_SCALE)
        tensors[target] = tensors[target] * tensors.pop(name)
    return tensors
