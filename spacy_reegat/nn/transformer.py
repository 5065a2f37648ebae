"""A Hugging Face encoder that turns windows of word pieces into word vectors."""

import json
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from .bert import MODEL_TYPES, Bert
from .packing import Rectangle, Runs


class WordEncoder(nn.Module):
    """Runs batches of windows, and averages each word's pieces."""

    def __init__(self, transformer: Any) -> None:
        super().__init__()
        self.transformer = transformer

    def forward(
        self,
        pieces: Tensor,
        batches: Sequence[tuple[Tensor, Tensor]],
        word_pieces: Tensor,
        word_offsets: Tensor,
        firsts: Tensor,
    ) -> tuple[Tensor, Tensor]:
        """Return word vectors (words, width), and the vectors of the pieces at `firsts`.

        `pieces` (pieces, 2) holds the windows one after another, and a batch is positions in it
        (windows, length) with their mask. Word `i` owns the entries of `word_pieces` from
        `word_offsets[i]` to the next offset.
        """
        vectors = torch.cat([self.transformer(pieces[at], mask).float() for at, mask in batches])
        rows = torch.cat([at[mask] for at, mask in batches]).argsort()
        words = functional.embedding_bag(rows[word_pieces], vectors, word_offsets, mode="mean")
        return words, vectors[rows[firsts]]


class Transformer(nn.Module):
    """Pieces (windows, length, 2) and their mask (windows, length) to the real pieces' vectors.

    A piece is an id and a capital flag. BERT has no other use for its second segment embedding
    here, so that learns to stand for a capital, which gives uncased models the case of names.
    """

    def __init__(self, config_json: str) -> None:
        """It has no weights until a state dict is assigned."""
        super().__init__()
        self.config_json, config = config_json, json.loads(config_json)
        self.model: Any
        if Bert.fits(config):
            self.model, sizes = Bert(config), SimpleNamespace(**config)
            embeddings = self.model.embeddings.word_embeddings
        else:
            self.model = _other_model(config)
            sizes, embeddings = self.model.config, self.model.get_input_embeddings()
        self.width: int = sizes.hidden_size
        self.depth: int = sizes.num_hidden_layers
        self.positions: int = sizes.max_position_embeddings
        self.reads_capitals = sizes.model_type in MODEL_TYPES and sizes.type_vocab_size > 1
        # The word embeddings are most of the optimizer's work, and training them gains nothing.
        embeddings.requires_grad_(False)

    @classmethod
    def from_pretrained(cls, name: str) -> "Transformer":
        from transformers import AutoConfig, AutoModel

        config = AutoConfig.from_pretrained(name)
        _check_is_encoder(name, config)
        for setting in ("attention_probs_dropout_prob", "attention_dropout"):
            if hasattr(config, setting):
                setattr(config, setting, 0.0)
        source = _unpooled(AutoModel.from_pretrained(name, config=config, dtype=torch.float32))
        transformer = cls(source.config.to_json_string())
        transformer.model.load_state_dict(source.state_dict(), assign=True)
        if transformer.reads_capitals:
            segments = transformer.model.embeddings.token_type_embeddings.weight.data
            segments[1] = segments[0]
        return transformer

    @property
    def is_packed(self) -> bool:
        return isinstance(self.model, Bert)

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        if not self.is_packed:
            return self.padded(pieces, mask)[mask]
        layout = Runs(mask) if mask.is_cpu and not self.training else Rectangle(mask)
        ids, capitals = pieces.flatten(0, 1)[layout.rows].unbind(-1)
        inputs = ids, capitals * int(self.reads_capitals), layout.rows % mask.shape[1]
        return self.model(*inputs, layout.attend)[: layout.count]

    def padded(self, pieces: Tensor, mask: Tensor) -> Tensor:
        """The vectors (windows, length, width) from a model of another family than BERT's."""
        ids, capitals = pieces.unbind(-1)
        segments = {"token_type_ids": capitals} if self.reads_capitals else {}
        return self.model(input_ids=ids, attention_mask=mask, **segments).last_hidden_state


def _other_model(config: dict[str, Any]) -> Any:
    """Settings that could fetch or run code are not passed on."""
    from transformers import AutoConfig, AutoModel
    from transformers.initialization import no_init_weights

    settings = {
        key: value
        for key, value in config.items()
        if not key.startswith("_")
        and not key.endswith("_implementation")
        and key not in ("auto_map", "quantization_config")
    }
    with no_init_weights():
        safe = AutoConfig.for_model(**settings)
        return _unpooled(AutoModel.from_config(safe, dtype=torch.float32, trust_remote_code=False))


def _unpooled(model: Any) -> Any:
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    return model


def _check_is_encoder(name: str, config: Any) -> None:
    from transformers import MODEL_FOR_CAUSAL_LM_MAPPING, MODEL_FOR_MASKED_LM_MAPPING

    only_generates = (
        type(config) in MODEL_FOR_CAUSAL_LM_MAPPING
        and type(config) not in MODEL_FOR_MASKED_LM_MAPPING
    )
    if only_generates or config.is_encoder_decoder or getattr(config, "is_decoder", False):
        raise ValueError(
            f"'{name}' is a {config.model_type} model that generates text, so it cannot be the "
            "encoder. Choose one like BERT, RoBERTa or DeBERTa."
        )
