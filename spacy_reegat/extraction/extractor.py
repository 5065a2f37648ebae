"""A loaded pipeline that turns tasks into records. The command, its workers and Ray all use it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from spacy.tokens import Doc

from ..data import DataError, Record, doc_to_record, record_to_doc
from ..data.parts import join, split
from ..data.task import Task
from ..data.tokens import tokenize
from ..gold import SPANS_KEY
from ..output import Labels
from ..output.evidence import sentence_offsets
from ..pipeline.components import active_relation_pipes, entity_finders, gather_relations
from ..pipeline.gpu import use_gpu
from ..pipeline.saving import digest
from .batches import BATCH_CHARACTERS, batches
from .settings import Settings, label_vectors

_NEAR_MISS = 0.1
"""The share of its threshold that a score must reach."""


class Description(NamedTuple):
    """What the main process needs to know of a pipeline that only its workers load."""

    lang: str
    digest: str
    labels: Labels
    thresholds: dict[str, float]
    label_vectors: dict[str, list[float]]


class Extractor:
    def __init__(self, settings: Settings) -> None:
        self.nlp = nlp = settings.load()
        self.gpu_id = settings.gpu_id
        self.pipes, self.finders = active_relation_pipes(nlp), entity_finders(nlp)
        self.spans_keys = [pipe.spans_key for pipe in self.pipes]
        self.labels = set(settings.labels)
        known = sorted({label for pipe in self.pipes for label in pipe.labels})
        if unknown := sorted(self.labels.difference(known)):
            raise ValueError(
                f"The pipeline has no label {', '.join(map(repr, unknown))}. "
                f"Its labels are: {', '.join(known)}."
            )
        self.thresholds = {k: v for pipe in self.pipes for k, v in _thresholds(pipe).items()}
        for pipe in self.pipes if settings.near_misses else ():
            _lower_thresholds(pipe)

    @property
    def description(self) -> Description:
        types = [name for finder in self.finders for name in self.nlp.pipe_labels.get(finder, ())]
        relations = self.labels or {label for pipe in self.pipes for label in pipe.labels}
        labels, vectors = Labels(types, sorted(relations)), label_vectors(self.nlp)
        return Description(
            self.nlp.lang or "xx", digest(self.nlp), labels, self.thresholds, vectors
        )

    def __call__(self, tasks: Sequence[Task | DataError]) -> list[Record | DataError]:
        """One result for each task, in order. A DataError stands for a record that failed."""
        use_gpu(self.gpu_id)  # Ray may call from another thread than the one that loaded
        good = [task for task in tasks if isinstance(task, Task)]
        try:
            found = self._extract(good)
        except Exception as error:
            if len(good) > 1:
                return [result for task in tasks for result in self([task])]
            found = iter([DataError(f"{good[0].record.place}: the pipeline failed: {error}")])
        return [next(found) if isinstance(task, Task) else task for task in tasks]

    def _extract(self, tasks: list[Task]) -> Iterator[Any]:
        limit = min(self.nlp.max_length, BATCH_CHARACTERS)
        joined = {}
        ordered = sorted(range(len(tasks)), key=lambda i: tasks[i].has_entities)
        for has_entities, group in groupby(ordered, key=lambda i: tasks[i].has_entities):
            parts = {i: split(tasks[i].record, limit) for i in group}
            flat = (Task(part) for pairs in parts.values() for _, part in pairs)
            done = (r for batch in batches(flat) for r in self._run(batch, has_entities))
            for i, pairs in parts.items():
                joined[i] = join(tasks[i].record, [(offset, next(done)) for offset, _ in pairs])
        return (joined[i] for i in range(len(tasks)))

    def _run(self, tasks: list[Any], has_entities: bool) -> list[Record]:
        for pipe, key in zip(self.pipes, self.spans_keys):
            pipe.spans_key = SPANS_KEY if has_entities else key
        # Without a memory zone the vocab would keep each word that it has ever seen.
        with self.nlp.memory_zone():
            docs = [self._doc(task.record, has_entities) for task in tasks]
            disable = self.finders if has_entities else []
            docs = list(self.nlp.pipe(docs, batch_size=len(docs), disable=disable))
            return [self._record(d, t.record.text) for d, t in zip(docs, tasks, strict=True)]

    def _doc(self, record: Record, has_entities: bool) -> Doc:
        if not (has_entities or record.tokens or record.sentences):
            return tokenize(self.nlp, record.text)
        doc = record_to_doc(record, self.nlp)
        if not has_entities:
            del doc.spans[SPANS_KEY]
            doc.set_ents([], default="missing")
        return doc

    def _record(self, doc: Doc, text: str) -> Record:
        if (key := self.pipes[-1].spans_key) in doc.spans and key != SPANS_KEY:
            doc.spans[SPANS_KEY] = list(doc.spans[key])
        record = doc_to_record(gather_relations(doc, self.pipes))
        if record.text != text:
            raise ValueError("its tokenizer changes the text, so offsets are lost.")
        record.sentences = record.sentences or sentence_offsets(doc, text)
        record.relations = [
            replace(link, score=round(link.score or 0.0, 4))
            for link in record.relations
            if not self.labels or link.label in self.labels
        ]
        return record


def _thresholds(pipe: Any) -> dict[str, float]:
    schema = pipe.schema or {}
    return {name: schema.get(name, {}).get("threshold", pipe.threshold) for name in pipe.labels}


def _lower_thresholds(pipe: Any) -> None:
    pipe.schema = {
        name: (pipe.schema or {}).get(name, {}) | {"threshold": _NEAR_MISS * threshold}
        for name, threshold in _thresholds(pipe).items()
    }
