"""What both components share: a model that reads word vectors, perhaps a shared encoder's."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

import srsly
from spacy.language import Language
from spacy.pipeline import Tok2Vec, TrainablePipe
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc
from spacy.training import Example, validate_examples
from thinc.api import Adam, Model, Optimizer, set_dropout_rate
from torch import Tensor

from ..layers import encoder
from ..layers.batching import in_groups
from ..layers.word_vectors import WordVectors

_TOKENS_PER_GROUP = 8192
_ENCODER = "encoder"


class ListeningPipe(TrainablePipe):
    """Keeps hold of the tok2vec that it listens to. spaCy's listener gives whatever is in
    `doc.tensor`, or zeros, on a restored doc and in a pipeline that sourced this component alone.
    There the component runs the tok2vec itself, and saves it with its own weights.
    """

    def __init__(self, nlp: Language, model: Model, name: str) -> None:
        self.vocab, self.model, self.name = nlp.vocab, model, name
        wanted = getattr(model.get_ref("tok2vec"), "upstream_name", None)
        shared = (
            p.model for n, p in nlp.components if isinstance(p, Tok2Vec) and wanted in ("*", n)
        )
        self._shared: Model | None = next(shared, None)
        self._saves_seen = 0

    @property
    def shim(self) -> Any:
        """The model's main torch module, with its settings."""
        return self.model.shims[0]

    @property
    def encoder(self) -> Model:
        """The shared tok2vec that it listens to, or its own."""
        own = self.model.get_ref("tok2vec")
        return self._shared if self._listens and self._shared is not None else own

    def loss(self, vectors: WordVectors, examples: Sequence[Example]) -> Tensor:
        raise NotImplementedError

    def require_weights(self) -> None:
        if not self.shim.is_ready:
            raise ValueError(
                f"The '{self.name}' component is untrained. Train it with 'reegat train', load a "
                "trained pipeline with spacy.load, or call nlp.initialize(get_examples)."
            )

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Optimizer | None = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        examples = list(examples)
        validate_examples(examples, f"{type(self).__name__}.update")
        self.require_weights()
        losses = {} if losses is None else losses
        losses.setdefault(self.name, 0.0)
        if any(len(example.predicted) for example in examples):
            set_dropout_rate(self.model, drop)
            vectors, backprop = self.model.begin_update([eg.predicted for eg in examples])
            backprop(loss := self.loss(vectors, examples))
            if sgd:
                self.finish_update(sgd)
            losses[self.name] += loss.item()
        return losses

    def create_optimizer(self) -> Optimizer:
        return Adam(5e-4, use_averages=False)

    def map_docs(self, read: Callable[[WordVectors], list[Any]], docs: list[Doc]) -> list[Any]:
        """The results of `read` for a few docs at a time."""
        results = []
        for group in in_groups(docs, _TOKENS_PER_GROUP):
            with self._own_tensors(group):
                results += read(self.model.predict(group))
        return results

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        parts = srsly.msgpack_loads(super().to_bytes(exclude=exclude))
        return srsly.msgpack_dumps({**parts, _ENCODER: self._unsaved_encoder()})

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        super().to_disk(path, exclude=exclude)
        Path(path, _ENCODER).unlink(missing_ok=True)
        if data := self._unsaved_encoder():
            Path(path, _ENCODER).write_bytes(data)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        super().from_bytes(data, exclude=exclude)
        self._load_encoder(srsly.msgpack_loads(data).get(_ENCODER))
        return self

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        super().from_disk(path, exclude=exclude)
        file = Path(path, _ENCODER)
        self._load_encoder(file.read_bytes() if file.exists() else None)
        return self

    @property
    def _listens(self) -> bool:
        return isinstance(self.model.get_ref("tok2vec"), Tok2VecListener)

    @contextmanager
    def _own_tensors(self, docs: Sequence[Doc]) -> Iterator[None]:
        stale = [doc for doc in docs if self._listens and len(doc) and not self._has_tensor(doc)]
        if stale and self._shared is None:
            raise ValueError(
                f"'{self.name}' listens to a tok2vec component that has not run. Put that "
                "before it, or make it independent with nlp.replace_listeners."
            )
        others = [doc.tensor for doc in stale]
        for doc, tensor in zip(stale, self._shared.predict(stale) if stale else ()):  # type: ignore[union-attr]
            doc.tensor = tensor
        try:
            yield
        finally:
            for doc, tensor in zip(stale, others):
                doc.tensor = tensor

    def _has_tensor(self, doc: Doc) -> bool:
        if doc.tensor.shape != (len(doc), self.model.get_ref("tok2vec").get_dim("nO")):
            return False
        is_ours = self._shared is not None and self._shared.name == encoder.NAME
        return not is_ours or encoder.has_made(self._shared, doc.tensor)  # type: ignore[arg-type]

    def _unsaved_encoder(self) -> bytes:
        """spaCy saves a pipeline's components in order. So an encoder that was not saved since
        this component last was is not in the pipeline that is being saved.
        """
        if not self._listens or self._shared is None or self._shared.name != encoder.NAME:
            return b""
        shim = encoder.get_shim(self._shared)
        if shim.saves > self._saves_seen:
            self._saves_seen = shim.saves
            return b""
        saves, data = shim.saves, self._shared.to_bytes()
        shim.saves = saves
        return srsly.msgpack_dumps({"settings": shim.settings, "model": data})

    def _load_encoder(self, data: bytes | None) -> None:
        if data:
            saved = srsly.msgpack_loads(data)
            self._shared = encoder.build_encoder(**saved["settings"]).from_bytes(saved["model"])
