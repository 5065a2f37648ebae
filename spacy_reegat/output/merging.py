"""One node for one thing, across documents. Time and memory are linear in the mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from ..data.record import Record
from ..doc.countries import COUNTRY_NAMES
from ..doc.relation import REFERENCE
from ..doc.short_names import is_generic, stands_for
from .aliases import Aliases
from .evidence import one_line
from .mentions import NAMED, Name, fullest, group_mentions, read_name

_UNLINKED = ("", "NIL")  # spaCy's entity linker writes NIL where it finds no entry.
_GIVEN, _LINKED = "given name", "kb id"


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


class Merger:
    def __init__(self, aliases: Aliases) -> None:
        self.aliases = aliases
        self.things: list[Thing] = []
        self._shared: dict[str, dict[str, Thing]] = defaultdict(dict)

    def add(self, record: Record, document: str) -> list[Thing]:
        """The thing of each of a record's entities."""
        entities = record.entities
        names = [read_name(record.text[e.start : e.end], e.label) for e in entities]
        kb_ids = ["" if e.kb_id in _UNLINKED else one_line(e.kb_id) for e in entities]
        things: dict[int, Thing] = {}
        for group in group_mentions(record, names):
            best = fullest(Counter(names[index] for index in group))
            leader = next(index for index in group if names[index] == best)
            linked = next((i for i in (leader, *group) if entities[i].kb_id), leader)
            kb_id = kb_ids[linked]
            given = self.aliases.name_of(best, document)
            main = self._thing(best, given, kb_id)
            for index in group:
                name, thing = names[index], main
                own = "" if name.kind == REFERENCE else self.aliases.name_of(name, document)
                if own or kb_ids[index] not in ("", kb_id):
                    thing = self._thing(name, own, kb_ids[index])
                thing.names[name] = thing.names.get(name, 0) + 1
                things[index] = thing
        return [things[index] for index in range(len(entities))]

    def finish(self, related: Iterable[tuple[Thing, Thing]]) -> Iterator[Thing]:
        """Make the merges that need all documents. The two ends of a fact stay apart."""
        self._join_linked()
        joins = [*self._short_names(), *self._other_types()]
        wanted = {frozenset(pair) for pair in joins}
        apart = wanted.intersection(map(frozenset, related)) if joins else set()
        for thing, other in joins:
            if not thing.joined and frozenset((thing, other)) not in apart:
                thing.join(other)
        self._shared.clear()
        return (thing for thing in self.things if thing.names and not thing.joined)

    def _thing(self, name: Name, given: str, kb_id: str) -> Thing:
        kind, key = (_GIVEN, given) if given else (_LINKED, kb_id) if kb_id else name.identity
        table = self._shared[kind] if given or kb_id or _identifies(name) else {}
        if key not in table:
            table[key] = Thing(given_name=given)
            self.things.append(table[key])
        table[key].kb_id = table[key].kb_id or kb_id
        return table[key]

    def _join_linked(self) -> None:
        """A `kb_id` goes whole to the first name that the user gave to any of its mentions."""
        owners: dict[str, Thing] = {}
        for thing in self._shared[_GIVEN].values():
            is_split = thing.given_name in self.aliases.splits
            if is_split or owners.setdefault(thing.kb_id, thing) is not thing:
                thing.kb_id = ""
        for kb_id, thing in self._shared[_LINKED].items():
            if kb_id in owners:
                thing.join(owners[kb_id])

    def _short_names(self) -> Iterator[tuple[Thing, Thing]]:
        """A name on its own joins the thing that other documents nearly always mean by it."""
        uses: dict[Thing, Counter[Thing]] = defaultdict(Counter)
        for thing in (thing for thing in self.things if not thing.joined):
            for name, count in thing.names.items():
                alone = self._shared[name.kind].get(name.key)
                if alone and alone is not thing:
                    uses[alone][thing] += count
        for alone, counts in uses.items():
            [(thing, count)] = counts.most_common(1)
            if count < 0.75 * counts.total() or thing.given_name:
                continue
            short, full = (tuple(fullest(t.names).key.split()) for t in (alone, thing))
            if thing.kb_id or alone.size <= thing.size or stands_for(short, full):
                yield alone, thing

    def _other_types(self) -> Iterator[tuple[Thing, Thing]]:
        """A name joins its commonest type, but a club or firm named after a town stays apart."""
        tables = {kind: self._shared[kind] for kind in NAMED}
        for kind, table in tables.items():
            for key, thing in table.items():
                rivals = {other: tables[other][key] for other in NAMED if key in tables[other]}
                if len(rivals) > 1:
                    main = max(rivals, key=lambda other: rivals[other].size)
                    is_namesake = {kind, main} == {"LOC", "ORG"} and key not in COUNTRY_NAMES
                    if kind != main and not (is_namesake and " " not in key):
                        yield thing, rivals[main]


def _identifies(name: Name) -> bool:
    """Whether a name means the same in another document, as "Ruiz" and "Tuesday" do not."""
    words = tuple(name.key.split())
    if name.kind == "PER":
        return len(words) > 1
    if name.kind == "TIME":
        return any(word[:4].isdigit() and len(word) > 3 for word in words)
    return name.kind != REFERENCE and not (name.kind in NAMED and is_generic(words))
