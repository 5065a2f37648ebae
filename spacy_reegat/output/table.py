"""One row for each relation, as CSV or on a terminal."""

import csv
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ..data.record import Record
from .evidence import mention, one_line, quoted_relations

_HEADER = ["id", "head", "head_type", "label", "tail", "tail_type", "score", "sentence"]
_HEADER += ["doc_head_start", "doc_head_end", "doc_tail_start", "doc_tail_end"]
_HEADER += ["head_kb_id", "tail_kb_id", "meta"]


def inert(value: Any, *, guard: str = "'") -> Any:
    """Put a guard before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@"))
    return guard + value if is_formula else value


def write_csv(records: Iterable[Record], path: Path) -> None:
    """Write with a byte order mark, without which Excel does not read UTF-8."""
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_HEADER)
        for record in records:
            meta = json.dumps(record.meta, ensure_ascii=False) if record.meta else ""
            for link, sentence in quoted_relations(record):
                head, tail = record.entities[link.head], record.entities[link.tail]
                row = [record.id, mention(record, head), head.label, link.label]
                row += [mention(record, tail), tail.label]
                offsets = head.start, head.end, tail.start, tail.end
                cells = [*row, link.score, sentence, *offsets, head.kb_id, tail.kb_id]
                cells = [one_line(cell) if isinstance(cell, str) else cell for cell in cells]
                writer.writerow([*map(inert, cells), meta])


def relation_table(records: list[Record]) -> Table:
    """The relations of some records, with a column for ids if they have any."""
    with_ids = any(record.id is not None for record in records)
    names = ["Document"] * with_ids + ["Head", "Relation", "Tail", "Score"]
    table = Table(*(Column(name, overflow="fold") for name in names), box=None, pad_edge=False)
    for record in records:
        source = [Text("" if record.id is None else one_line(str(record.id)), "dim")] * with_ids
        for link in record.relations:
            head, tail = (
                Text.assemble(mention(record, entity), (f" {one_line(entity.label)}", "dim"))
                for entity in (record.entities[link.head], record.entities[link.tail])
            )
            score = "" if link.score is None else f"{link.score:.2f}"
            table.add_row(*source, head, Text(one_line(link.label), "cyan"), tail, score)
    return table


def print_table(records: list[Record]) -> None:
    if any(record.relations for record in records):
        Console().print(relation_table(records))
