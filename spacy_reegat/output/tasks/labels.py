"""The labels that a tool offers its annotators."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...data.record import Record


class Labels(NamedTuple):
    types: Sequence[str] = ()
    relations: Sequence[str] = ()

    def with_those_of(self, records: Sequence[Record]) -> "Labels":
        types = {*self.types, *(e.label for record in records for e in record.entities)}
        relations = {*self.relations, *(r.label for record in records for r in record.relations)}
        return Labels(sorted(types), sorted(relations))


def safe_names(labels: Iterable[str], unsafe: str) -> dict[str, str]:
    """A name of its own for each label, with `_` for what the pattern `unsafe` matches."""
    names = {label: re.sub(unsafe, "_", label) for label in sorted(set(labels))}
    taken = {label for label, name in names.items() if name == label}
    for label in sorted(names.keys() - taken):
        plain, number = names[label], 1
        while names[label] in taken:
            names[label] = f"{plain}_{(number := number + 1)}"
        taken.add(names[label])
    return names
