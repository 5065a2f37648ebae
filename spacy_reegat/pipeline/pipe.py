"""The `reegat_rel` pipeline component."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, get_args

import torch
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from thinc.api import Model

from ..doc.relation import REFERENCE, set_relations
from ..gold import Gold
from ..layers.relation_model import get_references
from ..layers.word_vectors import WordVectors
from ..pairs.candidates import Candidates, Ints, Mentions, Reach
from ..pairs.schema import SchemaSetting
from ..pairs.targets import GoldMentions, Targets, check_labels
from ..pairs.windows import make_windows
from . import given
from .entities import GUESSES
from .initializing import initialize, unchanged_on_failure
from .relating import Prediction, ReferenceMode, Relater
from .schema_pipe import SchemaPipe


class RelationExtractor(SchemaPipe):
    """Finds relations between a doc's entities. docs/api.md describes the settings."""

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
        if references not in (None, *get_args(ReferenceMode)):
            raise ValueError(f"references must be 'resolve', 'keep' or 'off', not {references!r}.")
        super().__init__(
            nlp, model, name, threshold=threshold, schema=schema, ready_made=ready_made
        )
        self.spans_key = spans_key
        self.attribute = attribute
        self.references = references
        self.candidates = candidates
        self.overrides = {key: value for key, value in overrides.items() if value is not None}
        self.binary_loss = binary_loss
        self.scorer = scorer
        self.expects_entities = expects_entities
        self.added_loss: Callable[[WordVectors, Sequence[Example]], Any] | None = None

    @property
    def reach(self) -> Reach:
        settings = map(self.setting, ("max_sentence_gap", "max_distance", "reflexive"))
        return Reach(*settings, self.cfg.get("cross_paragraphs", True))  # type: ignore[call-arg]

    def setting(self, name: str) -> Any:
        return self.overrides.get(name, self.cfg[name])

    def entities(self, doc: Doc) -> Sequence[Span]:
        return given.entities(doc, self.spans_key)

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        docs = list(docs)
        relate = self._relater()
        if self.expects_entities:
            given.require(docs, self.spans_key, self.name, has_finders=bool(self._finders))
        return self.map_docs(
            lambda vectors: relate(vectors, [Mentions(d, self.entities(d)) for d in vectors.docs]),
            docs,
        )

    def set_annotations(self, docs: Iterable[Doc], predictions: Iterable[Prediction]) -> None:
        for doc, (relations, mentions) in zip(docs, predictions):
            if mentions is not None:
                given.set_ids(doc, mentions, self.spans_key)
            set_relations(doc, relations, self.attribute)

    def score(self, examples: Iterable[Example], **settings: Any) -> dict[str, Any]:
        """In a pipeline that finds no entities, docs that have none are given the gold ones."""
        examples = list(examples)
        docs = [example.predicted for example in examples]
        if self.expects_entities and not self._finders and given.are_bare(docs, self.spans_key):
            for example in examples:
                given.give_gold(example, self.spans_key)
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
            types = [span.label_ for span in mentions.spans]
            pairs = self.read_schema(None, added=())[0].allowed(types).possible(pairs)
        return mentions, pairs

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
        with unchanged_on_failure(self):
            initialize(self, get_examples, nlp, labels, descriptions, from_ready_made)
        self._untouched = False

    def check_settings(self) -> None:
        self._relater()

    def _relater(self) -> Relater:
        self.require_weights()
        schema, texts = self.read_schema(self._wanted, added=self.cfg.get("added", ()))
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
