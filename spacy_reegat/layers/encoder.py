"""The package's encoder: a tok2vec layer on any Hugging Face text encoder."""

from collections.abc import Callable, Sequence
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
from ..pairs.candidates import Reach
from .batching import in_groups, padded_batches
from .encoder_shim import EncoderShim
from .pieces import Passage
from .shim import CheckedModel

NAME = "reegat_encoder"

_MADE: WeakValueDictionary[tuple[int, int], Any] = WeakValueDictionary()
_TOKENS_PER_GROUP = 16384


@registry.architectures("spacy-reegat.Encoder.v1")
def build_encoder(
    name: str = "sentence-transformers/all-MiniLM-L6-v2",
    width: int | None = None,
    max_pieces: int = 384,
    batch_pieces: int = 1024,
    learn_rate_scale: float | None = None,
    mixed_precision: bool = True,
    int8: bool = True,
) -> Model[list[Doc], list[Floats2d]]:
    settings = {
        "name": name,
        "max_pieces": max_pieces,
        "batch_pieces": batch_pieces,
        "learn_rate_scale": learn_rate_scale,
        "mixed_precision": mixed_precision,
        "int8": int8,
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
    """Predicting reads a group of passages at a time, so it holds little more than its result."""
    width = get_shim(model).module.transformer.width
    outputs = [model.ops.alloc2f(len(doc), width, zeros=False) for doc in docs]
    items = [(p, out) for doc, out in zip(docs, outputs) for p in _passages(model, doc)]
    size = sum(map(len, docs)) if is_train else _TOKENS_PER_GROUP
    backprops = []
    for group in in_groups(items, size, lambda item: len(item[0])):
        words, _, backprop_words = encode(model, [passage for passage, _ in group], is_train)
        backprops += [backprop_words] if is_train else []
        for passage, output in group:
            output[passage.bounds[0] : passage.bounds[-1]] = words[: len(passage)]
            words = words[len(passage) :]

    def backprop(d_docs: list[Floats2d]) -> list[Doc]:
        for backprop_words in backprops:
            backprop_words(model.ops.xp.concatenate(d_docs))
        return []

    _MADE.update({(model.id, id(output)): output for output in outputs})
    return outputs, backprop


def _passages(model: Model, doc: Doc) -> list[Passage]:
    cfg, bounds = get_shim(model).cfg, sentence_bounds(doc)
    cuts = np.arange(len(bounds))
    if cfg.get("join_sentences"):
        whole = [0, len(doc)] if cfg.get("join_paragraphs", True) else paragraph_bounds(doc)
        cuts = cuts[np.isin(bounds, whole)]
    return [Passage(doc, bounds[first : last + 1]) for first, last in pairwise(cuts.tolist())]


def _initialize(model: Model, X: list[Doc] | None = None, Y: Any = None) -> None:
    shim = get_shim(model)
    shim.download()
    width = shim.module.transformer.width
    if model.has_dim("nO") and model.get_dim("nO") != width:
        raise ValueError(f"Set the encoder's width to {width}, that of {shim.settings['name']}.")
    model.set_dim("nO", width)
