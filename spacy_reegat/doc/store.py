"""Pairs of spans kept in `Doc.user_data`, in a form that survives all that spaCy does to a doc.

`Doc.from_docs` and `Span.as_doc` shift keys of the form `("._.", name, start, end)`, so each pair
is filed under the characters that cover both spans, with offsets relative to that range.
`as_doc` also copies keys from outside its slice, so the name holds a checksum of the covered
text, and a key that no longer lies on that text is ignored.
"""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc, Span

FORMAT_VERSION = 1

Row = tuple[Span, Span, Sequence[Any]]


def write_pairs(doc: Doc, table: str, rows: Iterable[Row]) -> None:
    """Replace a table with rows of (head, tail, plain values)."""
    entries: dict[tuple[int, int], list[tuple[Any, ...]]] = {}
    for head, tail, values in rows:
        if head.doc is not doc or tail.doc is not doc:
            raise ValueError(f"'{head}' and '{tail}' must be spans of the doc that stores them.")
        if not len(head) or not len(tail):
            raise ValueError("The head and the tail of a relation cannot be empty spans.")
        start = min(head.start_char, tail.start_char)
        end = max(head.end_char, tail.end_char)
        row = (_pack(head, start), _pack(tail, start), *values)
        entries.setdefault((start, end), []).append(row)
    for key in table_keys(doc, table):
        del doc.user_data[key]
    text = doc.text if entries else ""
    for (start, end), packed in entries.items():
        key = ("._.", _name(table, text[start:end]), start, end)
        doc.user_data[key] = (FORMAT_VERSION, *packed)  # type: ignore[index]


def read_pairs(doc: Doc, table: str) -> Iterator[Row]:
    """Yield the rows of a table that lie on this doc's text."""
    keys = table_keys(doc, table)
    text = doc.text if keys else ""
    for key in keys:
        _, name, start, end = key
        if start < 0 or end > len(text) or name != _name(table, text[start:end]):
            continue
        version, *rows = doc.user_data[key]
        check_version(version, FORMAT_VERSION, "This doc's relations")
        for head, tail, *values in rows:
            yield _unpack(doc, head, start), _unpack(doc, tail, start), values


def table_keys(doc: Doc, table: str) -> list[Any]:
    """The `user_data` keys of a table, whether or not they lie on this doc's text."""
    prefix = f"reegat/{table}/"
    keys: Iterable[Any] = doc.user_data
    return [
        key
        for key in keys
        if isinstance(key, tuple) and len(key) == 4 and str(key[1]).startswith(prefix)
    ]


def check_version(found: int, known: int, what: str) -> None:
    """Refuse data that a later release wrote."""
    if found > known:
        raise ValueError(
            f"{what}: format version {found} is newer than this spacy-reegat, which reads up to "
            f"version {known}. Upgrade spacy-reegat."
        )


def _name(table: str, text: str) -> str:
    return f"reegat/{table}/{zlib.crc32(text.encode()):08x}"


def _pack(span: Span, origin: int) -> tuple[int, int, str, str, str]:
    return span.start_char - origin, span.end_char - origin, span.label_, span.kb_id_, span.id_


def _unpack(doc: Doc, packed: Sequence[Any], origin: int) -> Span:
    start, end, label, kb_id, span_id = packed
    span = doc.char_span(
        origin + start, origin + end, label, kb_id, alignment_mode="expand", span_id=span_id
    )
    assert span is not None
    return span
