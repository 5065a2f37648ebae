"""The word vectors of a batch of docs, from the package's encoder or from any other tok2vec."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import Model, torch2xp, xp2torch
from torch import Tensor

from ..doc.words import Ints
from ..pairs.windows import Window
from . import encoder
from .pieces import Passage


class WordVectors:
    """Gives vectors as tensors that collect their gradients, and hands those to the tok2vec."""

    def __init__(self, tok2vec: Model, docs: list[Doc], is_train: bool, device: Any) -> None:
        self.tok2vec, self.docs, self.is_train, self.device = tok2vec, docs, is_train, device
        self._backprops: list[Callable[[], Any]] = []

    @property
    def has_read_docs(self) -> bool:
        return "_whole" in vars(self)

    def of_tokens(self, parts: Sequence[tuple[Doc, Ints]]) -> Tensor:
        """The vectors of some tokens of each doc, in one tensor. It reads the whole docs, once."""
        vectors, starts = self._whole
        return self._rows(vectors, [tokens + starts[id(doc)] for doc, tokens in parts])

    def of_windows(self, windows: Sequence[Window], *, marks: bool) -> tuple[Tensor, Tensor]:
        """The package's encoder reads just these. Returns their words and their first tokens."""
        passages = [
            Passage(w.mentions.doc, w.token_bounds(), w.token_ranges() if marks else ())
            for w in windows
        ]
        *arrays, backprop = encoder.encode(self.tok2vec, passages, self.is_train)
        tokens, firsts = (xp2torch(array, self.is_train, self.device) for array in arrays)
        self._on_backprop(lambda: backprop(self._gradient(tokens), self._gradient(firsts)))
        lengths = np.array([len(passage) for passage in passages])
        starts = np.cumsum(lengths) - lengths
        rows = [w.tokens - w.tokens[0] + start for w, start in zip(windows, starts)]
        return self._rows(tokens, rows), firsts

    def backprop(self, loss: Tensor) -> None:
        if loss.requires_grad:
            loss.backward()
        if self.tok2vec.name != encoder.NAME:
            _ = self._whole  # a shared encoder's backward pass waits for its last listener
        for backprop in self._backprops:
            backprop()
        self._backprops.clear()

    @cached_property
    def _whole(self) -> tuple[Tensor, dict[int, int]]:
        arrays, backprop = self.tok2vec(self.docs, self.is_train)
        ops, ends = self.tok2vec.ops, np.cumsum([len(doc) for doc in self.docs]).tolist()
        filled = [ops.asarray(array) for array in arrays if len(array)]
        joined = filled[0] if len(filled) == 1 else ops.xp.concatenate(filled)
        vectors = xp2torch(joined, self.is_train, self.device)
        self._on_backprop(lambda: backprop(ops.xp.split(self._gradient(vectors), ends[:-1])))
        return vectors, {id(doc): end - len(doc) for doc, end in zip(self.docs, ends)}

    def _on_backprop(self, callback: Callable[[], Any]) -> None:
        # A callback refers to this object, and that cycle would keep the docs in memory.
        if self.is_train:
            self._backprops.append(callback)

    def _rows(self, vectors: Tensor, rows: Sequence[Ints]) -> Tensor:
        return vectors.index_select(0, torch.from_numpy(np.concatenate(rows)).to(self.device))

    def _gradient(self, tensor: Tensor) -> Any:
        gradient = torch.zeros_like(tensor) if tensor.grad is None else tensor.grad
        return torch2xp(gradient, ops=self.tok2vec.ops)
