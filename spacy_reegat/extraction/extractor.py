"""A loaded pipeline that turns tasks into records. The command, its workers and Ray all use it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..data import DataError, Record, doc_to_record, record_to_doc
from ..data.parts import join, split
from ..data.task import Task
from ..data.tokens import tokenize
from ..gold import SPANS_KEY
from ..layers.shipped import NAME
from ..output import Labels
from ..output.evidence import sentence_offsets
from ..pipeline.components import active_relation_pipes, entity_finders, gather_relations
from ..pipeline.gpu import use_gpu
from ..pipeline.saving import digest, load_pipeline
from .batches import BATCH_CHARACTERS, batches


@dataclass(frozen=True)
class Settings:
    """The GPU, and all that decides the results. The default `model` is the ready-made one."""

    model: str | None = None
    threshold: float | None = None
    labels: tuple[str, ...] = ()
    gpu_id: int = -1

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ValueError(f"The threshold must be from 0 to 1, not {self.threshold}.")

    def load(self) -> Language:
        use_gpu(self.gpu_id)
        return load_pipeline(self.model or NAME)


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
        if settings.threshold is not None:
            for pipe in self.pipes:
                pipe.threshold = settings.threshold

    @property
    def description(self) -> tuple[str, str, Labels]:
        types = [name for finder in self.finders for name in self.nlp.pipe_labels.get(finder, ())]
        relations = self.labels or {label for pipe in self.pipes for label in pipe.labels}
        return self.nlp.lang or "xx", digest(self.nlp), Labels(types, sorted(relations))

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
