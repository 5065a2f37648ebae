"""A folder with the node and relationship files of `neo4j-admin database import`."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..data.record import Record
from .graph import GraphOptions, build_graph

_NODE_HEADER = [":ID", ":LABEL", "name", "type", "kb_id", "count:long", "aliases:string[]"]
_EDGE_HEADER = [":START_ID", ":END_ID", ":TYPE", "count:long", "score:double"]
_EDGE_HEADER += ["sentences:string[]", "documents:string[]"]
_CALL = re.compile(r"=|[-+@].*(?:\w\(|\|.*!)")


def write_neo4j(records: Iterable[Record], folder: Path, options: GraphOptions) -> None:
    nodes, edges = build_graph(records, options)
    numbers = {node: number for number, node in enumerate(nodes)}
    node_rows = (
        [number, ["Entity", n.type], n.text, n.type, n.kb_id, n.count, list(n.aliases)]
        for n, number in numbers.items()
    )
    edge_rows = (
        [numbers[edge.head], numbers[edge.tail], edge.label, *edge.attributes().values()]
        for edge in edges
    )
    folder.mkdir()
    _write(folder / "nodes.csv", _NODE_HEADER, node_rows)
    _write(folder / "relationships.csv", _EDGE_HEADER, edge_rows)


def _write(path: Path, header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """Tabs join arrays, as no text in the graph has one.

    The importer trims no space inside quotes, so only a formula that could make a spreadsheet
    call something gets that guard, and `-5,000` does not.
    """
    if isinstance(value, list):
        value = "\t".join(filter(None, value))
    return f" {value}" if isinstance(value, str) and _CALL.match(value) else value
