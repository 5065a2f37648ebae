"""spaCy's DocBin, with this package's relations or those of spaCy's rel_component tutorial."""

import zlib
from collections.abc import Iterator
from functools import partial
from typing import Any

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...doc.relation import has_relations
from ...doc.store import read_flags
from ...gold import SPANS_KEY
from ..docs import RECORD_KEY, doc_to_record
from ..fields import brief
from ..losses import Lost, leave_unjudged
from ..packing import fixed_codecs
from ..record import DataError, Link, Record
from ..report import Note, Report
from ..source import MAX_BYTES, Source
from . import checked

_TUTORIAL_KEY: Any = ("._.", "rel", None, None)
_DOCBIN_START = b"\xa7version"


def is_docbin(data: bytearray) -> bool:
    try:
        return _DOCBIN_START in zlib.decompressobj().decompress(data[:4096], 32)
    except zlib.error:
        return False


def read_docbin(source: Source, report: Report) -> Iterator[Record]:
    """Version 1 of the stored relations has no mark for "none", so a doc without one is unjudged
    only in a file in which others have it.
    """
    records, unmarked, has_marks = [], [], False
    for number, doc in enumerate(_docs(source), 1):
        has_marks = has_marks or bool(read_flags(doc, "tables"))
        for record in checked(Note(report, f"{source.name}, doc {number}"), partial(_read, doc)):
            records.append(record)
            if not _is_annotated(doc):
                unmarked.append(record)
    for record in unmarked:
        if has_marks:
            report.note("doc whose relations were never set: its pairs are unjudged", record.place)
        else:
            record.judged_labels = None
    if len(unmarked) == len(records) > 0:
        report.note("DocBin with no relations: its pairs are read as unrelated", source.name)
    yield from records


def _docs(source: Source) -> Iterator[Doc]:
    data = source.data
    try:
        _check_size(data)
        with fixed_codecs():
            yield from DocBin(store_user_data=True).from_bytes(bytes(data)).get_docs(Vocab())
    except Exception as error:  # spaCy, msgpack and numpy each fail in their own way
        raise DataError(f"{source.name}: cannot read this as a spaCy DocBin. {error}") from None


def _is_annotated(doc: Doc) -> bool:
    return _TUTORIAL_KEY in doc.user_data or RECORD_KEY in doc.user_data or has_relations(doc)


def _read(doc: Doc, note: Note) -> Record:
    try:
        _gather_entities(doc, note)
        record = doc_to_record(doc, tokens=True)
        return (
            _add_tutorial_relations(record, doc, note) if _TUTORIAL_KEY in doc.user_data else record
        )
    except Exception as error:  # `user_data` may hold anything
        raise DataError(str(error)) from None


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


def _add_tutorial_relations(record: Record, doc: Doc, note: Note) -> Record:
    """`doc._.rel` maps the first tokens of a head and a tail to {label: 1.0 or 0.0}."""
    if not has_relations(doc):
        record.judged_labels = None
    at_offset = {entity.start: index for index, entity in enumerate(record.entities)}
    at_token = {token.i: at_offset[token.idx] for token in doc if token.idx in at_offset}
    lost = []
    for (head, tail), scores in doc.user_data[_TUTORIAL_KEY].items():
        for label, score in scores.items():
            if not isinstance(label, str):
                raise DataError(f"a label in doc._.rel must be a string, not {brief(label)}.")
            if score < 0.5:
                if score:
                    note("label with a score under 0.5 in doc._.rel: left out")
            elif head in at_token and tail in at_token:
                record.relations.append(Link(at_token[head], at_token[tail], label))
            else:
                token = tail if head in at_token else head
                cause = f"the relation {label!r} refers to token {token}, where no entity starts."
                note.fault("relation", cause)
                lost.append(Lost(at_token.get(head), at_token.get(tail), label))
    return leave_unjudged(record, lost)
