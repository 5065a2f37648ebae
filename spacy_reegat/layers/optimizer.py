"""Torch's fused AdamW, driven by the settings and schedules of a thinc optimizer."""

import safetensors.torch
import torch
from thinc.api import Optimizer
from torch import nn


class FusedAdamW:
    """Unlike thinc's Adam, it clips the module's gradient as a whole and decays only matrices."""

    def __init__(self, module: nn.Module, source: Optimizer) -> None:
        self.source = source
        self.parameters = [p for p in module.parameters() if p.requires_grad]
        groups = [
            {"params": [p for p in self.parameters if (p.ndim > 1) == decays], "decays": decays}
            for decays in (True, False)
        ]
        self.adam = torch.optim.AdamW(groups, fused=True)

    def step(self, learn_rate_scale: float) -> None:
        source = self.source
        _check(source)
        for group in self.adam.param_groups:
            group["lr"] = source.learn_rate * learn_rate_scale
            group["betas"] = source.b1, source.b2
            group["eps"] = source.eps
            group["weight_decay"] = source.L2 if group["decays"] else 0.0
        if source.grad_clip:
            norm = nn.utils.get_total_norm([p.grad for p in self.parameters if p.grad is not None])
            if getattr(self.adam, "_step_supports_amp_scaling", False):
                # The fused step divides by `grad_scale`, which saves a pass over the gradients.
                self.adam.grad_scale = (norm / source.grad_clip).clamp(min=1.0)  # type: ignore[attr-defined]
            else:
                nn.utils.clip_grads_with_norm_(self.parameters, source.grad_clip, norm)
        self.adam.step()
        self.adam.zero_grad()

    def dump(self) -> bytes:
        states = self.adam.state_dict()["state"].items()
        return safetensors.torch.save({f"{i}.{k}": v for i, s in states for k, v in s.items()})

    def load(self, data: bytes) -> None:
        states: dict[int, dict[str, torch.Tensor]] = {}
        for key, tensor in safetensors.torch.load(data).items():
            index, name = key.split(".")
            states.setdefault(int(index), {})[name] = tensor.clone()
        self.adam.load_state_dict(self.adam.state_dict() | {"state": states})


def _check(optimizer: Optimizer) -> None:
    refused = {
        "use_averages = false": optimizer.averages is not None,
        "L2_is_weight_decay = true": optimizer.L2 and not optimizer.L2_is_weight_decay,
        '@optimizers = "Adam.v1"': optimizer.use_radam or not (optimizer.b1 and optimizer.b2),
    }
    if needed := [setting for setting, wrong in refused.items() if wrong]:
        raise ValueError(
            f"spacy-reegat's layers train with AdamW. Give the optimizer {' and '.join(needed)}."
        )
