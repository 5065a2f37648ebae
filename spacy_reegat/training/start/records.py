"""The data of a run that must not forget: your records with the source's entities among yours,
and texts on which only the source is imitated.
"""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.resources import files

from ...data import Entity, Record, read_records
from ...data.checks import UNTYPED
from ...data.folders import PREPARED
from ...data.tokens import tokenize
from ...doc.kinds import kind_of
from ...doc.relation import REFERENCE
from ...gold import offsets
from ...pipeline.components import relation_pipes
from ..split import labels_of
from .source import Source

_LEAST_EARLIER = 100
_LEAST_SAMPLES = 6
_MARKED_SHARE = 0.5


def keep_labels(source: Source, train: list[Record], dev: list[Record]) -> None:
    """Make the records unjudged for the labels that they lack, and give them the source's entities
    of the types that nobody looked for.
    """
    records = [*train, *dev]
    labels, found = sorted(labels_of(records)), list(_find(source, [r.text for r in records]))
    types = {entity.label for record in records for entity in record.entities}
    marked = types if _marks_all_entities(records, found) else set()
    for name in sorted(types.difference(source.types)):
        if same := [other for other in source.types if kind_of(name) == other]:
            print(f"Your type '{name}' stays beside '{same[0]}'. If they are one, rename yours.")
    completed = []
    for record, entities in zip(records, found):
        judged = marked if record.judged_types is None else marked & set(record.judged_types)
        own = [_typed(entity, entities) for entity in record.entities]
        own += [e for e in entities if e.label not in judged and not _overlapping(e, own)]
        record = replace(record, entities=own)
        record.judged_labels = labels if record.judged_labels is None else record.judged_labels
        if record.judged_types is not None:
            record.judged_types = list(dict.fromkeys([*record.judged_types, *source.types]))
        completed.append(record)
    if added := sum(len(new.entities) - len(old.entities) for new, old in zip(completed, records)):
        print(f"Adding {added:,} entities that {source.name} finds and your data does not mark.")
    train[:], dev[:] = completed[: len(train)], completed[len(train) :]


def rehearsal_records(source: Source, train: Sequence[Record]) -> list[Record]:
    """Texts for the labels and the references that are kept. They judge no relation."""
    taken, types = {r.text for r in train}, {e.label for r in train for e in r.entities}
    if source.keep:
        records = _earlier(source, max(len(train), _LEAST_EARLIER)) + _samples(source)
        judged = None if types <= {*source.types, REFERENCE} else source.types
    elif source.references and _finds_by_spans(source):
        records, judged = _samples(source)[: max(len(train) // 4, _LEAST_SAMPLES)], []
    else:
        return []
    return [
        replace(r, judged_labels=[], judged_types=r.judged_types or judged)
        for text, r in {record.text: record for record in records}.items()
        if text not in taken
    ]


def sample_texts() -> list[str]:
    """Model-written passages that state many common relations, most with a reference."""
    return (files(__package__) / "samples.txt").read_text(encoding="utf8").splitlines()


def _earlier(source: Source, count: int) -> list[Record]:
    """Some of the texts that the source was trained on, if they still lie beside it."""
    path = source.nlp.path and source.nlp.path.resolve().parent / PREPARED / "train.jsonl"
    if not (path and path.is_file()):
        return []
    records = list(read_records(path))
    records = random.Random(0).sample(records, min(count, len(records)))
    print(f"Rehearsing on {len(records):,} texts from {path}.")
    return [replace(record, relations=[], judged=None, unjudged=[]) for record in records]


def _samples(source: Source) -> list[Record]:
    if source.nlp.lang != "en" or not source.finders:
        return []
    texts = sample_texts()
    return [Record(text, found) for text, found in zip(texts, _find(source, texts))]


def _finds_by_spans(source: Source) -> bool:
    """spaCy's own finders would learn a type from any entity, judged or not."""
    return all(source.nlp.get_pipe_meta(name).factory == "reegat_ner" for name in source.finders)


def _find(source: Source, texts: Sequence[str]) -> Iterator[list[Entity]]:
    nlp, off = source.nlp, [pipe.name for pipe in relation_pipes(source.nlp)]
    for doc in nlp.pipe((tokenize(nlp, text) for text in texts), disable=off):
        yield [Entity(*offsets(span), span.label_) for span in source.pipe.entities(doc)]


def _marks_all_entities(records: Sequence[Record], found: Sequence[list[Entity]]) -> bool:
    """A table, and much other data, marks only the entities that it relates."""
    related = sum(len({i for x in r.relations for i in (x.head, x.tail)}) for r in records)
    types = {entity.label for record in records for entity in record.entities}
    hits = [
        bool(_overlapping(entity, record.entities))
        for record, entities in zip(records, found)
        for entity in entities
        if entity.label in types
    ]
    has_others = related < sum(len(record.entities) for record in records)
    return has_others and sum(hits) >= _MARKED_SHARE * len(hits)


def _typed(entity: Entity, found: Sequence[Entity]) -> Entity:
    others = _overlapping(entity, found) if entity.label == UNTYPED else []
    return replace(entity, label=others[-1].label) if others else entity


def _overlapping(entity: Entity, others: Sequence[Entity]) -> list[Entity]:
    return [other for other in others if other.start < entity.end and entity.start < other.end]
