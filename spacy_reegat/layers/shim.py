"""What thinc needs to train, move and save a torch module."""

import multiprocessing
import os
import zlib
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import srsly
import torch
from numpy.typing import NDArray
from thinc.api import Model, Optimizer, Shim, get_torch_default_device
from torch import nn

from ..doc.store import check_version
from ..nn.kernels import has_quick_bfloat16, use_quick_kernels
from ..nn.weights import dump_weights, read_weights
from .optimizer import FusedAdamW

FORMAT_VERSION = 2


class CheckedModel(Model):
    """A thinc model that says so when its file cannot be loaded."""

    def from_bytes(self, bytes_data: bytes) -> "CheckedModel":
        try:
            super().from_bytes(bytes_data)
        except Exception as error:  # msgpack, safetensors and torch each fail in their own way
            raise ValueError(
                f"Cannot load the saved '{self.name}' model. Its file is damaged, was written by a "
                f"later release, or does not fit config.cfg. {str(error)[:300]}"
            ) from error
        return self


class TorchShim(Shim):
    """Holds a module that is built at initialization or on loading, from the plain values in `cfg`.

    The module rests in evaluation mode, so that several threads can predict at once.
    """

    def __init__(self, *, mixed_precision: bool) -> None:
        super().__init__(None)
        self.mixed_precision = mixed_precision
        self.learn_rate_scale = 1.0
        self.compact = False
        # Now, as thinc takes its ops: the weights may be loaded in a thread that chose no GPU.
        self.device = get_torch_default_device()
        _one_thread_in_forks()

    def build(self) -> nn.Module:
        """A module of the shape that `cfg` describes."""
        raise NotImplementedError

    @property
    def is_ready(self) -> bool:
        return self._model is not None

    @property
    def module(self) -> Any:
        if self._model is None:
            raise ValueError("The model has no weights. Call nlp.initialize() or load a pipeline.")
        return self._model

    @module.setter
    def module(self, module: nn.Module) -> None:
        use_quick_kernels(module)
        self._model = module.to(self.device).eval()
        self._optimizer = None
        # A layer that was built without dropout, such as attention, stays without.
        self._dropouts = [m for m in module.modules() if isinstance(m, nn.Dropout) and m.p]

    def tensor(self, array: NDArray[Any]) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.device)

    def run(self, *inputs: Any, is_train: bool, dropout: float | None) -> Any:
        """Call the module; in training with a gradient, and in bfloat16 where that is quick."""
        module = self.module
        reduced = self.mixed_precision and has_quick_bfloat16(self.device)
        reduced = reduced and (is_train or self.device.type != "cpu")
        with torch.autocast(self.device.type, torch.bfloat16, enabled=reduced):
            if not is_train:
                with torch.inference_mode():
                    return module(*inputs)
            for layer in self._dropouts:
                layer.p = layer.p if dropout is None else dropout
            try:
                return module.train()(*inputs)
            finally:
                module.eval()

    def finish_update(self, optimizer: Optimizer) -> None:
        if not self.is_ready:
            return
        if self._optimizer is None or self._optimizer.source is not optimizer:
            self._optimizer = FusedAdamW(self.module, optimizer)
        self._optimizer.step(self.learn_rate_scale)

    def dump_optimizer(self) -> bytes:
        return b"" if self._optimizer is None else self._optimizer.dump()

    def load_optimizer(self, data: bytes, optimizer: Optimizer) -> None:
        if data:
            self._optimizer = FusedAdamW(self.module, optimizer)
            self._optimizer.load(data)

    def to_device(self, device_type: str, device_id: int) -> None:
        self.device = torch.device("cpu" if device_type == "cpu" else f"cuda:{device_id}")
        if self.is_ready:
            self.module.to(self.device)

    def to_bytes(self) -> bytes:
        weights = dump_weights(self.module, compact=self.compact) if self.is_ready else b""
        message = {"version": FORMAT_VERSION, "cfg": self.cfg, "weights": weights}
        return srsly.msgpack_dumps({**message, "checksum": _checksum(message)})

    def from_bytes(self, data: bytes) -> "TorchShim":
        message = srsly.msgpack_loads(data)
        check_version(message["version"], FORMAT_VERSION, "The weights")
        if message["checksum"] != _checksum(message):
            raise ValueError("The weights do not match their checksum.")
        self.cfg = message["cfg"]
        self._model = None
        if message["weights"]:
            self.restore(message["weights"])
        return self

    def restore(self, weights: bytes) -> None:
        module = self.build()
        module.load_state_dict(read_weights(weights), assign=True)
        self.module = module

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_optimizer": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        # Arriving in a spawned worker of `nlp.pipe`: the workers share the cores.
        if getattr(multiprocessing.current_process(), "_inheriting", False):
            torch.set_num_threads(1)


def _checksum(message: dict[str, Any]) -> int:
    return zlib.crc32(message["weights"], zlib.crc32(srsly.msgpack_dumps(message["cfg"])))


@cache
def _one_thread_in_forks() -> None:
    """A forked child hangs if it enters the OpenMP pool that its parent has used."""
    register: Callable[..., None] | None = getattr(os, "register_at_fork", None)
    if register is not None:
        register(after_in_child=lambda: torch.set_num_threads(1))
