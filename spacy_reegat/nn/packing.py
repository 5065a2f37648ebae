"""Running a BERT-like model without padding.

The windows of a batch go through the model as one row of real pieces. Only attention, which is a
small part of the work, lays them out as a padded rectangle.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .kernels import spare_rows

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")
_NAME = "reegat_packed"


class Layout:
    """Moves rows between the packed and the padded form of a mask (windows, length)."""

    def __init__(self, mask: Tensor) -> None:
        self.mask = mask
        self.to_packed = mask.flatten().nonzero()[:, 0]
        self.count = len(self.to_packed)
        spare = spare_rows(self.count) if torch.is_inference_mode_enabled() else 0
        self.to_packed = functional.pad(self.to_packed, (0, spare))  # copies of the first piece
        self.to_padded = mask.flatten().cumsum(0) - 1
        self.padding = (~mask).flatten().nonzero()[:, 0]
        self.is_full = not len(self.padding) and not spare
        self.bias = torch.where(mask, 0.0, -torch.inf)[:, None, None]

    def pad(self, rows: Tensor) -> Tensor:
        if not self.is_full:
            rows = _Gather.apply(rows, self.to_padded, self.to_packed, None)
        return rows.unflatten(0, self.mask.shape)

    def pack(self, padded: Tensor) -> Tensor:
        rows = padded.flatten(0, 1)
        if self.is_full:
            return rows
        return _Gather.apply(rows, self.to_packed, self.to_padded, self.padding)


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


def use_packed_attention(model: Any) -> None:
    from transformers import AttentionInterface

    AttentionInterface.register(_NAME, _attend)
    model.config._attn_implementation = _NAME


def run_packed(model: Any, ids: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
    """Padded ids (windows, length) to the vectors of the real pieces (pieces, width)."""
    layout = Layout(mask)
    first_position = getattr(model.embeddings, "padding_idx", -1) + 1  # 2 in RoBERTa
    positions = layout.to_packed % mask.shape[1] + first_position
    return model(
        input_ids=layout.pack(ids)[None],
        position_ids=positions[None],
        token_type_ids=layout.pack(segments)[None],
        layout=layout,
    ).last_hidden_state[0, : layout.count]


def _attend(
    module: nn.Module, *inputs: Tensor, layout: Layout, scaling: float, **_: Any
) -> tuple[Tensor, None]:
    """`inputs` starts with query, key and value, each (1, heads, pieces, head width)."""
    query, key, value = (layout.pad(x[0].transpose(0, 1)).transpose(1, 2) for x in inputs[:3])
    bias = layout.bias.to(query.dtype)
    if module.training and query.is_cpu:  # there the fused kernel's backward pass is slow
        output = functional.softmax((query * scaling) @ key.transpose(2, 3) + bias, -1) @ value
    else:
        output = functional.scaled_dot_product_attention(query, key, value, bias, scale=scaling)
    return layout.pack(output.transpose(1, 2))[None], None
