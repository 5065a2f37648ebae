"""RDF in Turtle. Streamed, so no triple store is held in memory."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from ..data.record import Record
from .graph import Graph, Node
from .wikidata import PROPERTIES

_PREFIXES = """\
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix reegat: <urn:reegat:> .

"""
_WIKIDATA_ITEM = re.compile("Q[1-9][0-9]*")
_ADDRESS = re.compile(r'https?://[^ <>"{}|^`\\]+')


def write_turtle(records: Iterable[Record], path: Path) -> None:
    """Write each fact as a triple, and again as an `rdf:Statement` that holds its evidence."""
    graph = Graph(records)
    names = {key: _node_name(node) for key, node in graph.nodes.items()}
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_PREFIXES)
        for key, node in graph.nodes.items():
            parts = [f"rdfs:label {_literal(node.text)}", f"reegat:count {node.count}"]
            if node.type:
                parts.insert(0, f"a {_name('type', node.type)}")
            if node.kb_id:
                parts.append(f"reegat:kb_id {_literal(node.kb_id)}")
            file.write(f"{names[key]} {' ; '.join(parts)} .\n")
        for head, label, tail, edge in graph.facts():
            verb = f"wdt:{PROPERTIES[label]}" if label in PROPERTIES else _name("relation", label)
            parts = [
                f"rdf:subject {names[head]} ; rdf:predicate {verb} ; rdf:object {names[tail]}",
                f"rdfs:label {_literal(label)}",
                f"reegat:count {edge['count']} ; reegat:score {edge['score']:e}",
                *(f"reegat:sentence {_literal(text)}" for text in edge["sentences"]),
                *(f"reegat:document {_literal(text)}" for text in edge["documents"]),
            ]
            file.write(f"\n{names[head]} {verb} {names[tail]} .\n")
            file.write(" ;\n  ".join(["[] a rdf:Statement", *parts]) + " .\n")


def _node_name(node: Node) -> str:
    if _WIKIDATA_ITEM.fullmatch(node.kb_id):
        return f"wd:{node.kb_id}"
    if _ADDRESS.fullmatch(node.kb_id):
        return f"<{node.kb_id}>"
    return _name("kb", node.kb_id) if node.kb_id else _name("entity", node.type, node.text)


def _name(kind: str, *parts: str) -> str:
    return f"<urn:reegat:{kind}:{':'.join(quote(part, safe='') for part in parts)}>"


def _literal(line: str) -> str:
    return '"' + line.replace("\\", "\\\\").replace('"', '\\"') + '"'
