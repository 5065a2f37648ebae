"""A record as the passages that the view draws, each with its tags and arrows."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from ..data.record import Record
from .evidence import mention, one_line, sentence_starts

PASSAGE = 2000
"""A long text is drawn in passages of at least this many characters, as they scroll into sight."""


class _Tag(NamedTuple):
    """An entity's tag, or a stand-in for one that is named outside the evidence."""

    start: int
    end: int
    type: str
    stands_for: str = ""


def passages(record: Record, marks: Sequence[str]) -> Iterator[tuple[str, Any]]:
    tags = [_Tag(entity.start, entity.end, one_line(entity.label)) for entity in record.entities]
    arrows = list(_arrows(record, tags))
    cuts = _cuts(record, [(tag, tag) for tag in tags] + [(tags[a], tags[b]) for a, b in arrows])
    found: list[dict[str, Any]] = [{"start": cut, "entities": [], "links": []} for cut in cuts[:-1]]
    places = []
    for tag in tags:
        number = bisect_right(cuts, tag.start) - 1
        entities, origin = found[number]["entities"], cuts[number]
        places.append((number, len(entities)))
        entities.append([tag.start - origin, tag.end - origin, tag.type, tag.stands_for])
    for link, (first, second), mark in zip(record.relations, arrows, marks, strict=True):
        (number, head), (_, tail) = places[first], places[second]
        found[number]["links"].append([head, tail, one_line(link.label), link.score, mark])
    return zip((record.text[start:end] for start, end in pairwise(cuts)), found)


def _arrows(record: Record, tags: list[_Tag]) -> Iterator[list[int]]:
    """The two tags of each relation, which lie in its evidence. Adds the stand-ins to `tags`."""
    clusters: dict[str, list[tuple[int, int]]] = defaultdict(list)
    for index, entity in sorted(enumerate(record.entities), key=lambda pair: pair[1].start):
        if entity.cluster:
            clusters[entity.cluster].append((entity.start, index))
    stand_ins: dict[_Tag, int] = {}

    def within(index: int, start: int, end: int) -> int:
        entity = record.entities[index]
        if start <= entity.start < end:
            return index
        mentions = clusters[entity.cluster]
        position = bisect_left(mentions, (start,))
        if position < len(mentions) and mentions[position][0] < end:
            return mentions[position][1]
        tag = _Tag(start, start + 1, tags[index].type, mention(record, entity))
        if stand_ins.setdefault(tag, len(tags)) == len(tags):
            tags.append(tag)
        return stand_ins[tag]

    for link in record.relations:
        yield [within(i, *link.evidence) if link.evidence else i for i in (link.head, link.tail)]


def _cuts(record: Record, joined: list[tuple[_Tag, _Tag]]) -> list[int]:
    """Passage boundaries: sentence starts that no tag or arrow crosses."""
    cuts = [0]
    if len(record.text) > PASSAGE:
        covered = sorted((min(a.start, b.start), max(a.end, b.end)) for a, b in joined)
        reach = list(accumulate((end for _, end in covered), max, initial=0))
        for start in sentence_starts(record)[:-1]:
            if start - cuts[-1] >= PASSAGE and reach[bisect_right(covered, (start,))] <= start:
                cuts.append(start)
    return [*cuts, len(record.text)]
