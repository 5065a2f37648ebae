"""One small function a format, each onto the shared record. `formats.py` lists them."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from ..fields import Item, brief, located
from ..record import DataError, Record
from ..report import Note, Report
from ..source import Source

Reader = Callable[[Source, Report], Iterator[Record]]

NO_ANNOTATIONS = "doc with no annotations: kept, as a text that has no entities"


def each_item(read_item: Callable[[Item, Note], Record | None]) -> Reader:
    """The reader of a JSON format in which one object is one record, or None if left out."""

    def read(source: Source, report: Report) -> Iterator[Record]:
        for place, item in source.items():
            with located(place):
                record = read_item(item, partial(report.note, place=place))
            if record is not None:
                record.place = place
                yield record

    return read


def look_up(indices: Mapping[Any, int], key: object, label: str) -> int:
    """The index of the entity that a relation names by its id in the file."""
    if key not in indices:
        raise DataError(f"the relation {label!r} refers to the missing entity {brief(key)}.")
    return indices[key]


def add_id(indices: dict[Any, int], key: object, index: int) -> None:
    if indices.setdefault(key, index) != index:
        raise DataError(f"two entities have the id {brief(key)}.")
