"""Which of one record's entities are the same thing, and what each is called."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from sys import intern
from typing import NamedTuple

from ..data.record import Record
from ..doc.dates import iso_date
from ..doc.glosses import read_context
from ..doc.kinds import kind_of
from ..doc.layout import clean
from ..doc.names import group_names
from ..doc.relation import REFERENCE
from ..doc.short_names import resembles, stands_for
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
    kind = kind_of(entity_type, text)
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
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for index, label in enumerate(labels):
        groups[label].append(index)
    return groups.values()


def _by_name(record: Record, names: Sequence[Name]) -> list[Hashable]:
    groups: list[Hashable] = [
        index if name.kind == REFERENCE else (name.kind, name.key)
        for index, name in enumerate(names)
    ]
    entities = record.entities
    named = [index for index, name in enumerate(names) if name.kind != REFERENCE]
    named.sort(key=lambda index: entities[index].start)
    ranges = [(entities[index].start, entities[index].end) for index in named]
    given = [(names[i].text, names[i].kind if names[i].kind in NAMED else "NUM") for i in named]
    numbers = group_names(given, read_context(record.text, clean(record.text), ranges))
    for index, number in zip(named, numbers):
        if names[index].kind in NAMED:
            groups[index] = (number,)
    apart = {  # An annotator who relates two names means two things. A model may have slipped.
        min((names[link.head], names[link.tail]), key=lambda name: len(name.key)).identity
        for link in record.relations
        if groups[link.head] == groups[link.tail]
        if link.score in (None, 1) or not _are_alike(names[link.head], names[link.tail])
        if names[link.head].identity != names[link.tail].identity
    }
    return [
        name.identity if name.identity in apart else group for name, group in zip(names, groups)
    ]


def _are_alike(*names: Name) -> bool:
    short, full = sorted((tuple(name.key.split()) for name in names), key=len)
    return names[0].kind == names[1].kind and (resembles(short, full) or stands_for(short, full))
