"""Cutting long training docs into passages."""

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from spacy.language import Language

from ..data import Record, record_to_doc
from ..doc.sentences import sentence_bounds

_PASSAGE_CHARACTERS = 1200


def cut_passages(record: Record, nlp: Language) -> Iterator[Record]:
    """Cut a long doc at sentence breaks that no annotation crosses, so that batches stay small."""
    if len(record.text) <= 2 * _PASSAGE_CHARACTERS or record.level == "entity":
        yield record
        return
    entities = record.entities
    pairs = [(link.head, link.tail) for link in record.relations] + (record.judged or [])
    crossings = np.zeros(len(record.text) + 1, dtype=np.int64)
    for head, tail in [*pairs, *((i, i) for i in range(len(entities)))]:
        crossings[min(entities[head].start, entities[tail].start) + 1] += 1
        crossings[max(entities[head].end, entities[tail].end)] -= 1
    crossed = np.cumsum(crossings) > 0
    doc = record_to_doc(record, nlp)
    cuts = [0]
    for start in (doc[i].idx for i in sentence_bounds(doc)[1:-1].tolist()):
        if start - cuts[-1] >= _PASSAGE_CHARACTERS / 2 and not crossed[start]:
            cuts.append(start)
    parts = [
        Record(
            record.text[start:end],
            id=record.id,
            sentences=None if record.sentences is None else [],
            judged=None if record.judged is None else [],
            place=record.place,
        )
        for start, end in zip(cuts, [*cuts[1:], None])
    ]
    homes = []
    for entity in entities:
        index = bisect_right(cuts, entity.start) - 1
        homes.append((parts[index], len(parts[index].entities)))
        parts[index].entities.append(entity.shifted(-cuts[index]))
    for link in record.relations:
        part, head = homes[link.head]
        part.relations.append(replace(link, head=head, tail=homes[link.tail][1]))
    for head, tail in record.judged or ():
        homes[head][0].judged.append((homes[head][1], homes[tail][1]))  # type: ignore[union-attr]
    for start, end in record.sentences or ():
        index = bisect_right(cuts, start) - 1
        parts[index].sentences.append((start - cuts[index], end - cuts[index]))  # type: ignore[union-attr]
    yield from parts
