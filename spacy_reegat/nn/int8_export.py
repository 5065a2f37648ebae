"""A torch transformer as an int8 ONNX graph.

The model's logic is traced from torch; only its linear layers, word embeddings and attention are
swapped for ONNX Runtime's kernels.
"""

import copy
import logging
import warnings
from contextlib import ExitStack
from functools import partial

import torch
from torch import Tensor, nn

from .transformer import Transformer
from .weights import SAFE_LIMIT, growth, quantize_rows


class Int8Linear(nn.Module):
    """Each word piece gets its own input scale, so a doc's result does not depend on its batch,
    and RoBERTa's few huge activations cost only their own piece any precision.
    """

    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        """`inputs` (rows, width) is a sample, which shows the features that are always large."""
        super().__init__()
        # A layer that narrows follows an activation function, whose output is mostly positive.
        narrows = layer.in_features > layer.out_features
        self.zero = 32 if narrows else 128
        grown = torch.ones(layer.in_features) if narrows else growth(inputs, 0.75)
        self.shrink = None if narrows else nn.Buffer(1 / grown)
        weight, scale = quantize_rows(layer.weight * grown, SAFE_LIMIT)
        self.weight = nn.Buffer(weight.T.contiguous())
        self.scale = nn.Buffer(scale[:, 0])
        mean = inputs.mean(0)
        self.bias = nn.Buffer(layer(mean) - (weight * scale) @ (mean / grown))

    def forward(self, input: Tensor) -> Tensor:
        rows = input.flatten(0, -2)
        if self.shrink is not None:
            rows = rows * self.shrink
        step = torch.maximum(rows.amax(1) / (255 - self.zero), rows.amin(1) / -self.zero)
        step = step.clamp(min=1e-12)
        zero = torch.tensor(self.zero, dtype=torch.uint8)
        quantized = torch.onnx.ops.symbolic(
            "::QuantizeLinear",
            (rows, step, zero.expand(step.shape)),
            {"axis": 0},
            dtype=torch.uint8,
            shape=rows.shape,
        )
        output = torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (quantized, self.weight, torch.tensor(1.0), self.scale, zero),
            dtype=torch.float32,
            shape=(rows.shape[0], len(self.scale)),
            version=1,
        )
        return (output * step[:, None]).unflatten(0, input.shape[:-1]) + self.bias


class Int8Embedding(nn.Module):
    def __init__(self, layer: nn.Embedding) -> None:
        super().__init__()
        self.weight, self.scale = map(nn.Buffer, quantize_rows(layer.weight.detach(), 127))

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight).float() * self.scale[ids]


class _Padded(nn.Module):
    def __init__(self, transformer: Transformer, sample: Tensor) -> None:
        super().__init__()
        self.source = copy.deepcopy(transformer).cpu()
        model = self.source.model
        with torch.no_grad():
            for name, inputs in _linear_inputs(self.source, sample).items():
                model.set_submodule(name, Int8Linear(model.get_submodule(name), inputs))
        if self.source.is_packed:
            model.embeddings.word_embeddings = Int8Embedding(model.embeddings.word_embeddings)
        else:
            model.set_input_embeddings(Int8Embedding(model.get_input_embeddings()))

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        if not self.source.is_packed:
            return self.source.padded(pieces, mask)
        ids, capitals = pieces.unbind(-1)
        inputs = ids, capitals * int(self.source.reads_capitals), torch.arange(ids.shape[1])
        return self.source.model(*inputs, partial(_attend, real=mask.int()))


def _linear_inputs(transformer: Transformer, sample: Tensor) -> dict[str, Tensor]:
    names = {layer: name for name, layer in transformer.model.named_modules()}
    inputs: dict[str, Tensor] = {}

    def keep(layer: nn.Module, given: tuple[Tensor, ...]) -> None:
        inputs[names[layer]] = given[0].flatten(0, -2)

    with ExitStack() as hooks:
        for layer in names:
            if isinstance(layer, nn.Linear):
                hooks.enter_context(layer.register_forward_pre_hook(keep))
        transformer(sample, torch.ones(sample.shape[:2], dtype=torch.bool))
    return inputs


def export_int8(transformer: Transformer, sample: Tensor) -> bytes:
    """A graph from pieces (windows, length, 2) and mask (windows, length) to vectors.

    `sample` has full windows of any ordinary text.
    """
    example = torch.full((3, 5, 2), 0), torch.ones(3, 5, dtype=torch.bool)
    axes = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)  # it reports that torchvision is absent
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                _Padded(transformer, sample).eval(),
                example,
                input_names=["pieces", "mask"],
                dynamic_shapes=(axes, axes),
                opset_version=20,
                verbose=False,
            )
    finally:
        logger.setLevel(level)
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, with this computer's paths
    return graph.SerializeToString()


def _attend(query: Tensor, key: Tensor, value: Tensor, heads: int, *, real: Tensor) -> Tensor:
    return torch.onnx.ops.symbolic(
        "com.microsoft::MultiHeadAttention",
        (query, key, value, None, real),
        {"num_heads": heads, "scale": (int(query.shape[-1]) // heads) ** -0.5},
        dtype=query.dtype,
        shape=query.shape,
        version=1,
    )
