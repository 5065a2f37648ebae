"""What a record no longer judges, once bad annotations were left out of it."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from .checks import UNTYPED
from .record import Record

_MAX_PAIRS = 10_000


class Lost(NamedTuple):
    """What is known of a relation that was left out: its entities' indices, and its label."""

    head: int | None = None
    tail: int | None = None
    label: str | None = None


def leave_unjudged(
    record: Record, relations: Collection[Lost], types: Collection[str | None] = ()
) -> Record:
    """Make the record say nothing of the pairs that the lost relations may have joined, nor of
    the lost entities' types, so that no model learns that they are absent. None is any type.
    """
    everyone = range(len(record.entities))
    pairs = set(record.unjudged)
    labels: set[str | None] = set()
    for head, tail, label in relations:
        if head is not None and tail is not None:
            pairs |= {(head, tail), (tail, head)}
        elif (head is None and tail is None) or len(pairs) + len(everyone) > _MAX_PAIRS:
            labels.add(label)
        elif head is not None:
            pairs.update((head, other) for other in everyone if other != head)
        elif tail is not None:
            pairs.update((other, tail) for other in everyone if other != tail)
    record.unjudged = sorted(pairs)
    if labels:
        present = (link.label for link in record.relations)
        record.judged_labels = _without(record.judged_labels, present, labels)
    if types:
        present = (entity.label or UNTYPED for entity in record.entities)
        record.judged_types = _without(record.judged_types, present, types)
    return record


def _without(
    judged: list[str] | None, present: Iterable[str], lost: Collection[str | None]
) -> list[str]:
    """A record cannot say "all but these", so the names that it has stand for all."""
    if not all(lost):
        return []
    names = {name.strip() for name in (present if judged is None else judged)}
    return sorted(names.difference(name.strip() for name in lost if name))
