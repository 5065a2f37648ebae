"""GraphML, for Gephi, Cytoscape, yEd and networkx. Streamed, so no XML tree is held in memory."""

from collections.abc import Iterable
from html import escape
from pathlib import Path
from typing import Any

from ..data.record import Record
from .graph import GraphOptions, build_graph

_KEYS = {
    "node": {
        "label": "string",
        "type": "string",
        "count": "long",
        "kb_id": "string",
        "aliases": "string",
    },
    "edge": {
        "label": "string",
        "count": "long",
        "score": "double",
        "sentences": "string",
        "documents": "string",
    },
}


def write_graphml(records: Iterable[Record], path: Path, options: GraphOptions) -> None:
    """Gephi merges parallel edges unless they differ in the XML attribute `label`."""
    nodes, edges = build_graph(records, options)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write('<?xml version="1.0" encoding="UTF-8"?>\n')
        file.write('<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n')
        for owner, keys in _KEYS.items():
            for name, kind in keys.items():
                file.write(
                    f'<key id="{owner}_{name}" for="{owner}" attr.name="{name}" '
                    f'attr.type="{kind}"/>\n'
                )
        file.write('<graph edgedefault="directed">\n')
        for node in nodes:
            file.write(f'<node id="{escape(node.key)}">{_data("node", node.attributes())}</node>\n')
        for number, edge in enumerate(edges):
            ends = f'source="{escape(edge.head.key)}" target="{escape(edge.tail.key)}"'
            data = _data("edge", {"label": edge.label, **edge.attributes()})
            file.write(f'<edge id="e{number}" {ends} label="{escape(edge.label)}">{data}</edge>\n')
        file.write("</graph>\n</graphml>\n")


def _data(owner: str, attributes: dict[str, Any]) -> str:
    """GraphML has no lists, so each item gets a line."""
    parts = []
    for name, value in attributes.items():
        text = "\n".join(value) if isinstance(value, list) else str(value)
        parts.append(f'<data key="{owner}_{name}">{escape(text, quote=False)}</data>')
    return "".join(parts)
