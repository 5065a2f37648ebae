"""A table to correct in a spreadsheet, in which every sentence and every entity has a row."""

import csv
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from ...data.parts import split_at
from ...data.record import Link, Record
from ..evidence import LONGEST, document_id, mention, one_line, sentence_starts
from ..table import inert

_HEADER = ["head", "head_type", "label", "tail", "tail_type", "score", "text", "id"]


def write_sheet(records: Iterable[Record], path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_HEADER)
        for record in records:
            for part in _passages(record):
                if text := _cell(part):
                    rows = ([*cells, text, document_id(record)] for cells in _rows(part))
                    writer.writerows(map(inert, row) for row in rows)


def _cell(record: Record) -> str:
    """One line, but for the breaks between sentences: a heading would run into its text."""
    sentences = (record.text[start:end] for start, end in pairwise(sentence_starts(record)))
    parts = (one_line(s) + ("\n\n" if "\n" in s[len(s.rstrip()) :] else " ") for s in sentences)
    return "".join(parts).strip()


def _passages(record: Record) -> Iterator[Record]:
    """Sentences that a relation joins stay together. Each row repeats its passage, so a long one
    is cut down to excerpts where evidence says which sentences matter.
    """
    for part in _sentences(record).values():
        if len(part.text) > LONGEST and part.relations and all(x.evidence for x in part.relations):
            yield from _excerpts(part)
        else:
            yield part


def _sentences(record: Record) -> dict[int, Record]:
    return dict(split_at(record, sentence_starts(record)[1:-1], 1))


def _excerpts(record: Record) -> Iterator[Record]:
    """The sentences of a relation's head, tail and evidence, with all the relations that need no
    others: a pair that is left out would read as unrelated.
    """
    sentences = _sentences(replace(record, relations=[], judged=None))
    starts = list(sentences)

    def home(offset: int) -> int:
        return bisect_right(starts, offset) - 1

    members: list[list[int]] = [[] for _ in starts]
    for index, entity in enumerate(record.entities):
        members[home(entity.start)].append(index)
    ending: list[list[tuple[frozenset[int], Link]]] = [[] for _ in starts]
    for link in record.relations:
        assert link.evidence is not None
        start, end = link.evidence
        ends = (home(record.entities[index].start) for index in (link.head, link.tail))
        needed = frozenset([*ends, *range(home(start), home(end - 1) + 1)])
        ending[max(needed)].append((needed, link))
    groups = {needed for links in ending for needed, _ in links if len(needed) > 1}
    groups |= {frozenset([number]) for number in set(range(len(starts))).difference(*groups)}
    for group in sorted(map(sorted, groups), key=lambda group: group[::-1]):
        excerpt, places = Record(""), dict[int, int]()
        for number in group:
            shift = len(excerpt.text) - starts[number]
            excerpt.text += sentences[starts[number]].text + " "
            for index in members[number]:
                places[index] = len(excerpt.entities)
                excerpt.entities.append(record.entities[index].shifted(shift))
            excerpt.relations += [
                Link(places[link.head], places[link.tail], link.label, link.score)
                for needed, link in ending[number]
                if needed.issubset(group)
            ]
        yield excerpt


def _rows(record: Record) -> Iterator[list[object]]:
    """An entity in no relation stands with its neighbour and no label, which reads as unrelated."""
    entities, links = record.entities, list(record.relations)
    listed = {index for link in links for index in (link.head, link.tail)}
    order = sorted(range(len(entities)), key=lambda index: entities[index].start)
    for place, index in enumerate(order):
        if index not in listed and len(order) > 1:
            pair = order[min(place, len(order) - 2) :][:2]
            links.append(Link(pair[0], pair[1], ""))
            listed.update(pair)
    for link in links:
        ends = entities[link.head], entities[link.tail]
        head, tail = ([mention(record, entity), one_line(entity.label)] for entity in ends)
        yield [*head, one_line(link.label), *tail, link.score]
    if not links:
        yield [""] * 6
