"""The package's encoder: a tok2vec layer on any Hugging Face text encoder."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import torch
from spacy import registry
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..doc.sentences import paragraph_bounds, sentence_bounds
from ..nn.int8 import Int8Transformer
from ..nn.transformer import Transformer, WordEncoder
from ..pairs.candidates import Reach
from . import shipped
from .batching import padded_batches
from .pieces import Passage, Piecer
from .shim import CheckedModel, TorchShim

NAME = "reegat_encoder"

_MADE: WeakValueDictionary[tuple[int, int], Any] = WeakValueDictionary()
_MINILM_SIZE = 6 * 384
_MINILM_LEARN_RATE_SCALE = 0.3


class EncoderShim(TorchShim):
    """Saves the transformer's config and tokenizer with its weights, so loading needs no hub."""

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
        # RoBERTa's positions start at 2.
        positions = transformer.model.config.max_position_embeddings - 2
        self.cfg = {
            "transformer": transformer.config_json(),
            "tokenizer": tokenizer.backend_tokenizer.to_str(),
            "piece_limit": positions,
        }
        self.module = self._wrap(transformer)

    def quantize(self) -> None:
        from ..nn.int8_export import export_int8

        if "int8" in self.cfg:
            raise ValueError("The pipeline is already in int8.")
        transformer = self.module.transformer
        graph = export_int8(transformer, torch.from_numpy(self.piecer.sample()))
        self.cfg["int8"] = {"width": transformer.width, "size": len(graph)}
        module = self.build()
        module.transformer.graph = torch.frombuffer(bytearray(graph), dtype=torch.uint8)
        self.module = module

    def build(self) -> WordEncoder:
        if "int8" in self.cfg:
            return self._wrap(Int8Transformer(**self.cfg["int8"]))
        return self._wrap(Transformer.from_config(self.cfg["transformer"]))

    def _wrap(self, transformer: Transformer | Int8Transformer) -> WordEncoder:
        max_pieces = min(self.settings["max_pieces"], self.cfg["piece_limit"])
        self.piecer = Piecer(self.cfg["tokenizer"], max_pieces=max_pieces)
        if self.settings["learn_rate_scale"] is not None:
            self.learn_rate_scale = self.settings["learn_rate_scale"]
        elif isinstance(transformer, Transformer):
            by_size = min(_MINILM_SIZE / (transformer.depth * transformer.width), 1.0)
            self.learn_rate_scale = _MINILM_LEARN_RATE_SCALE * by_size
        return WordEncoder(transformer)


@registry.architectures("spacy-reegat.Encoder.v1")
def build_encoder(
    name: str = "sentence-transformers/all-MiniLM-L6-v2",
    width: int | None = None,
    max_pieces: int = 384,
    batch_pieces: int = 1024,
    learn_rate_scale: float | None = None,
    mixed_precision: bool = True,
) -> Model[list[Doc], list[Floats2d]]:
    settings = {
        "name": name,
        "max_pieces": max_pieces,
        "batch_pieces": batch_pieces,
        "learn_rate_scale": learn_rate_scale,
        "mixed_precision": mixed_precision,
    }
    return CheckedModel(
        NAME,
        _forward,
        init=_initialize,
        dims={"nO": width},
        attrs={"dropout_rate": None},
        shims=[EncoderShim(settings)],
    )


def encode(model: Model, passages: Sequence[Passage], is_train: bool) -> tuple[Any, Any, Callable]:
    """Return all passages' word vectors in one array, their first tokens, and the backward pass."""
    shim = get_shim(model)
    dropout = model.attrs["dropout_rate"]
    pieces = shim.piecer(passages, dropout=dropout if is_train and dropout else 0.0)
    lengths = np.array([len(window) for window in pieces.windows])
    batches = padded_batches(lengths, shim.settings["batch_pieces"])
    words, firsts = shim.run(
        shim.tensor(np.concatenate(pieces.windows)),
        [(shim.tensor(positions), shim.tensor(mask)) for _, positions, mask in batches],
        shim.tensor(pieces.word_pieces),
        shim.tensor(pieces.word_offsets),
        shim.tensor((np.cumsum(lengths) - lengths)[pieces.first_windows]),
        is_train=is_train,
        dropout=dropout,
    )

    def backprop(d_words: Any, d_firsts: Any = None) -> None:
        gradients = [xp2torch(d, device=shim.device) for d in (d_words, d_firsts) if d is not None]
        torch.autograd.backward([words, firsts][: len(gradients)], gradients)

    return torch2xp(words, ops=model.ops), torch2xp(firsts, ops=model.ops), backprop


def get_shim(model: Model) -> EncoderShim:
    shim = model.shims[0]
    assert isinstance(shim, EncoderShim)
    return shim


def join_sentences(model: Model, reach: Reach) -> None:
    """A shared encoder reads together what a pair may span: a sentence, a paragraph, or a doc."""
    if model.name == NAME:
        get_shim(model).cfg["join_sentences"] = reach.max_sentence_gap > 0
        get_shim(model).cfg["join_paragraphs"] = reach.cross_paragraphs


def has_made(model: Model, vectors: Any) -> bool:
    """Whether this very array is the encoder's output for a doc."""
    return _MADE.get((model.id, id(vectors))) is vectors


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    cfg = get_shim(model).cfg
    passages = []
    for doc in filter(len, docs):
        bounds = sentence_bounds(doc)
        cuts = np.arange(len(bounds))
        if cfg.get("join_sentences"):
            whole = [0, len(doc)] if cfg.get("join_paragraphs", True) else paragraph_bounds(doc)
            cuts = cuts[np.isin(bounds, whole)]
        parts = [bounds[first : last + 1] for first, last in pairwise(cuts.tolist())]
        passages += [Passage(doc, part) for part in parts]
    if not passages:
        return [model.ops.alloc2f(0, model.get_dim("nO")) for _ in docs], lambda _: []
    words, _, backprop_words = encode(model, passages, is_train)

    def backprop(d_docs: list[Floats2d]) -> list[Doc]:
        backprop_words(model.ops.xp.concatenate(d_docs))
        return []

    # Copies, so that a doc's tensor does not keep its whole batch alive.
    split = model.ops.xp.split(words, np.cumsum([len(doc) for doc in docs])[:-1].tolist())
    split = [part.copy() for part in split] if len(docs) > 1 else split
    _MADE.update({(model.id, id(part)): part for part in split})
    return split, backprop


def _initialize(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    shim = get_shim(model)
    shim.download()
    width = shim.module.transformer.width
    if model.has_dim("nO") and model.get_dim("nO") != width:
        raise ValueError(f"Set the encoder's width to {width}, that of {shim.settings['name']}.")
    model.set_dim("nO", width)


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
