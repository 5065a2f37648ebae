"""Other names in the same sentences, so that little data teaches the wording round a name."""

import random
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate

from ..data import Entity, Record
from ..data.checks import UNTYPED
from ..doc.relation import REFERENCE

_SHARE = 0.5


class NameSwapper:
    """Replaces half of a record's entities with others of their type from `records`. It draws from
    `random`, which training seeds for each epoch.
    """

    def __init__(self, records: Sequence[Record]) -> None:
        self.names: defaultdict[str, list[str]] = defaultdict(list)
        for record in records:
            for entity in record.entities:
                self.names[entity.label].append(record.text[entity.start : entity.end])

    def __call__(self, record: Record) -> Record:
        chosen = [entity for entity in _swappable(record) if random.random() < _SHARE]
        if not chosen:
            return record
        links = [replace(link, evidence=None) for link in record.relations]
        edits = sorted((e.start, e.end, random.choice(self.names[e.label])) for e in chosen)
        return edit_text(replace(record, relations=links, tokens=None), edits)


def edit_text(record: Record, edits: list[tuple[int, int, str]], *, after: bool = False) -> Record:
    """Replace sorted ranges. With `after`, an insertion at an entity's end stays outside it."""
    ends = [end for _, end, _ in edits]
    shifts = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]

    def moved(offset: int) -> int:
        return offset + shifts[bisect_right(ends, offset)]

    kept = zip([0, *ends], [*(start for start, _, _ in edits), None], [*(e[2] for e in edits), ""])
    return replace(
        record,
        text="".join(record.text[start:end] + new for start, end, new in kept),
        entities=[
            replace(e, start=moved(e.start), end=moved(e.end - after) + after)
            for e in record.entities
        ],
        sentences=record.sentences and [(moved(s), moved(e)) for s, e in record.sentences],
    )


def _swappable(record: Record) -> list[Entity]:
    """Typed entities that are mentioned once, overlap no other, and lie within a sentence.

    Where there is no type, the name itself may be all that tells the label. A record that judges
    no relation is there for its references, which need their names.
    """
    if record.level != "mention" or record.judged_labels == []:
        return []
    clusters = Counter(entity.cluster for entity in record.entities if entity.cluster)
    depth = Counter(i for entity in record.entities for i in range(entity.start, entity.end))
    edges = {edge for sentence in record.sentences or () for edge in sentence}
    return [
        entity
        for entity in record.entities
        if entity.label not in (UNTYPED, REFERENCE) and clusters[entity.cluster] < 2
        if all(depth[i] == 1 for i in range(entity.start, entity.end))
        if edges.isdisjoint(range(entity.start + 1, entity.end))
    ]
