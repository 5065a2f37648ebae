"""One small function a format, each onto the shared record. `formats.py` lists them."""

from collections.abc import Callable, Iterator
from functools import partial

from ..fields import Item
from ..record import DataError, Record
from ..report import DOC, Note, Report
from ..source import Source

Reader = Callable[[Source, Report], Iterator[Record]]

NO_ANNOTATIONS = "doc with no annotations: kept, as a text that has no entities"


def checked(note: Note, read: Callable[[Note], Record | None]) -> Iterator[Record]:
    """The record that `read` makes, with its place. One that it refuses is counted as bad."""
    try:
        record = read(note)
    except DataError as error:
        note.fault(DOC, error)
        return
    if record is not None:
        record.place = note.place
        yield record


def each_item(read_item: Callable[[Item, Note], Record | None]) -> Reader:
    """The reader of a JSON format in which one object is one record, or None if left out."""

    def read(source: Source, report: Report) -> Iterator[Record]:
        for place, item in source.items():
            yield from checked(Note(report, place), partial(read_item, item))

    return read
