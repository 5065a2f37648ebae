"""The thinc model of the pipe: any tok2vec, then the torch network."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from spacy import registry
from spacy.tokens import Doc
from spacy.training.batchers import minibatch_by_words
from thinc.api import Model, torch2xp, xp2torch
from thinc.types import Floats2d

from ..nn.network import PartBuilder, RelationNetwork
from ..pairs.windows import Window
from . import encoder
from .collation import collate, window_rows
from .shim import CheckedModel, TorchShim
from .word_vectors import Reader, make_reader

_WORDS_PER_PART = 8192


@dataclass(frozen=True)
class Batch:
    """All the docs of a batch, as listeners need them, and the windows that have pairs."""

    docs: list[Doc]
    windows: list[Window]


@dataclass(frozen=True)
class Schema:
    """What initialization needs from the data. `names` has a doc of each label's words."""

    names: list[Doc]
    types: list[str]


class NetworkShim(TorchShim):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(mixed_precision=settings["mixed_precision"])
        self.settings = settings

    def build(self) -> RelationNetwork:
        return RelationNetwork(
            input_width=self.cfg["input_width"],
            labels=self.cfg["labels"],
            types=len(self.cfg["types"]),
            **{key: self.settings[key] for key in ("width", "graph", "head")},
        )


@registry.architectures("spacy-reegat.RelationModel.v1")
def build_relation_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    graph: PartBuilder,
    head: PartBuilder,
    width: int | None = 256,
    label_names: bool = True,
    entity_types: bool = True,
    mark_entities: bool = False,
    mixed_precision: bool = True,
) -> Model[Batch, Floats2d]:
    if mark_entities and tok2vec.name != encoder.NAME:
        raise ValueError("mark_entities needs spacy-reegat.Encoder.v1 as the model's own tok2vec.")
    settings = {
        "graph": graph,
        "head": head,
        "width": width,
        "label_names": label_names,
        "entity_types": entity_types,
        "mark_entities": mark_entities,
        "mixed_precision": mixed_precision,
    }
    return CheckedModel(
        "reegat",
        _forward,
        init=_initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"dropout_rate": None},
        shims=[NetworkShim(settings)],
    )


def get_shim(model: Model) -> NetworkShim:
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    return shim


def label_words(label: str) -> str:
    """'Located_In' and 'locatedIn' both give 'located in'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", label)
    return spaced.strip().lower() or label


def predict_in_parts(model: Model, batch: Batch) -> Iterator[tuple[list[Window], Floats2d]]:
    """Yield some windows at a time with their logits, so that a long doc takes little memory."""
    if batch.windows:
        read = _reader(model, batch.docs, is_train=False)
        for windows in minibatch_by_words(batch.windows, _WORDS_PER_PART):
            words, firsts, _ = read(windows)
            yield windows, _score(model, windows, words, firsts, is_train=False)[0]


def _forward(model: Model, batch: Batch, is_train: bool) -> tuple[Floats2d, Callable]:
    words, firsts, backprop_words = _reader(model, batch.docs, is_train)(batch.windows)
    if not batch.windows:
        # The shared encoder's backward pass waits for its last listener.
        return model.ops.alloc2f(0, get_shim(model).cfg["labels"]), lambda _: backprop_words(None)
    logits, backprop_logits = _score(model, batch.windows, words, firsts, is_train)
    return logits, lambda d_logits: backprop_words(*backprop_logits(d_logits))


def _reader(model: Model, docs: list[Doc], is_train: bool) -> Reader:
    marks = get_shim(model).settings["mark_entities"]
    return make_reader(model.get_ref("tok2vec"), docs, is_train=is_train, mark_entities=marks)


def _score(
    model: Model, windows: list[Window], words: Any, firsts: Any, is_train: bool
) -> tuple[Floats2d, Callable]:
    shim = get_shim(model)
    types = {name: index + 1 for index, name in enumerate(shim.cfg["types"])}
    lengths = np.array([len(window) for window in windows])
    entities, pairs = zip(*(window_rows(window, types) for window in windows))
    batches, order = collate(lengths, entities, pairs, shim.tensor)
    arrays = (words, firsts) if shim.cfg["first_token"] else (words,)
    inputs = [xp2torch(array, is_train, shim.device) for array in arrays]
    means = () if len(inputs) > 1 else inputs[0].split(lengths.tolist())
    first_tokens = torch.stack([window.mean(0) for window in means]) if means else inputs[1]
    dropout = model.attrs["dropout_rate"]
    logits = shim.run(inputs[0], first_tokens, batches, is_train=is_train, dropout=dropout)[order]

    def backprop(d_logits: Floats2d) -> list[Any]:
        logits.backward(xp2torch(d_logits, device=shim.device))
        return [torch2xp(tensor.grad, ops=model.ops) for tensor in inputs]  # type: ignore[arg-type]

    return torch2xp(logits, ops=model.ops), backprop  # type: ignore[return-value]


def _initialize(model: Model, X: Batch, Y: Schema) -> None:
    tok2vec, shim = model.get_ref("tok2vec"), get_shim(model)
    tok2vec.initialize(X=X.docs)
    names = model.ops.xp.stack([words.mean(0) for words in tok2vec.predict(Y.names)])
    shim.cfg = {
        "input_width": names.shape[1],
        "labels": len(names),
        "first_token": tok2vec.name == encoder.NAME,
        "types": Y.types if shim.settings["entity_types"] else [],
    }
    network = shim.build()
    if shim.settings["label_names"] and len(names) > 1:
        network.start_relations_from(xp2torch(names).cpu())
    shim.module = network
