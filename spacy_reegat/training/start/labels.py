"""The labels of a run that starts from a trained pipeline, and what each starts from."""

import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from ...data import Record
from ...layers.relation_model import label_vectors
from ...pairs.schema import Label, Schema, check_types, label_words, read_labels, write_labels
from ...pairs.wording import FORMS
from ...pipeline.labels import described, text_doc, text_vectors
from ...pipeline.schema_file import naming
from ..split import labels_of
from .source import Source

_SHARPNESS = 20.0


class LabelPlan:
    """`labels` are the new model's, each `like` the trained label that it starts from, or none.

    `columns` says where each is in the source's logits, which have a column for each of `texts`
    after those of the trained labels. It is -1 for a label that the source cannot score.
    """

    def __init__(self, source: Source, records: Sequence[Record]) -> None:
        self.source, self.cfg = source, source.pipe.cfg
        self.reads_text = "text_encoder" in self.cfg
        self.own = sorted(labels_of(records))
        self.trained = {label.name: label for label in described(self.cfg, self.cfg["labels"])}
        given = self._given({entity.label for record in records for entity in record.entities})
        kept = [*self.trained, *given, *self.cfg.get("added", ())] if source.keep else []
        labels = [
            self._start(given.get(name) or Label(name))
            for name in dict.fromkeys([*kept, *self.own])
        ]
        labels = [x for x in labels if x.like or self.reads_text or x.name in self.own]
        self.labels = [self._admit(label, records) for label in labels]
        self.names = [label.name for label in self.labels]
        self.new = [label for label in self.labels if label.like is None]
        index = {name: column for column, name in enumerate(self.trained)}
        texts = {x.name: len(index) + i if self.reads_text else -1 for i, x in enumerate(self.new)}
        self.columns = torch.tensor(
            [index[x.like] if x.like else texts[x.name] for x in self.labels]
        )

    def report(self) -> None:
        for label in (label for label in self.labels if label.name in self.own):
            origin = "its text" if self.reads_text else "its name alone"
            print(f"'{label.name}' starts from {repr(label.like) if label.like else origin}.")
        if others := len(self.labels) - len(self.own):
            print(f"Keeping {others:,} other labels, for which your data counts as unjudged.")
        if unused := [name for name in self.source.schema if name not in self.names]:
            print(f"Labels only in the schema, left out: {', '.join(unused)}")

    @property
    def descriptions(self) -> dict[str, Any]:
        return write_labels([replace(x, like=None, threshold=None) for x in self.labels])

    @cached_property
    def wordings(self) -> Tensor:
        """The vectors of the new labels' wordings, (new labels, wordings, width)."""
        texts = [text for label in self.new for text in label.wordings()]
        try:
            vectors = text_vectors(dict(self.cfg), texts)
        except OSError:
            warnings.warn(
                f"Cannot get {self.cfg['text_encoder']}, so the new labels are read by the encoder "
                f"of {self.source.name}, and may start worse.",
                stacklevel=2,
            )
            docs = [text_doc(self.source.nlp.vocab, text) for text in texts]
            vectors = label_vectors(self.source.pipe.encoder, docs)
        assert vectors is not None
        return vectors.unflatten(0, (len(self.new), -1)).to(self.source.pipe.shim.device)

    @property
    def texts(self) -> Tensor | None:
        return self.wordings[:, 0] if self.reads_text and self.new else None

    def mix(self) -> Tensor:
        """Each label's shares of the trained labels: of one, of those with similar texts, or of
        none.
        """
        count = len(self.trained)
        mix = (self.columns[:, None] == torch.arange(count)).float()
        if self.texts is not None:
            trained = self.source.pipe.shim.module.wordings[:count, 0, :-FORMS]
            cosines = functional.cosine_similarity(self.texts[:, None, :-FORMS], trained, dim=-1)
            mix[self.columns >= count] = (_SHARPNESS * cosines).softmax(1).cpu()
        return mix

    def _given(self, types: set[str]) -> dict[str, Label]:
        """The labels of the schema that the source was saved with, and of `--schema`."""
        source = self.source
        with naming(source.options.schema):
            wanted = read_labels(source.schema) if source.schema else []
            Schema(wanted, list(self.trained.values()))
            check_types(wanted, {*types, *source.types})
        saved = read_labels(source.pipe.schema) if source.pipe.schema else []
        return {label.name: label for label in (*saved, *wanted)}

    def _start(self, label: Label) -> Label:
        """Only a label that is kept also keeps the types that it may join."""
        alike = (name for name in self.trained if label_words(name) == label_words(label.name))
        like = label.like or (label.name if label.name in self.trained else next(alike, None))
        (known,) = described(self.cfg, [like or label.name])
        keys = ["description", "aliases"] + ["head", "tail"] * self.source.keep
        settings = {key: getattr(label, key) or getattr(known, key) for key in keys}
        return replace(label, like=like, **settings)

    def _admit(self, label: Label, records: Sequence[Record]) -> Label:
        """Let the label join the types that it joins in the data."""
        if label.name not in self.own:
            return label
        links = [(r, link) for r in records for link in r.relations if link.label == label.name]
        for role in ("head", "tail"):
            types = sorted({record.entities[getattr(link, role)].label for record, link in links})
            only = Schema([Label(label.name, head=getattr(label, role))], [])
            if refused := [name for name in types if not only.allowed([name]).table.any()]:
                print(f"The {role} of '{label.name}' may now also be: {', '.join(refused)}")
                wider: Any = {role: [*getattr(label, role), *refused]}
                label = replace(label, **wider)
        return label
