"""One row for each relation, as CSV or on a terminal."""

import csv
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rich.console import Console, Group
from rich.measure import Measurement
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from ..data.record import Record
from .evidence import document_id, mention, one_line, quoted_relations

_HEADER = ["id", "head", "head_type", "label", "tail", "tail_type", "score", "sentence"]
_HEADER += ["doc_head_start", "doc_head_end", "doc_tail_start", "doc_tail_end"]
_HEADER += ["head_kb_id", "tail_kb_id", "meta"]


def inert(value: Any) -> Any:
    """Put a guard before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@"))
    return f"'{value}" if is_formula else value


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


def relation_table(records: list[Record]) -> Group:
    """The relations of some records, with a column for ids if they have any. Evidence follows
    the rows that it states.
    """
    with_ids = any(record.id is not None for record in records)
    names = ["Document"] * with_ids + ["Head", "Relation", "Tail", "Score"]
    blocks = [([[Text(name, "bold") for name in names]], "")]
    for record in records:
        source = [Text(document_id(record), "dim")] * with_ids
        rows: dict[str, list[list[Text]]] = {}
        for link, quote in quoted_relations(record):
            head, tail = (
                Text.assemble(mention(record, entity), (f" {one_line(entity.label)}", "dim"))
                for entity in (record.entities[link.head], record.entities[link.tail])
            )
            score = Text("" if link.score is None else f"{link.score:.2f}")
            row = [*source, head, Text(one_line(link.label), "cyan"), tail, score]
            rows.setdefault(quote if link.evidence else "", []).append(row)
        whole = one_line(record.text)
        blocks += [(found, "" if quote == whole else quote) for quote, found in rows.items()]
    columns = zip(*(row for found, _ in blocks for row in found))
    widths = [max(cell.cell_len for cell in column) for column in columns]
    return Group(*(part for block in blocks for part in _block(*block, widths)))


def _block(rows: list[list[Text]], quote: str, widths: list[int]) -> Iterator[Table | Padding]:
    """Each cell asks for its whole column's width, so that all the tables line up."""
    table = Table.grid(*(Column(overflow="fold") for _ in widths), padding=(0, 2))
    for row in rows:
        table.add_row(*map(_Wide, row, widths))
    yield table
    if quote:
        yield Padding.indent(Text(f"“{quote}”", "dim italic"), 2)


@dataclass
class _Wide:
    text: Text
    width: int

    def __rich_measure__(self, *_: Any) -> Measurement:
        return Measurement(1, self.width)

    def __rich_console__(self, *_: Any) -> Iterator[Text]:
        yield self.text


def print_table(records: list[Record]) -> None:
    if any(record.relations for record in records):
        Console().print(relation_table(records))
