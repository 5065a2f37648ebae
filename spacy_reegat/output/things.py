"""What a graph knows of one thing: while the documents come, and as a finished node."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from ..doc.countries import COUNTRY_NAMES
from ..doc.relation import REFERENCE
from .mentions import Name, fullest


@dataclass(slots=True, eq=False)
class Node:
    """A thing. `twin` counts from 1 among the nodes that have one name and type, and no `kb_id`."""

    text: str
    type: str
    kb_id: str
    count: int
    aliases: tuple[str, ...]
    twin: int = 1

    @property
    def key(self) -> str:
        return self.kb_id or f"{self.text} ({self.type})" + f" {self.twin}" * (self.twin > 1)

    def attributes(self) -> dict[str, Any]:
        always = {"label": self.text, "type": self.type, "count": self.count}
        linked = {"kb_id": self.kb_id} if self.kb_id else {}
        return {**always, **linked, "aliases": list(self.aliases)}


@dataclass(slots=True, eq=False)
class Thing:
    """The mentions that are known to be one thing, while documents are still coming."""

    names: dict[Name, int] = field(default_factory=dict)
    given_name: str = ""
    kb_id: str = ""
    documents: int = 0
    joined: "Thing | None" = None

    @property
    def size(self) -> int:
        return sum(self.names.values())

    def whole(self) -> "Thing":
        while self.joined:
            self = self.joined
        return self

    def join(self, other: "Thing") -> None:
        if (other := other.whole()) is not self:
            for name, count in self.names.items():
                other.names[name] = other.names.get(name, 0) + count
            self.joined = other

    def to_node(self) -> Node:
        named = {name: n for name, n in self.names.items() if name.kind != REFERENCE} or self.names
        best, types, texts = fullest(named), Counter[str](), Counter[str]()
        for name, count in named.items():
            types[name.type] += count
            texts[name.text] += count
        country = COUNTRY_NAMES.get(best.key) if best.kind == "LOC" else None
        text = self.given_name or country or best.text
        aliases = tuple(alias for alias, _ in texts.most_common() if alias != text)
        return Node(text, types.most_common(1)[0][0], self.kb_id, self.size, aliases)
