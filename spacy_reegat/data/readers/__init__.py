"""One small function a format, each onto the shared record. `formats.py` lists them."""

from collections.abc import Callable, Iterator
from functools import partial

from ..fields import Item, located
from ..record import Record
from ..report import Note, Report
from ..source import Source

Reader = Callable[[Source, Report], Iterator[Record]]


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
