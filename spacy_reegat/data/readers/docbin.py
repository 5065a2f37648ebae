"""spaCy's DocBin, with this package's relations or those of spaCy's rel_component tutorial."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...gold import SPANS_KEY
from ..docs import doc_to_record
from ..fields import brief, located
from ..record import DataError, Link, Record
from ..report import Note, Report
from ..source import MAX_BYTES, Source

_TUTORIAL_KEY: Any = ("._.", "rel", None, None)
_DOCBIN_START = b"\xa7version"


def is_docbin(data: bytearray) -> bool:
    try:
        return _DOCBIN_START in zlib.decompressobj().decompress(data[:4096], 32)
    except zlib.error:
        return False


def read_docbin(source: Source, report: Report) -> Iterator[Record]:
    number = 1
    try:
        _check_size(source.data)
        for doc in DocBin(store_user_data=True).from_bytes(bytes(source.data)).get_docs(Vocab()):
            place = f"{source.path}, doc {number}"
            _gather_entities(doc, partial(report.note, place=place))
            record = doc_to_record(doc, tokens=True)
            if _TUTORIAL_KEY in doc.user_data:
                _add_tutorial_relations(record, doc, partial(report.note, place=place))
            record.place = place
            yield record
            number += 1
    except DataError:
        with located(f"{source.path}, doc {number}"):
            raise
    except Exception as error:  # spaCy, msgpack and numpy each fail in their own way
        raise DataError(f"{source.path}: cannot read this as a spaCy DocBin. {error}") from None


def _gather_entities(doc: Doc, note: Note) -> None:
    """A user's nested entities may be in a span group of any name."""
    others = [key for key, group in doc.spans.items() if key != SPANS_KEY and group]
    if SPANS_KEY in doc.spans:
        for key in others:
            note(f"span group '{key}' beside '{SPANS_KEY}': left out")
    elif others:
        doc.spans[SPANS_KEY] = [*doc.ents, *(span for key in others for span in doc.spans[key])]
        for key in others:
            note(f"span group '{key}': read as entities")


def _check_size(data: bytearray) -> None:
    stream, size = zlib.decompressobj(), 0
    for start in range(0, len(data), 2**14):
        size += len(stream.decompress(data[start : start + 2**14]))
        if size > MAX_BYTES:
            raise ValueError(f"It holds more than {MAX_BYTES:,} bytes: split it.")


def _add_tutorial_relations(record: Record, doc: Doc, note: Note) -> None:
    """`doc._.rel` maps the first tokens of a head and a tail to {label: 1.0 or 0.0}."""
    at_offset = {entity.start: index for index, entity in enumerate(record.entities)}
    at_token = {token.i: at_offset[token.idx] for token in doc if token.idx in at_offset}
    for (head, tail), scores in doc.user_data[_TUTORIAL_KEY].items():
        for label, score in scores.items():
            if not isinstance(label, str):
                raise DataError(f"a label in doc._.rel must be a string, not {brief(label)}.")
            if score < 0.5:
                if score:
                    note("label with a score under 0.5 in doc._.rel: left out")
                continue
            for token in (head, tail):
                if token not in at_token:
                    raise DataError(
                        f"the relation {label!r} refers to token {token}, where no entity starts."
                    )
            record.relations.append(Link(at_token[head], at_token[tail], label))
