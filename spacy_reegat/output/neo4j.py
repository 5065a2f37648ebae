"""A folder with the node and relationship files of `neo4j-admin database import`."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..data.record import Record
from .graph import Graph
from .table import inert

_NODE_HEADER = [":ID", ":LABEL", "name", "type", "kb_id", "count:long"]
_EDGE_HEADER = [":START_ID", ":END_ID", ":TYPE", "count:long", "score:double"]
_EDGE_HEADER += ["sentences:string[]", "documents:string[]"]


def write_neo4j(records: Iterable[Record], folder: Path) -> None:
    graph = Graph(records)
    numbers = {key: number for number, key in enumerate(graph.nodes)}
    nodes = (
        [numbers[key], ["Entity", node.type], node.text, node.type, node.kb_id, node.count]
        for key, node in graph.nodes.items()
    )
    edges = (
        [numbers[head], numbers[tail], label, *attributes.values()]
        for head, label, tail, attributes in graph.facts()
    )
    folder.mkdir()
    _write(folder / "nodes.csv", _NODE_HEADER, nodes)
    _write(folder / "relationships.csv", _EDGE_HEADER, edges)


def _write(path: Path, header: list[str], rows: Iterable[Sequence[Any]]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(header)
        writer.writerows(map(_cell, row) for row in rows)


def _cell(value: Any) -> Any:
    """Tabs join arrays, as no text in the graph has one. The importer can trim the guard."""
    if isinstance(value, list):
        value = "\t".join(filter(None, value))
    return inert(value, guard=" ")
