"""The `reegat_ner` pipeline component."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import Any

import numpy as np
from spacy.attrs import ENT_IOB
from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span
from spacy.training import Example, validate_get_examples
from spacy.util import filter_spans
from thinc.api import Model
from torch import Tensor

from ..doc.relation import REFERENCE
from ..doc.words import Words
from ..gold import SPANS_KEY, get_judged_types, gold_entities, offsets
from ..layers.span_model import SpanSizes
from ..layers.word_vectors import WordVectors
from ..pairs.spans import Found, SpanTruth, select_spans
from ..pairs.targets import align
from .listening import ListeningPipe

GUESSES = "reegat/guesses"
"""The span group in which training leaves the found entities for the relation pipe."""

_MIN_WORDS, _MAX_WORDS = 16, 64
_BEGIN, _INSIDE = 3, 1


class EntityFinder(ListeningPipe):
    """Sets `doc.ents` and, if its training data had nested entities, `doc.spans["entities"]`."""

    def __init__(self, nlp: Language, model: Model, name: str, *, threshold: float) -> None:
        super().__init__(nlp, model, name)
        self.threshold = threshold
        self.cfg: dict[str, Any] = {"labels": [], "nested": False}

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.cfg["labels"])

    @property
    def label_data(self) -> list[str]:
        return list(self.labels)

    def add_label(self, label: str) -> int:
        """Add a type before `initialize`."""
        if label in self.labels:
            return 0
        if self.shim.is_ready:
            raise ValueError(f"'{self.name}' cannot take the new type '{label}' once initialized.")
        self.cfg["labels"].append(label)
        return 1

    def predict(self, docs: Iterable[Doc]) -> list[list[Span]]:
        self.require_weights()
        return self.map_docs(self._find, list(docs))

    def set_annotations(self, docs: Iterable[Doc], found: Iterable[list[Span]]) -> None:
        for doc, spans in zip(docs, found):
            if self.cfg["nested"]:
                doc.spans[SPANS_KEY] = sorted([*doc.ents, *spans])
                spans = filter_spans(spans)
            doc.set_ents([*doc.ents, *spans], default="outside")

    def loss(self, vectors: WordVectors, examples: Sequence[Example]) -> Tensor:
        truths = [self._truth(example) for example in examples]
        dropout = self.model.attrs["dropout_rate"]
        loss, found = self.shim.learn(vectors, truths, self.threshold, dropout)
        for truth, spans in zip(truths, found):
            truth.words.doc.spans[GUESSES] = self._spans(truth.words, spans)
        return loss

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        labels: Sequence[str] | None = None,
    ) -> None:
        validate_get_examples(get_examples, "EntityFinder.initialize")
        types: set[str] = set()
        longest, nested = _MIN_WORDS, False
        for example in get_examples():
            spans = _judged_entities(example.reference)[0]
            types.update(span.label_ for span in spans)
            longest = max(longest, *map(len, spans), 0)
            nested |= len(filter_spans(spans)) < len(set(map(offsets, spans)))
        known = () if self.shim.is_ready else self.labels
        labels = list(dict.fromkeys([*known, *(labels or sorted(types))]))
        if not labels:
            raise ValueError(f"The training data for '{self.name}' has no entities.")
        sample = [example.predicted for example in islice(get_examples(), 10)]
        self.model.initialize(X=sample, Y=SpanSizes(len(labels), min(longest, _MAX_WORDS)))
        self.cfg = {"labels": labels, "nested": nested}

    def score(self, examples: Iterable[Example], **_: Any) -> dict[str, Any]:
        """Exact characters and type, over nested entities too, for the types that were judged."""
        scores: dict[str, PRFScore] = {}
        for example in examples:
            gold, judged = _judged_entities(example.reference)
            found = gold_entities(example.predicted)
            for label in {
                s.label_ for s in (*gold, *found) if judged is None or s.label_ in judged
            }:
                sets = ({offsets(s) for s in spans if s.label_ == label} for spans in (found, gold))
                scores.setdefault(label, PRFScore()).score_set(*sets)
        total = sum(scores.values(), PRFScore()).to_dict()
        by_type = {label: score.to_dict() for label, score in scores.items()}
        return {**{f"ents_{key}": value for key, value in total.items()}, "ents_per_type": by_type}

    def _find(self, vectors: WordVectors) -> list[list[Span]]:
        """What an earlier component has set or blocked stays."""
        docs = [Words(doc) for doc in vectors.docs]
        results = []
        for words, found in zip(docs, self.shim.find(vectors, docs, self.threshold)):
            marks = words.doc.to_array(ENT_IOB)[words.tokens]
            if (taken := (marks == _BEGIN) | (marks == _INSIDE)).any():
                found = [span for span in found if not np.any(taken[span.start : span.end])]
            results.append(self._spans(words, found))
        return results

    def _spans(self, words: Words, found: Iterable[Found]) -> list[Span]:
        labels, kept = self.cfg["labels"], select_spans(found, nested=self.cfg["nested"])
        return [words.span(span.start, span.end, labels[span.type]) for span in kept]

    def _truth(self, example: Example) -> SpanTruth:
        spans, judged = _judged_entities(example.reference)
        if unknown := {span.label_ for span in spans}.difference(self.labels):
            raise ValueError(
                f"Unknown entity type '{min(unknown)}'. '{self.name}' was initialized with: "
                f"{', '.join(self.labels)}. Initialize it on data with all the types."
            )
        spans = align(spans, example.predicted, example.reference)
        return SpanTruth.of(Words(example.predicted, spans), spans, self.labels, judged)


def _judged_entities(doc: Doc) -> tuple[list[Span], list[str] | None]:
    """A gold doc's names of the types that were looked for, and those types."""
    judged = get_judged_types(doc)
    if judged is None and not (SPANS_KEY in doc.spans or doc.has_annotation("ENT_IOB")):
        judged = []
    spans = [span for span in gold_entities(doc) if span.label_ != REFERENCE]
    return [span for span in spans if judged is None or span.label_ in judged], judged
