"""What a relation pipe keeps: its labels, its threshold and its weights."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from threading import RLock
from typing import Any, Self

from spacy.language import Language
from thinc.api import Model
from torch import Tensor

from ..layers.ready_weights import load_ready_made
from ..layers.relation_model import get_references
from ..pairs.schema import Label, Schema, SchemaSetting, check_types, read_labels, write_labels
from .components import entity_finders
from .labels import make_schema, text_vectors
from .listening import ListeningPipe
from .ready_made import pipe_cfg
from .saved_settings import mend_config

_LEARNED = {"max_sentence_gap", "max_distance", "reflexive", "multi_label", "mutual", "binary"}
_LOADING = RLock()


class SchemaPipe(ListeningPipe):
    """`cfg` holds only what was learned from data, so a config can override every setting on
    loading.
    """

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        threshold: float,
        schema: SchemaSetting | None,
        ready_made: bool,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"The threshold must be from 0 to 1, not {threshold}.")
        super().__init__(nlp, model, name)
        self.threshold = self._configured_threshold = threshold
        self.cfg: dict[str, Any] = pipe_cfg() if ready_made else {"labels": []}
        self._wanted = None if schema is None else read_labels(schema)
        self._last_read: tuple[Any, Any, tuple[Schema, Tensor | None]] | None = None
        self._finders = list(map(dict(nlp.components).get, entity_finders(nlp)))
        # Unless it is initialized or loaded, the pipe reads the ready-made weights on first use.
        self._untouched = ready_made

    @property
    def labels(self) -> tuple[str, ...]:
        names = self.cfg["labels"] if self._wanted is None else [x.name for x in self._wanted]
        return tuple(dict.fromkeys([*names, *self.cfg.get("added", ())]))

    @property
    def schema(self) -> SchemaSetting | None:
        return None if self._wanted is None else write_labels(self._wanted)

    @schema.setter
    def schema(self, schema: SchemaSetting | None) -> None:
        wanted = None if schema is None else read_labels(schema)
        self.require_weights()
        self.read_schema(wanted, added=self.cfg.get("added", ()))
        self._wanted = wanted

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a label for `initialize`. A model that reads labels as text also gives it at once."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        is_new = label not in self.labels
        if is_new and self.shim.is_ready and "text_encoder" not in self.cfg:
            raise ValueError(f"'{self.name}' cannot take the new label '{label}' once initialized.")
        self.cfg["added"] = list(dict.fromkeys([*self.cfg.get("added", ()), label]))
        return int(is_new)

    def read_schema(
        self, wanted: Sequence[Label] | None, *, added: Sequence[str]
    ) -> tuple[Schema, Tensor | None]:
        """The schema, and the vectors of its new labels. With no `wanted`, the trained labels."""
        key = wanted, tuple(added), self.cfg.get("descriptions")
        with _LOADING:
            last = self._last_read
            if last is None or last[0] is not self.cfg or last[1] != key:
                schema = make_schema({**self.cfg, "added": added}, wanted, self.name)
                if types := {x for pipe in self._finders for x in getattr(pipe, "labels", ())}:
                    check_types(wanted or (), types)
                last = self.cfg, key, (schema, text_vectors(self.cfg, schema.texts))
            self._last_read = last
            return last[2]

    def check_settings(self) -> None:
        """Raise an error if they do not fit the weights."""
        raise NotImplementedError

    def require_weights(self) -> None:
        self._load_ready_made()
        super().require_weights()

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        self._prepare_to_save()
        return super().to_bytes(exclude=exclude)

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._prepare_to_save()
        if "threshold" in self.cfg or "schema" in self.cfg:
            mend_config(Path(path), self.cfg)
        super().to_disk(path, exclude=exclude)

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        self._prepare_to_load()
        return super().from_bytes(data, exclude=exclude)._check_loaded()

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        self._prepare_to_load()
        return super().from_disk(path, exclude=exclude)._check_loaded()

    def _load_ready_made(self) -> None:
        with _LOADING:
            if self._untouched:
                load_ready_made(self.model)
                self._untouched = False

    def _prepare_to_save(self) -> None:
        self._load_ready_made()
        if self.shim.is_ready:
            self.check_settings()  # so that loading needs no encoder for the schema's new labels
        for key in ("threshold", "schema"):
            self.cfg.pop(key, None)
        if self.threshold != self._configured_threshold:
            self.cfg["threshold"] = self.threshold
        if self._wanted is not None:
            self.cfg["schema"] = self.schema

    def _prepare_to_load(self) -> None:
        self.cfg, self._untouched = {"labels": []}, False
        if references := get_references(self.model):
            references.initialize(None)

    def _check_loaded(self) -> Self:
        self.threshold = self.cfg.pop("threshold", self.threshold)
        if (saved := self.cfg.pop("schema", None)) and self._wanted is None:
            self._wanted = read_labels(saved)
        if self.shim.is_ready:
            if len(self.cfg["labels"]) != self.shim.cfg["labels"] or _LEARNED - self.cfg.keys():
                raise ValueError(f"The 'cfg' file of '{self.name}' does not fit its model.")
            self.check_settings()
        return self
