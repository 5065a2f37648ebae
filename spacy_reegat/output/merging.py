"""One node for one thing, across documents. Time and memory are linear in the mentions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from ..data.record import Record
from ..doc.countries import COUNTRY_NAMES
from ..doc.relation import REFERENCE
from ..doc.short_names import is_generic, stands_for
from ..doc.spelling import has_legal_form
from .aliases import Aliases
from .evidence import one_line
from .mentions import NAMED, Name, fullest, group_mentions, read_name
from .things import Thing

_UNLINKED = ("", "NIL")  # spaCy's entity linker writes NIL where it finds no entry.
_GIVEN, _LINKED = "given name", "kb id"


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
        for thing in set(things.values()):
            thing.documents += 1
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
                if alone and alone is not thing and name.kind in NAMED:
                    uses[alone][thing] += count
        for alone, counts in uses.items():
            [(thing, count)] = counts.most_common(1)
            if count >= 0.75 * counts.total() and _is_short_for(alone, thing):
                yield alone, thing

    def _other_types(self) -> Iterator[tuple[Thing, Thing]]:
        """A name joins the same name of its commonest type."""
        tables = [self._shared[kind] for kind in NAMED]
        for table in tables:
            for key, thing in table.items():
                rivals = [other[key] for other in tables if key in other]
                if len(rivals) > 1:
                    main = max(rivals, key=lambda rival: rival.size)
                    if main is not thing and _is_mistyped(thing, main):
                        yield thing, main


def _is_short_for(alone: Thing, thing: Thing) -> bool:
    """One document's use of a word is too little: "Premier" there is no guide to "Premier" here."""
    short, full = fullest(alone.names), fullest(thing.names)
    if thing.given_name or thing.kb_id:
        return not thing.given_name
    if has_legal_form(short.text) or short.key in COUNTRY_NAMES:
        return False
    is_usual = thing.documents > 1
    if stands_for(tuple(short.key.split()), tuple(full.key.split())):
        return is_usual or len(short.key) > (3 if has_legal_form(full.text) else 2)
    return alone.size <= thing.size and (is_usual or " " in short.key)


def _is_mistyped(thing: Thing, main: Thing) -> bool:
    """Firms are named after people and places, and one word often names several things."""
    names = fullest(thing.names), fullest(main.names)
    kinds, key = {name.kind for name in names}, names[0].key
    if "MISC" not in kinds and any(has_legal_form(name.text) for name in names):
        return False
    if " " in key or key in COUNTRY_NAMES:
        return True
    return kinds == {"ORG", "MISC"} and main.size >= 3 * thing.size


def _identifies(name: Name) -> bool:
    """Whether a name means the same in another document, as "Ruiz" and "Tuesday" do not."""
    words = tuple(name.key.split())
    if name.kind == "PER":
        return len(words) > 1
    if name.kind == "TIME":
        return any(word[:4].isdigit() and len(word) > 3 for word in words)
    return name.kind != REFERENCE and not (name.kind in NAMED and is_generic(words))
