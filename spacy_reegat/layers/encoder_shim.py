"""The encoder's torch module and tokenizer: fetching, saving and loading them, and their int8."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import safetensors.torch
import torch

from ..nn.int8 import Int8Transformer
from ..nn.int8_product import weight_limit
from ..nn.narrow import calibrate, is_narrow, narrow, widen
from ..nn.transformer import Transformer, WordEncoder
from ..nn.weights import expand
from . import shipped
from .pieces import Piecer
from .shim import TorchShim

_SAMPLE_WINDOWS = 2
_MINILM_SIZE = 6 * 384
_MINILM_LEARN_RATE_SCALE = 0.3


class EncoderShim(TorchShim):
    """Saves the transformer's config and tokenizer with its weights, so loading needs no hub.

    Weights that were stored in int8 predict in int8 where the CPU is quick at that. They become
    float32 for training, and on any other device.
    """

    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(mixed_precision=settings["mixed_precision"])
        self.settings = settings
        self.saves = 0

    def to_bytes(self) -> bytes:
        self.saves += 1
        return super().to_bytes()

    def download(self) -> None:
        from transformers import AutoTokenizer

        name = self.settings["name"]
        if name == shipped.NAME:
            self.from_bytes(shipped.saved_shims("tok2vec")[0])
            return
        with _quiet_transformers():
            transformer = Transformer.from_pretrained(name)
            tokenizer = AutoTokenizer.from_pretrained(name)
        if not hasattr(tokenizer, "backend_tokenizer"):
            raise ValueError(
                f"'{name}' cannot be the encoder: its tokenizer, {type(tokenizer).__name__}, gives "
                "no character offsets. Choose a model that has a tokenizer.json."
            )
        self.cfg = {
            "transformer": transformer.config_json,
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "piece_limit": transformer.positions - 2,  # RoBERTa's start at 2
        }
        self.module = self._wrap(transformer)

    def quantize(self) -> None:
        from ..nn.int8_export import export_int8

        if "int8" in self.cfg:
            raise ValueError("The pipeline is already in int8.")
        self._widen()
        transformer = self.module.transformer
        graph = export_int8(transformer, torch.from_numpy(self.piecer.sample()))
        self.cfg["int8"] = {"width": transformer.width, "size": len(graph)}
        module = self.build()
        module.transformer.graph = torch.frombuffer(bytearray(graph), dtype=torch.uint8)
        self.module = module

    def build(self) -> WordEncoder:
        if "int8" in self.cfg:
            return self._wrap(Int8Transformer(**self.cfg["int8"]))
        return self._wrap(Transformer(self.cfg["transformer"]))

    def restore(self, weights: bytes) -> None:
        module, tensors = self.build(), safetensors.torch.load(weights)
        if getattr(module.transformer, "is_packed", False) and self._wants_int8:
            narrow(module, tensors)
        else:
            expand(tensors)
        module.load_state_dict(tensors, assign=True)
        self.module = module
        self._calibrate()

    def run(self, *inputs: Any, is_train: bool, dropout: float | None) -> Any:
        if is_train:
            self._widen()
        return super().run(*inputs, is_train=is_train, dropout=dropout)

    def to_device(self, device_type: str, device_id: int) -> None:
        if device_type != "cpu":
            self._widen()
        super().to_device(device_type, device_id)

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._calibrate() if self._wants_int8 else self._widen()  # it may be on another CPU

    @property
    def _wants_int8(self) -> bool:
        return self.settings["int8"] and str(self.device) == "cpu" and weight_limit() > 0

    def _calibrate(self) -> None:
        if self.is_ready and is_narrow(self.module):
            calibrate(self.module.transformer, self.tensor(self.piecer.sample()[:_SAMPLE_WINDOWS]))

    def _widen(self) -> None:
        if self.is_ready and is_narrow(module := self.module):
            widen(module)
            self.module = module

    def _wrap(self, transformer: Transformer | Int8Transformer) -> WordEncoder:
        max_pieces = min(self.settings["max_pieces"], self.cfg["piece_limit"])
        self.piecer = Piecer(self.cfg["tokenizer"], max_pieces=max_pieces)
        if self.settings["learn_rate_scale"] is not None:
            self.learn_rate_scale = self.settings["learn_rate_scale"]
        elif isinstance(transformer, Transformer):
            by_size = min(_MINILM_SIZE / (transformer.depth * transformer.width), 1.0)
            self.learn_rate_scale = _MINILM_LEARN_RATE_SCALE * by_size
        return WordEncoder(transformer)


@contextmanager
def _quiet_transformers() -> Iterator[None]:
    """Hide the report that a checkpoint's language-model head and pooler go unused."""
    from transformers.utils import logging

    level = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    finally:
        logging.set_verbosity(level)
