"""RDF in Turtle. Streamed, so no triple store is held in memory."""

import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from ..data.record import Record
from ..doc.dates import iso_date
from .graph import Edge, GraphOptions, build_graph
from .things import Node
from .wikidata import DATE_PROPERTIES, property_of

_PREFIXES = """\
@prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix wd: <http://www.wikidata.org/entity/> .
@prefix wdt: <http://www.wikidata.org/prop/direct/> .
@prefix reegat: <urn:reegat:> .

"""
_WIKIDATA_ITEM = re.compile("Q[1-9][0-9]*")
_ADDRESS = re.compile(r'https?://[^ <>"{}|^`\\]+')
_DATE_TYPES = ("xsd:gYear", "xsd:gYearMonth", "xsd:date")


def write_turtle(records: Iterable[Record], path: Path, options: GraphOptions) -> None:
    """Write each fact as a triple, and again as an `rdf:Statement` that holds its evidence."""
    nodes, edges = build_graph(records, options)
    literals = {edge.tail for edge in edges if _date(edge)}
    literals -= {edge.head for edge in edges} | {edge.tail for edge in edges if not _date(edge)}
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(_PREFIXES)
        file.writelines(_describe(node) for node in nodes if node not in literals)
        for edge in edges:
            head, verb, found = _node_name(edge.head), _verb(edge), edge.attributes()
            tail = _date(edge) or _node_name(edge.tail)
            parts = [
                f"rdf:subject {head} ; rdf:predicate {verb} ; rdf:object {tail}",
                f"rdfs:label {_literal(edge.label)}",
                f"reegat:count {found['count']} ; reegat:score {found['score']:e}",
                *(f"reegat:sentence {_literal(text)}" for text in found["sentences"]),
                *(f"reegat:document {_literal(text)}" for text in found["documents"]),
            ]
            file.write(f"\n{head} {verb} {tail} .\n")
            file.write(" ;\n  ".join(["[] a rdf:Statement", *parts]) + " .\n")


def _describe(node: Node) -> str:
    parts = [f"rdfs:label {_literal(node.text)}", f"reegat:count {node.count}"]
    parts += [f"skos:altLabel {_literal(alias)}" for alias in node.aliases]
    if node.type:
        parts.insert(0, f"a {_name('type', node.type)}")
    if node.kb_id:
        parts.append(f"reegat:kb_id {_literal(node.kb_id)}")
    return f"{_node_name(node)} {' ; '.join(parts)} .\n"


def _verb(edge: Edge) -> str:
    """A date property takes only dates, so "last spring" gets the label's own predicate."""
    found = property_of(edge.label)
    if found and (found not in DATE_PROPERTIES or _date(edge)):
        return f"wdt:{found}"
    return _name("relation", edge.label)


def _date(edge: Edge) -> str | None:
    if property_of(edge.label) in DATE_PROPERTIES and (date := iso_date(edge.tail.text)):
        return f'"{date}"^^{_DATE_TYPES[date.count("-")]}'
    return None


def _node_name(node: Node) -> str:
    if _WIKIDATA_ITEM.fullmatch(node.kb_id):
        return f"wd:{node.kb_id}"
    if _ADDRESS.fullmatch(node.kb_id):
        return f"<{node.kb_id}>"
    if node.kb_id:
        return _name("kb", node.kb_id)
    return _name("entity", node.type, node.text, *[str(node.twin)] * (node.twin > 1))


def _name(kind: str, *parts: str) -> str:
    return f"<urn:reegat:{kind}:{':'.join(quote(part, safe='') for part in parts)}>"


def _literal(line: str) -> str:
    return '"' + line.replace("\\", "\\\\").replace('"', '\\"') + '"'
