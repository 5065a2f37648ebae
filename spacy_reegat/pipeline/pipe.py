"""The `reegat_rel` pipeline component."""

import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from threading import RLock
from typing import Any, Self, get_args

import torch
from spacy.language import Language
from spacy.tokens import Doc, Span, SpanGroup
from spacy.training import Example, validate_get_examples
from spacy.util import filter_spans
from thinc.api import Model

from ..doc.relation import REFERENCE, set_relations
from ..gold import SPANS_KEY, Gold, gold_entities
from ..layers.ready_weights import load_ready_made
from ..layers.relation_model import get_references
from ..layers.word_vectors import WordVectors
from ..pairs.candidates import Candidates, Ints, Mentions, Reach
from ..pairs.schema import Label, Schema, SchemaSetting, check_types, read_labels, write_labels
from ..pairs.targets import GoldMentions, Targets, align, check_labels
from ..pairs.windows import make_windows
from .components import entity_finders
from .entities import GUESSES
from .initializing import initialize
from .labels import make_schema, text_vectors
from .listening import ListeningPipe
from .ready_made import pipe_cfg
from .relating import Prediction, ReferenceMode, Relater
from .saved_settings import mend_config

REFERENCES_KEY = "references"

_LEARNED = {"max_sentence_gap", "max_distance", "reflexive", "multi_label", "mutual", "binary"}
_LOADING = RLock()


