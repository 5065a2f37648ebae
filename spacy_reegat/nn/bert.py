"""BERT and RoBERTa on rows of word pieces, with the parameter names of Hugging Face's models.

It needs no padding outside attention, and no import of transformers, which takes seconds.
"""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

MODEL_TYPES = ("bert", "roberta", "xlm-roberta")

Attend = Callable[[Tensor, Tensor, Tensor, int], Tensor]
"""Query, key and value (..., width), and the number of heads, to the attended (..., width)."""


class Bert(nn.Module):
    """Has no weights until a state dict is assigned."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.first_position = 0 if config["model_type"] == "bert" else config["pad_token_id"] + 1
        with torch.device("meta"):
            self.embeddings = _Embeddings(config)
            layers = nn.ModuleList(_Layer(config) for _ in range(config["num_hidden_layers"]))
        self.encoder = nn.ModuleDict({"layer": layers})

    @staticmethod
    def fits(config: Mapping[str, Any]) -> bool:
        return config["model_type"] in MODEL_TYPES and config["hidden_act"] == "gelu"

    def forward(self, ids: Tensor, segments: Tensor, positions: Tensor, attend: Attend) -> Tensor:
        """Positions count from 0 in each window. Only `attend` knows where the windows are."""
        vectors = self.embeddings(ids, segments, positions + self.first_position)
        for layer in self.encoder["layer"].children():
            vectors = layer(vectors, attend)
        return vectors


class Projections(nn.Module):
    """Query, key and value."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))

    def forward(self, vectors: Tensor) -> tuple[Tensor, ...]:
        return self.query(vectors), self.key(vectors), self.value(vectors)


class _Embeddings(nn.Module):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.word_embeddings, self.position_embeddings, self.token_type_embeddings = (
            nn.Embedding.from_pretrained(torch.empty(config[size], config["hidden_size"]), False)
            for size in ("vocab_size", "max_position_embeddings", "type_vocab_size")
        )
        self.LayerNorm = nn.LayerNorm(config["hidden_size"], config["layer_norm_eps"])
        self.dropout = nn.Dropout(config["hidden_dropout_prob"])

    def forward(self, ids: Tensor, segments: Tensor, positions: Tensor) -> Tensor:
        vectors = self.word_embeddings(ids) + self.token_type_embeddings(segments)
        return self.dropout(self.LayerNorm(vectors + self.position_embeddings(positions)))


class _Output(nn.Module):
    def __init__(self, input_width: int, config: Mapping[str, Any]) -> None:
        super().__init__()
        self.dense = nn.Linear(input_width, config["hidden_size"])
        self.LayerNorm = nn.LayerNorm(config["hidden_size"], config["layer_norm_eps"])
        self.dropout = nn.Dropout(config["hidden_dropout_prob"])

    def forward(self, hidden: Tensor, vectors: Tensor) -> Tensor:
        hidden = self.dense(hidden)
        return self.LayerNorm((self.dropout(hidden) if self.training else hidden) + vectors)


class _Layer(nn.Module):
    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__()
        width, inner = config["hidden_size"], config["intermediate_size"]
        self.heads = config["num_attention_heads"]
        parts = {"self": Projections(width), "output": _Output(width, config)}
        self.attention = nn.ModuleDict(parts)
        self.intermediate = nn.ModuleDict({"dense": nn.Linear(width, inner)})
        self.output = _Output(inner, config)

    def forward(self, vectors: Tensor, attend: Attend) -> Tensor:
        query, key, value = self.attention["self"](vectors)
        vectors = self.attention["output"](attend(query, key, value, self.heads), vectors)
        return self.output(functional.gelu(self.intermediate["dense"](vectors)), vectors)
