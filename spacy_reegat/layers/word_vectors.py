"""The word vectors of windows, from the package's encoder or from any other tok2vec."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model

from ..pairs.windows import Window
from . import encoder
from .pieces import Passage

Reader = Callable[[list[Window]], tuple[Any, Any, Callable[..., None]]]
"""Gives the windows' word vectors in one array, their first tokens if the tok2vec has any, and
the backward pass."""


def make_reader(tok2vec: Model, docs: list[Doc], *, is_train: bool, mark_entities: bool) -> Reader:
    """The package's encoder reads only the windows. Any other tok2vec reads all the docs, once."""
    if tok2vec.name != encoder.NAME:
        return _slicing_reader(tok2vec, docs, is_train)

    def read(windows: list[Window]) -> Any:
        if not windows:
            return None, None, lambda _: None
        passages = [
            Passage(w.mentions.doc, w.bounds(), w.ranges().T.tolist() if mark_entities else ())
            for w in windows
        ]
        return encoder.encode(tok2vec, passages, is_train)

    return read


def _slicing_reader(tok2vec: Model, docs: list[Doc], is_train: bool) -> Reader:
    vectors, backprop_docs = tok2vec(docs, is_train)
    index, xp = {id(doc): i for i, doc in enumerate(docs)}, tok2vec.ops.xp

    def read(windows: list[Window]) -> Any:
        places = [(index[id(w.mentions.doc)], w.start, w.end) for w in windows]

        def backprop(d_words: Any) -> None:
            d_vectors = [xp.zeros_like(doc_vectors) for doc_vectors in vectors]
            offset = 0
            for doc, start, end in places:
                d_vectors[doc][start:end] += d_words[offset : offset + end - start]
                offset += end - start
            backprop_docs(d_vectors)

        parts = [tok2vec.ops.asarray(vectors[doc][start:end]) for doc, start, end in places]
        return xp.concatenate(parts) if parts else None, None, backprop

    return read