class RelationExtractor(ListeningPipe):
    """Finds relations between a doc's entities. docs/api.md describes the settings.

    `cfg` holds only what was learned from data, so a config can override every setting on loading.
    """

    def __init__(
        self,
        nlp: Language,
        model: Model,
        name: str,
        *,
        threshold: float,
        spans_key: str | None,
        attribute: str,
        schema: SchemaSetting | None,
        references: ReferenceMode | None,
        candidates: Candidates,
        overrides: Mapping[str, Any],
        binary_loss: bool,
        scorer: Callable[..., dict[str, Any]] | None,
        expects_entities: bool = True,
        ready_made: bool = False,
    ) -> None:
        if not 0 <= threshold <= 1:
            raise ValueError(f"The threshold must be from 0 to 1, not {threshold}.")
        if references not in (None, *get_args(ReferenceMode)):
            raise ValueError(f"references must be 'resolve', 'keep' or 'off', not {references!r}.")
        super().__init__(nlp, model, name)
        self.threshold = self._configured_threshold = threshold
        self.spans_key = spans_key
        self.attribute = attribute
        self.references = references
        self.candidates = candidates
        self.overrides = {key: value for key, value in overrides.items() if value is not None}
        self.binary_loss = binary_loss
        self.scorer = scorer
        self.expects_entities = expects_entities
        self.added_loss: Callable[[WordVectors, Sequence[Example]], Any] | None = None
        self.cfg: dict[str, Any] = pipe_cfg() if ready_made else {"labels": []}
        self._schema: tuple[Schema, torch.Tensor | None] | None = None
        self._wanted = None if schema is None else read_labels(schema)
        self._trained: tuple[dict[str, Any], Schema] | None = None
        self._finders = [pipe for n, pipe in nlp.components if n in entity_finders(nlp)]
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
        self._schema, self._wanted = self._read_schema(wanted), wanted

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    @property
    def reach(self) -> Reach:
        settings = map(self.setting, ("max_sentence_gap", "max_distance", "reflexive"))
        return Reach(*settings, self.cfg.get("cross_paragraphs", True))  # type: ignore[call-arg]

    def setting(self, name: str) -> Any:
        return self.overrides.get(name, self.cfg[name])

    def add_label(self, label: str) -> int:
        """Add a label for `initialize`. A model that reads labels as text also gives it at once."""
        if not isinstance(label, str) or not label:
            raise ValueError(f"A label must be a non-empty string, not {label!r}.")
        is_new = label not in self.labels
        if is_new and self.shim.is_ready and "text_encoder" not in self.cfg:
            raise ValueError(f"'{self.name}' cannot take the new label '{label}' once initialized.")
        self.cfg["added"] = list(dict.fromkeys([*self.cfg.get("added", ()), label]))
        self._schema = None
        return int(is_new)

    def entities(self, doc: Doc) -> Sequence[Span]:
        return doc.ents if self.spans_key is None else list(doc.spans.get(self.spans_key, ()))

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        docs = list(docs)
        relate = self._relater()
        self._require_entities(docs)
        return self.map_docs(
            lambda vectors: relate(vectors, [Mentions(d, self.entities(d)) for d in vectors.docs]),
            docs,
        )

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[Prediction]) -> None:
        for doc, (relations, mentions) in zip(docs, predictions):
            if mentions is not None:
                self._set_ids(doc, mentions)
            set_relations(doc, relations, self.attribute)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """In a pipeline that finds no entities, docs that have none are given the gold ones."""
        examples = list(examples)
        bare = [eg for eg in examples if not self._has_entities(eg.predicted)]
        if self.expects_entities and not self._finders and len(bare) == len(examples):
            for example in bare:
                spans = gold_entities(example.reference, self.spans_key)
                spans = align(spans, example.predicted, example.reference)
                example.predicted.spans[self.spans_key or SPANS_KEY] = spans
                example.predicted.set_ents(filter_spans(spans), default="outside")
            docs = [example.predicted for example in bare]
            self.set_annotations(docs, self.predict(docs))
        return super().score(examples, attribute=self.attribute, **settings)

    def loss(self, vectors: WordVectors, examples: Sequence[Example]) -> torch.Tensor:
        """It learns from the gold entities, and from the wrong ones that `reegat_ner` found."""
        golds = list(map(self.gold_pairs, examples))
        join, dropout = self.reach.max_sentence_gap > 0, self.model.attrs["dropout_rate"]
        windows = (w for m, pairs in golds for w in make_windows(m, pairs, join_sentences=join))
        targets = Targets([*self.cfg["labels"], *self.cfg.get("text_labels", ())], windows)
        loss: Any = 0
        if references := get_references(self.model):
            loss = references.loss(vectors, [mentions for mentions, _ in golds], dropout)
        loss = loss + self.shim.loss(vectors, targets, dropout, binary=self.cfg["binary"])
        return loss + self.added_loss(vectors, examples) if self.added_loss else loss

    def gold_pairs(self, example: Example) -> tuple[GoldMentions, Ints]:
        gold = Gold(example.reference, self.spans_key, self.attribute)
        check_labels(gold, [*self.cfg["labels"], *self.cfg.get("text_labels", ())])
        mentions = GoldMentions(example.predicted, gold, example.predicted.spans.pop(GUESSES, ()))
        pairs = mentions.judged(self.candidates(mentions, self.reach))
        if "descriptions" in self.cfg and gold.judged is None:
            pairs = self._trained_schema().possible(pairs, [span.label_ for span in mentions.spans])
        return mentions, pairs

    def _trained_schema(self) -> Schema:
        if self._trained is None or self._trained[0] is not self.cfg:
            self._trained = self.cfg, make_schema({**self.cfg, "added": ()}, None, self.name)
        return self._trained[1]

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
        descriptions: Mapping[str, Any] | None = None,
        from_ready_made: bool = False,
    ) -> None:
        """Learn the labels and the reach from the data, and build the model. If that fails, the
        pipe stays as it was.
        """
        validate_get_examples(get_examples, "RelationExtractor.initialize")
        parts = [self, *(shim for node in self.model.walk() for shim in node.shims)]
        cfg, before = self.cfg, [dict(vars(part)) for part in parts]
        try:
            initialize(self, get_examples, nlp, labels, descriptions, from_ready_made)
        except BaseException:
            for part, state in zip(parts, before):
                vars(part).update(state)
            self.cfg = cfg
            raise
        self._untouched, self._schema = False, None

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
            self._relater()  # so that loading needs no encoder for the schema's new labels
        for key in ("threshold", "schema"):
            self.cfg.pop(key, None)
        if self.threshold != self._configured_threshold:
            self.cfg["threshold"] = self.threshold
        if self._wanted is not None:
            self.cfg["schema"] = self.schema

    def _prepare_to_load(self) -> None:
        self.cfg, self._untouched, self._schema = {"labels": []}, False, None
        if references := get_references(self.model):
            references.initialize(None)

    def _check_loaded(self) -> Self:
        self.threshold = self.cfg.pop("threshold", self.threshold)
        if (saved := self.cfg.pop("schema", None)) and self._wanted is None:
            self._wanted = read_labels(saved)
        if self.shim.is_ready:
            if len(self.cfg["labels"]) != self.shim.cfg["labels"] or _LEARNED - self.cfg.keys():
                raise ValueError(f"The 'cfg' file of '{self.name}' does not fit its model.")
            self._relater()
        return self

    def _read_schema(self, wanted: Sequence[Label] | None) -> tuple[Schema, torch.Tensor | None]:
        self.require_weights()
        schema = make_schema(self.cfg, wanted, self.name)
        if types := {name for pipe in self._finders for name in getattr(pipe, "labels", ())}:
            check_types(wanted or (), types)
        return schema, text_vectors(self.cfg, schema.texts)

    def _relater(self) -> Relater:
        with _LOADING:
            schema, texts = self._schema = self._schema or self._read_schema(self._wanted)
        has_references = get_references(self.model) is not None
        if self.references in ("resolve", "keep") and not has_references:
            raise ValueError(
                f"'{self.name}' cannot take references = '{self.references}': its training data "
                f"had none. They are entities of the type {REFERENCE}, with a cluster."
            )
        return Relater(
            self.model,
            self.candidates,
            self.reach,
            schema,
            texts=None if texts is None else texts.to(self.shim.device),
            text_offset=self.cfg.get("text_offset", 0.0),
            threshold=self.threshold,
            references=self.references or ("resolve" if has_references else "off"),
            binary=self.cfg["binary"],
            multi_label=self.setting("multi_label"),
            mutual=self.setting("mutual"),
        )

    def _set_ids(self, doc: Doc, mentions: Sequence[Span]) -> None:
        ids = {(span.start, span.end): span.id for span in mentions}
        for entity in doc.ents:
            for token in entity:
                token.ent_id = ids.get((entity.start, entity.end), entity.id)
        for key in {self.spans_key or SPANS_KEY, SPANS_KEY} & doc.spans.keys():
            spans = list(doc.spans[key])
            for span in spans:
                span.id = ids.get((span.start, span.end), span.id)
            doc.spans[key] = SpanGroup(doc, name=key, attrs=doc.spans[key].attrs, spans=spans)
        doc.spans[REFERENCES_KEY] = [s for s in mentions if s.label_ == REFERENCE and s.id]

    def _has_entities(self, doc: Doc) -> bool:
        if self.spans_key is None:
            return doc.has_annotation("ENT_IOB")
        return self.spans_key in doc.spans

    def _require_entities(self, docs: Sequence[Doc]) -> None:
        docs = [doc for doc in docs if len(doc)]
        if not docs or not self.expects_entities or any(map(self._has_entities, docs)):
            return
        # `spacy evaluate` gives bare text, and has no hook before `score`.
        callers = (frame.f_code for frame, _ in traceback.walk_stack(None))
        if not self._finders and Language.evaluate.__code__ in callers:
            return
        source = "doc.ents" if self.spans_key is None else f"doc.spans['{self.spans_key}']"
        raise ValueError(
            f"'{self.name}' relates the entities in {source}, but nothing has set them. Add a "
            "component that finds entities before it, such as 'ner' or 'entity_ruler', or pass "
            f"docs with {source} set. To train on gold entities alone, read the corpora with "
            "spacy-reegat.Corpus.v1."
        )
