"""A table to correct in a spreadsheet, in which every sentence and every entity has a row."""

import csv
from collections.abc import Iterable, Iterator
from pathlib import Path

from ...data.parts import split_at
from ...data.record import Link, Record
from ..evidence import document_id, mention, one_line, sentence_starts
from ..table import inert

_HEADER = ["head", "head_type", "label", "tail", "tail_type", "score", "text", "id"]


def write_sheet(records: Iterable[Record], path: Path) -> None:
    """Sentences that a relation joins stay together."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_HEADER)
        for record in records:
            for _, part in split_at(record, sentence_starts(record)[1:-1], 1):
                if text := one_line(part.text):
                    rows = ([*cells, text, document_id(record)] for cells in _rows(part))
                    writer.writerows(map(inert, row) for row in rows)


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
