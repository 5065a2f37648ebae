"""The knowledge graph that all graph formats share: mentions merged, relations counted."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from sys import intern
from typing import TYPE_CHECKING, Any, NamedTuple

from ..data.record import Record
from ..extras import require
from .aliases import Aliases, AliasSource
from .evidence import document_id, one_line, quoted_relations
from .inverses import SAYS_MORE, SYMMETRIC, turned_round
from .items import Items, as_records
from .merging import Merger
from .things import Node, Thing

if TYPE_CHECKING:
    import networkx


@dataclass(frozen=True)
class GraphOptions:
    """`keep_all` keeps isolated nodes, self-loops, and a fact beside its inverse."""

    aliases: Aliases = Aliases()
    keep_all: bool = False


class Statement(NamedTuple):
    """One relation as it was found. `record` counts from 0, and `offset` is in its text."""

    head: Thing
    label: str
    tail: Thing
    score: float
    sentence: str
    document: str
    record: int
    offset: int


class Edge(NamedTuple):
    head: Node
    label: str
    tail: Node
    statements: list[Statement]

    def sources(self) -> list[Statement]:
        """The best statement from each sentence of each document."""
        best: dict[tuple[int, str], Statement] = {}
        for found in self.statements:
            if found.score > best.setdefault((found.record, found.sentence), found).score:
                best[found.record, found.sentence] = found
        return list(best.values())

    def attributes(self) -> dict[str, Any]:
        sources = self.sources()
        return {
            "count": len(sources),
            "score": max(source.score for source in sources),
            "sentences": list(dict.fromkeys(source.sentence for source in sources)),
            "documents": list(dict.fromkeys(s.document for s in sources if s.document)),
        }


class GraphBuilder:
    def __init__(self, options: GraphOptions) -> None:
        self._merger, self._keep_all = Merger(options.aliases), options.keep_all
        self._statements: list[Statement] = []
        self._records = 0

    def add(self, record: Record) -> None:
        document = document_id(record)
        things = self._merger.add(record, document)
        for link, sentence in quoted_relations(record):
            fact = things[link.head], intern(one_line(link.label)), things[link.tail]
            score = 1.0 if link.score is None else float(link.score)
            offset = link.evidence[0] if link.evidence else record.entities[link.head].start
            self._statements.append(
                Statement(*fact, score, sentence, document, self._records, offset)
            )
        self._records += 1

    def finish(self) -> tuple[list[Node], list[Edge]]:
        """Nodes and edges, each in order of first sight."""
        things = self._merger.finish((found.head, found.tail) for found in self._statements)
        facts = self._facts()
        related = {end for head, _, tail in facts for end in (head, tail)}
        nodes: dict[Thing, Node] = {}
        twins = Counter[str]()
        for thing in things:
            if self._keep_all or thing in related:
                nodes[thing] = node = thing.to_node()
                twins[key := node.key] += 1
                node.twin = twins[key]
            thing.names.clear()
        edges = [Edge(nodes[h], label, nodes[t], found) for (h, label, t), found in facts.items()]
        return list(nodes.values()), edges

    def _facts(self) -> dict[tuple[Thing, str, Thing], list[Statement]]:
        facts: dict[tuple[Thing, str, Thing], list[Statement]] = {}
        turned = turned_round({found.label for found in self._statements})
        for found in self._statements:
            head, label, tail = found.head.whole(), found.label, found.tail.whole()
            if not self._keep_all:
                if head is tail:
                    continue
                if label in turned or label in SYMMETRIC and (tail, label, head) in facts:
                    head, label, tail = tail, turned.get(label, label), head
            facts.setdefault((head, label, tail), []).append(found)
        for head, label, tail in [f for f in facts if f[1] in SAYS_MORE and not self._keep_all]:
            facts[head, label, tail] += facts.pop((tail, SAYS_MORE[label], head), [])
        return facts


def build_graph(records: Iterable[Record], options: GraphOptions) -> tuple[list[Node], list[Edge]]:
    builder = GraphBuilder(options)
    for record in records:
        builder.add(record)
    return builder.finish()


def to_networkx(
    docs: Items, *, aliases: AliasSource = None, keep_all: bool = False
) -> "networkx.MultiDiGraph":
    """The knowledge graph of some docs. Edges are keyed by their label."""
    result = require("networkx", "to_networkx").MultiDiGraph()
    nodes, edges = build_graph(as_records(docs), GraphOptions(Aliases(aliases), keep_all))
    result.add_nodes_from((node.key, node.attributes()) for node in nodes)
    for edge in edges:
        result.add_edge(
            edge.head.key, edge.tail.key, key=edge.label, label=edge.label, **edge.attributes()
        )
    return result
