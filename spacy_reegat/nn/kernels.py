"""Quicker CPU versions of two stock torch layers. Parameters and state dicts are unchanged."""

import platform

import torch
from torch import Tensor, nn

_HAS_ONEDNN = torch.backends.mkldnn.is_available() and platform.machine() in ("x86_64", "AMD64")


class OneDnnLinear(nn.Linear):
    """Multiplies with oneDNN at inference: torch's default, MKL, uses no AVX-512 on AMD CPUs."""

    def forward(self, input: Tensor) -> Tensor:
        if torch.is_inference_mode_enabled() and input.is_cpu and input.numel():
            return torch.ops.mkldnn._linear_pointwise(input, self.weight, self.bias, "none", [], "")
        return super().forward(input)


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
        if type(layer) is nn.Linear and _HAS_ONEDNN:
            layer.__class__ = OneDnnLinear
        elif type(layer) is nn.Dropout:
            layer.__class__ = PackedDropout
