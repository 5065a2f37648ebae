"""The thinc model that finds spans: any tok2vec, then the torch span classifier."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from spacy import registry
from spacy.tokens import Doc
from thinc.api import Model
from thinc.types import Floats2d
from torch import Tensor

from ..doc.words import Ints, Words
from ..nn.loss import cross_entropy, probabilities
from ..nn.spans import SpanClassifier
from ..pairs.spans import Found, SpanTruth
from .shim import CheckedModel, TorchShim
from .word_vectors import WordVectors

_WORDS_PER_PART = 4096


class SpanShim(TorchShim):
    """`cfg` has the classifier's `input_width`, `types` and `max_words`."""

    def __init__(self, *, hidden_width: int, mixed_precision: bool) -> None:
        super().__init__(mixed_precision=mixed_precision)
        self.hidden_width = hidden_width

    def build(self) -> SpanClassifier:
        sizes = {key: self.cfg[key] for key in ("types", "max_words")}
        return SpanClassifier(self.cfg["input_width"], hidden_width=self.hidden_width, **sizes)

    def find(self, vectors: WordVectors, docs: Sequence[Words], least: float) -> list[list[Found]]:
        """Each doc's spans with a probability of at least `least`. They may overlap."""
        found: list[list[Found]] = [[] for _ in docs]
        for part in _parts(docs):
            _, starts, ends, logits = self._run(vectors, docs, part)
            _collect(found, part, starts, ends, logits, least)
        return found

    def learn(
        self, vectors: WordVectors, truths: Sequence[SpanTruth], least: float, dropout: float | None
    ) -> tuple[Tensor, list[list[Found]]]:
        """The loss, and what `find` would have given."""
        docs = [truth.words for truth in truths]
        part = [(index, doc.bounds) for index, doc in enumerate(docs)]
        lengths = [len(doc) for doc in docs]
        table = np.full((sum(lengths), self.cfg["max_words"]), -1)
        gold_edges = np.zeros((len(table), 2), dtype=bool)
        for truth, offset in zip(truths, np.cumsum(lengths) - lengths):
            start, end, types = truth.spans[np.diff(truth.spans[:, :2])[:, 0] <= table.shape[1]].T
            table[start + offset, end - start - 1] = types
            gold_edges[start + offset, 0] = gold_edges[end + offset - 1, 1] = True
        judged = self.tensor(np.repeat([truth.judged for truth in truths], lengths, axis=0))
        gold = self.tensor(gold_edges)
        edges, starts, ends, logits = self._run(vectors, docs, part, gold, dropout)
        wanted = self.tensor(table)[starts, ends - starts - 1, None]
        is_true = wanted == torch.arange(logits.shape[1], device=self.device)
        loss = cross_entropy(logits, is_true, judged[starts], binary=False)
        loss = loss + cross_entropy(edges, gold, judged.all(1, keepdim=True), binary=True) / 2
        found: list[list[Found]] = [[] for _ in docs]
        _collect(found, part, starts, ends, logits.detach(), least)
        return loss, found

    def _run(
        self,
        vectors: WordVectors,
        docs: Sequence[Words],
        part: Sequence[tuple[int, Ints]],
        gold_edges: Tensor | None = None,
        dropout: float | None = None,
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        words = vectors.of_tokens([(docs[i].doc, docs[i].tokens[b[0] : b[-1]]) for i, b in part])
        lengths = np.concatenate([np.diff(bounds) for _, bounds in part])
        room = self.tensor(np.repeat(np.cumsum(lengths), lengths) - np.arange(len(words)))
        return self.run(words, room, gold_edges, is_train=vectors.is_train, dropout=dropout)


@dataclass(frozen=True)
class SpanSizes:
    types: int
    max_words: int


@registry.architectures("spacy-reegat.SpanModel.v1")
def build_span_model(
    tok2vec: Model[list[Doc], list[Floats2d]], hidden_width: int = 192, mixed_precision: bool = True
) -> Model[list[Doc], WordVectors]:
    shim = SpanShim(hidden_width=hidden_width, mixed_precision=mixed_precision)
    return reading_model("reegat_spans", tok2vec, [shim], _initialize)


def reading_model(
    name: str, tok2vec: Model, shims: list[Any], initialize: Callable[..., None]
) -> Model[list[Doc], WordVectors]:
    """A model that gives word vectors for its shims to read. Its backward pass takes the loss."""
    return CheckedModel(
        name,
        _forward,
        init=initialize,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={"dropout_rate": None},
        shims=shims,
    )


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[WordVectors, Callable]:
    vectors = WordVectors(model.get_ref("tok2vec"), docs, is_train, model.shims[0].device)  # type: ignore[attr-defined]
    return vectors, vectors.backprop


def _initialize(model: Model, X: list[Doc], Y: SpanSizes) -> None:
    tok2vec, shim = model.get_ref("tok2vec"), model.shims[0]
    assert isinstance(shim, SpanShim)
    tok2vec.initialize(X=X)
    shim.cfg = {"input_width": tok2vec.get_dim("nO"), **vars(Y)}
    shim.module = shim.build()


def _parts(docs: Sequence[Words]) -> Iterator[list[tuple[int, Ints]]]:
    """Runs of sentences, as a doc's index and bounds, so that a long doc takes little memory."""
    part: list[tuple[int, Ints]] = []
    size = 0
    for index, doc in enumerate(docs):
        bounds = doc.bounds
        while len(bounds) > 1:
            last = min(np.searchsorted(bounds, bounds[0] + _WORDS_PER_PART - size), len(bounds) - 1)
            part.append((index, bounds[: last + 1]))
            size, bounds = size + bounds[last] - bounds[0], bounds[last:]
            if size >= _WORDS_PER_PART:
                yield part
                part, size = [], 0
    if part:
        yield part


def _collect(
    found: list[list[Found]],
    part: Sequence[tuple[int, Ints]],
    starts: Tensor,
    ends: Tensor,
    logits: Tensor,
    least: float,
) -> None:
    if not len(starts):
        return
    scores = probabilities(logits, binary=False).cpu().numpy()
    totals = scores.sum(1)
    kept = totals >= least
    columns = [
        x[kept] for x in (starts.cpu().numpy(), ends.cpu().numpy(), scores.argmax(1), totals)
    ]
    offset = 0
    for index, bounds in part:
        length, shift = bounds[-1] - bounds[0], bounds[0] - offset
        rows = slice(*np.searchsorted(columns[0], [offset, offset + length]))
        start, end, types, score = (column[rows] for column in columns)
        found[index] += map(
            Found, *(x.tolist() for x in (start + shift, end + shift, types, score))
        )
        offset += length
