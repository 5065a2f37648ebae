"""A Hugging Face encoder that turns windows of word pieces into word vectors."""

import json
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from . import packing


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
        vectors = torch.empty(len(pieces), self.transformer.width, device=pieces.device)
        for positions, mask in batches:
            vectors[positions[mask]] = self.transformer(pieces[positions], mask).float()
        words = functional.embedding_bag(word_pieces, vectors, word_offsets, mode="mean")
        return words, vectors[firsts]


class Transformer(nn.Module):
    """Pieces (windows, length, 2) and their mask (windows, length) to the real pieces' vectors.

    A piece is an id and a capital flag. BERT has no other use for its second segment embedding
    here, so that learns to stand for a capital, which gives uncased models the case of names.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.width: int = model.config.hidden_size
        self.depth: int = model.config.num_hidden_layers
        self.is_packed = model.config.model_type in packing.MODEL_TYPES
        self.reads_capitals = self.is_packed and model.config.type_vocab_size > 1
        if self.is_packed:
            packing.use_packed_attention(model)
        if getattr(model, "pooler", None) is not None:
            model.pooler = None
        # The word embeddings are most of the optimizer's work, and training them gains nothing.
        model.get_input_embeddings().requires_grad_(False)

    @classmethod
    def from_pretrained(cls, name: str) -> "Transformer":
        from transformers import AutoConfig, AutoModel

        config = AutoConfig.from_pretrained(name)
        _check_is_encoder(name, config)
        for setting in ("attention_probs_dropout_prob", "attention_dropout"):
            if hasattr(config, setting):
                setattr(config, setting, 0.0)
        transformer = cls(AutoModel.from_pretrained(name, config=config, dtype=torch.float32))
        if transformer.reads_capitals:
            segments = transformer.model.embeddings.token_type_embeddings.weight.data
            segments[1] = segments[0]
        return transformer

    @classmethod
    def from_config(cls, config_json: str) -> "Transformer":
        """An uninitialized transformer. Settings that could fetch or run code are not passed on."""
        from transformers import AutoConfig, AutoModel
        from transformers.initialization import no_init_weights

        settings = {
            key: value
            for key, value in json.loads(config_json).items()
            if not key.startswith("_")
            and not key.endswith("_implementation")
            and key not in ("auto_map", "quantization_config")
        }
        config = AutoConfig.for_model(**settings)
        with no_init_weights():
            return cls(AutoModel.from_config(config, dtype=torch.float32, trust_remote_code=False))

    def config_json(self) -> str:
        return self.model.config.to_json_string()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if self.is_packed:
            packing.use_packed_attention(self.model)

    def forward(self, pieces: Tensor, mask: Tensor) -> Tensor:
        ids, capitals = pieces.unbind(-1)
        if self.is_packed:
            return packing.run_packed(self.model, ids, capitals * self.reads_capitals, mask)
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state[mask]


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
