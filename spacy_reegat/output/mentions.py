"""Which of one record's entities are the same thing, and what each is called."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from ..data.record import Record
from ..doc.countries import country
from ..doc.dates import iso_date
from ..doc.kinds import kind_of
from ..doc.names import group_names
from ..doc.relation import REFERENCE
from ..doc.spelling import name_key, normal, without_layout
from ..doc.states import STATES
from .evidence import one_line

NAMED = ("PER", "ORG", "LOC", "MISC")
"""The kinds whose names have short forms, and which an entity recognizer confuses."""


class Name(NamedTuple):
    """One spelling. A type of no known kind is a `kind` of its own."""

    text: str
    type: str
    kind: str
    key: str

    @property
    def identity(self) -> tuple[str, str]:
        return self.kind, self.key


@lru_cache(2**14)
def read_name(written: str, entity_type: str) -> Name:
    text = one_line(without_layout(_without_heading(written))) or one_line(written)
    kind = kind_of(entity_type)
    if entity_type == "NORP" and country(normal(text)):
        kind = "LOC"
    full = STATES.get(text.replace(".", ""), text) if kind == "LOC" else text
    key = kind == "TIME" and iso_date(text) or name_key(full, kind or "ORG")
    entity_type = intern(one_line(entity_type))
    return Name(text, entity_type, kind or entity_type, key)


def _without_heading(written: str) -> str:
    """An entity recognizer can run from a heading on into the same name beneath it."""
    lines = sorted(filter(str.strip, written.splitlines()), key=len)
    is_repeat = len(lines) == 2 and "\n\n" in written.replace("\r", "").replace(" ", "")
    return lines[1] if is_repeat and set(lines[0].split()) <= set(lines[1].split()) else written


def fullest(counts: dict[Name, int]) -> Name:
    """The name with the most words, and of its spellings the commonest that is properly written."""

    def rank(name: Name) -> tuple[int, ...]:
        if name.kind == REFERENCE:
            return 0, len(name.text)
        words, text = name.key.count(" ") + 1, name.text
        extra = normal(text).count(" ") + 1 - words  # a title, or a legal form
        is_tidy = not text.lower().startswith("the ") and not text.endswith(("'s", "’s", "'"))
        is_cased = not (text.isupper() or text.islower())
        firm = extra if name.kind == "ORG" else -abs(extra)
        return words, is_cased, firm, is_tidy, counts[name], -len(text)

    return next(iter(counts)) if len(counts) == 1 else max(counts, key=rank)


def group_mentions(record: Record, names: Sequence[Name]) -> Iterable[list[int]]:
    """The indices of each thing's entities: by their clusters, and without those by their names."""
    labels: list[Hashable] = [entity.cluster for entity in record.entities]
    if not all(labels):
        by_name = _by_name(record, names)
        clusters = {group: c for group, c in zip(by_name[::-1], labels[::-1]) if c}
        labels = [cluster or clusters.get(group, group) for group, cluster in zip(by_name, labels)]
    same = {labels[short]: labels[full] for short, full in _glossed(record, names)}
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        groups[same.get(label, label)].append(index)
    return groups.values()


def _glossed(record: Record, names: Sequence[Name]) -> Iterator[tuple[int, int]]:
    """(short, full) for an organisation's irregular acronym that brackets set beside its name."""
    if "(" not in record.text:
        return
    entities, text = record.entities, record.text
    starts = {e.start: i for i, e in enumerate(entities) if names[i].kind == "ORG"}
    related = {frozenset((link.head, link.tail)) for link in record.relations}
    for outer in starts.values():
        end = entities[outer].end
        inner = starts.get(end + 2) if text.startswith(" (", end) else None
        if inner is None or not text.startswith(")", entities[inner].end):
            continue
        short, full = sorted((outer, inner), key=lambda index: len(names[index].text))
        letters, initials = names[short].text, {word[0] for word in names[full].text.split()}
        is_acronym = letters.isupper() and " " not in letters and letters[0] in initials
        if is_acronym and frozenset((outer, inner)) not in related:
            yield short, full


def _by_name(record: Record, names: Sequence[Name]) -> list[Hashable]:
    groups: list[Hashable] = [
        index if name.kind == REFERENCE else (name.kind, name.key)
        for index, name in enumerate(names)
    ]
    named = [index for index, name in enumerate(names) if name.kind in NAMED]
    named.sort(key=lambda index: record.entities[index].start)
    for index, number in zip(named, group_names([(names[i].text, names[i].kind) for i in named])):
        groups[index] = (number,)
    mistyped = _mistyped(record, {index: names[index] for index in named}, groups)
    groups = [mistyped.get(group, group) for group in groups]
    apart = {  # An annotator who relates two names means two things.
        min((names[link.head], names[link.tail]), key=lambda name: len(name.key)).identity
        for link in record.relations
        if link.score in (None, 1) and groups[link.head] == groups[link.tail]
        if names[link.head].identity != names[link.tail].identity
    }
    return [
        name.identity if name.identity in apart else group for name, group in zip(names, groups)
    ]


def _mistyped(
    record: Record, names: dict[int, Name], groups: list[Hashable]
) -> dict[Hashable, Hashable]:
    """For a name that also has another type, the larger group of that type: "Ruiz" as a firm."""
    sizes = Counter(groups)
    keys: dict[Hashable, set[str]] = defaultdict(set)
    uses: dict[str, Counter[Hashable]] = defaultdict(Counter)
    kinds = {}
    for index, name in names.items():
        keys[groups[index]].add(name.key)
        uses[normal(name.text)][groups[index]] += 1
        kinds[groups[index]] = name.kind
    related = {frozenset((groups[link.head], groups[link.tail])) for link in record.relations}
    found: dict[Hashable, Hashable] = {}
    for counts in uses.values():
        main = max(counts, key=sizes.__getitem__)
        for group in counts:
            if kinds[group] == kinds[main] or len(keys[group]) > 1 or sizes[group] == sizes[main]:
                continue
            is_namesake = {kinds[group], kinds[main]} == {"LOC", "ORG"} and len(keys[main]) > 1
            is_apart = frozenset((group, main)) in related and counts[group] >= counts[main]
            if not (is_namesake or is_apart):
                found[group] = found.get(main, main)
    return found
