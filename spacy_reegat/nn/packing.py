"""Attention over windows that lie one after another, with no padding between them.

The windows of a batch go through the model as rows of real pieces. Only attention, which is a small
part of the work, needs to know where each window is.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from .kernels import spare_rows


class Runs:
    """For predicting on a CPU. Neighbouring windows of one length attend together, and nothing is
    padded, so that a window's result does not depend on its batch.

    `rows` index the flattened mask (windows, length). Spare ones follow the `count` real ones.
    """

    def __init__(self, mask: Tensor) -> None:
        real = mask.flatten().nonzero()[:, 0]
        self.count = len(real)
        # Not for a sample, whose mean they would shift.
        self.spare = spare_rows(len(real)) if torch.is_inference_mode_enabled() else 0
        self.rows = functional.pad(real, (0, self.spare))
        lengths, windows = mask.sum(1).unique_consecutive(return_counts=True)
        self.shapes = list(zip(windows.tolist(), lengths.tolist()))

    def attend(self, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        parts, start, size = [], 0, query.shape[1] // heads
        for windows, length in self.shapes:
            shape, step = (windows, heads, length, size), query.stride(0)
            strides = length * step, size, step, 1
            inputs: list[Any] = [
                x.as_strided(shape, strides, x.storage_offset() + start * step)
                for x in (query, key, value)
            ]
            output = functional.scaled_dot_product_attention(*inputs)
            parts.append(output.transpose(1, 2).reshape(windows * length, -1))
            start += windows * length
        return torch.cat([*parts, value[start:]]) if self.spare or parts[1:] else parts[0]


class Rectangle:
    """For training and for GPUs: attention lays the windows out with padding, as the mask does."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask
        self.rows = mask.flatten().nonzero()[:, 0]
        self.count = len(self.rows)
        self.to_padded = mask.flatten().cumsum(0) - 1
        self.padding = (~mask).flatten().nonzero()[:, 0]
        self.bias = torch.where(mask, 0.0, -torch.inf)[:, None, None]

    def attend(self, query: Tensor, key: Tensor, value: Tensor, heads: int) -> Tensor:
        query, key, value = (
            self._pad(x.unflatten(1, (heads, -1))).transpose(1, 2) for x in (query, key, value)
        )
        bias, scaling = self.bias.to(query.dtype), query.shape[-1] ** -0.5
        if query.is_cpu:  # there the fused kernel's backward pass is slow
            output = functional.softmax((query * scaling) @ key.transpose(2, 3) + bias, -1) @ value
        else:
            output = functional.scaled_dot_product_attention(query, key, value, bias)
        return self._pack(output.transpose(1, 2)).flatten(1)

    def _pad(self, rows: Tensor) -> Tensor:
        if len(self.padding):
            rows = _Gather.apply(rows, self.to_padded, self.rows, None)
        return rows.unflatten(0, self.mask.shape)

    def _pack(self, padded: Tensor) -> Tensor:
        rows = padded.flatten(0, 1)
        if len(self.padding):
            rows = _Gather.apply(rows, self.rows, self.to_padded, self.padding)
        return rows


class _Gather(torch.autograd.Function):
    """Padding carries no gradient, so the backward pass is a gather too, not a slow scatter."""

    @staticmethod
    def forward(context: Any, rows: Tensor, index: Tensor, *back: Tensor | None) -> Tensor:
        context.back = back
        return rows.index_select(0, index)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None, None]:  # type: ignore[override]
        index, padding = context.back
        gradient = gradient.contiguous().index_select(0, index)
        return (
            gradient if padding is None else gradient.index_fill_(0, padding, 0),
            None,
            None,
            None,
        )
