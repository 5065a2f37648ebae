"""The knowledge graph that all graph formats share: mentions merged, relations counted."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from sys import intern
from typing import TYPE_CHECKING, Any

from ..data.record import Entity, Record
from .evidence import mention, one_line, quoted_relations
from .items import Items, as_records

if TYPE_CHECKING:
    import networkx

_UNLINKED = ("", "NIL")  # spaCy's entity linker writes NIL where it finds no entry.


@dataclass(slots=True)
class Node:
    """An entity, with the text and type of its first mention."""

    key: str
    text: str
    type: str
    kb_id: str
    count: int = 0

    def attributes(self) -> dict[str, Any]:
        linked = {"kb_id": self.kb_id} if self.kb_id else {}
        return {"label": self.text, "type": self.type, "count": self.count, **linked}


@dataclass(slots=True)
class Edge:
    """Each (sentence, document id) that states one fact, and the best score among them."""

    score: float
    sources: list[tuple[str, str]] = field(default_factory=list)

    def attributes(self) -> dict[str, Any]:
        sentences, documents = zip(*self.sources)
        return {
            "count": len(self.sources),
            "score": self.score,
            "sentences": list(dict.fromkeys(sentences)),
            "documents": list(dict.fromkeys(filter(None, documents))),
        }


class Graph:
    """Nodes by key, and edges by (head key, label, tail key), each in order of first sight."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.nodes: dict[str, Node] = {}
        self.edges: dict[tuple[str, str, str], Edge] = {}
        for record in records:
            self._add(record)

    def facts(self) -> Iterator[tuple[str, str, str, dict[str, Any]]]:
        for (head, label, tail), edge in self.edges.items():
            yield head, label, tail, edge.attributes()

    def _add(self, record: Record) -> None:
        keys = [self._add_mention(record, entity) for entity in record.entities]
        document = "" if record.id is None else one_line(str(record.id))
        for link, sentence in quoted_relations(record):
            score = 1.0 if link.score is None else float(link.score)
            fact = keys[link.head], intern(one_line(link.label)), keys[link.tail]
            edge = self.edges.setdefault(fact, Edge(score))
            edge.score = max(edge.score, score)
            edge.sources.append((sentence, document))

    def _add_mention(self, record: Record, entity: Entity) -> str:
        text, label = mention(record, entity), intern(one_line(entity.label))
        kb_id = "" if entity.kb_id in _UNLINKED else one_line(entity.kb_id)
        key = kb_id or f"{text} ({label})"
        node = self.nodes.setdefault(key, Node(key, text, label, kb_id))
        node.count += 1
        return node.key


def to_networkx(docs: Items) -> "networkx.MultiDiGraph":
    """The knowledge graph of some docs. Edges are keyed by their label."""
    try:
        import networkx
    except ImportError as error:
        raise ImportError("to_networkx needs networkx, which is in the 'graph' extra.") from error
    graph, result = Graph(as_records(docs)), networkx.MultiDiGraph()
    result.add_nodes_from((key, node.attributes()) for key, node in graph.nodes.items())
    for head, label, tail, attributes in graph.facts():
        result.add_edge(head, tail, key=label, label=label, **attributes)
    return result
