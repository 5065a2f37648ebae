"""Pairs of spans kept in `Doc.user_data`, in a form that survives all that spaCy does to a doc.

`Doc.from_docs` and `Span.as_doc` shift keys of the form `("._.", name, start, end)`, so a table is
filed under the characters that cover it, with offsets relative to that range. It has one key,
because `as_doc` gives each slice a copy of every key. For the same reason each entry holds a
checksum of the text that it covers, and one that no longer lies on that text is ignored.
"""

import zlib
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span

from .text import text_of

FORMAT_VERSION = 3


class Row(NamedTuple):
    """Two spans, plain values, and the span that the pair was read from."""

    head: Span
    tail: Span
    values: Sequence[Any] = ()
    evidence: Span | None = None


def write_pairs(doc: Doc, table: str, rows: Iterable[Row]) -> None:
    """Replace a table."""
    rows = list(rows)
    text = text_of(doc) if rows else ""
    entries: dict[tuple[int, int], list[tuple[Any, ...]]] = {}
    for head, tail, values, evidence in rows:
        if any(span is not None and span.doc is not doc for span in (head, tail, evidence)):
            raise ValueError(f"'{head}' and '{tail}' must be spans of the doc that stores them.")
        if not len(head) or not len(tail):
            raise ValueError("The head and the tail of a relation cannot be empty spans.")
        start = min(head.start_char, tail.start_char)
        end = max(head.end_char, tail.end_char)
        quote = None
        if evidence is not None:
            low, high = evidence.start_char, evidence.end_char
            if not low <= start < end <= high:  # a slice without it must lose the pair
                start, end = min(start, low), max(end, high)
            quote = low - start, high - start, _checksum(text[low:high])
        row = (_pack(head, start), _pack(tail, start), quote, *values)
        entries.setdefault((start, end), []).append(row)
    _clear(doc, table)
    if entries:
        origin, last = min(entries)[0], max(end for _, end in entries)
        stored = tuple(
            (start - origin, end - origin, _checksum(text[start:end]), *entries[start, end])
            for start, end in sorted(entries)
        )
        key = ("._.", f"reegat/{table}/{_checksum(text[origin:last]):08x}", origin, last)
        doc.user_data[key] = (FORMAT_VERSION, stored)  # type: ignore[index]


def read_pairs(doc: Doc, table: str) -> Iterator[Row]:
    """Yield the rows of a table that lie on this doc's text.

    Evidence that a slice has cut short becomes the words from one span to the other.
    """
    keys = table_keys(doc, table)
    text = text_of(doc) if keys else ""
    entries = dict(entry for key in keys for entry in _entries(key, doc.user_data[key], text))
    for (start, end), (version, rows) in entries.items():
        for head, tail, *values in rows:
            evidence = None
            if version > 1 and (quote := values.pop(0)):
                low, high = start + quote[0], start + quote[1]
                if low < 0 or _checksum(text[low:high]) != quote[2]:
                    low, high = start, end
                evidence = doc.char_span(low, high, alignment_mode="expand")
            yield Row(_unpack(doc, head, start), _unpack(doc, tail, start), values, evidence)


def write_flag(doc: Doc, name: str, value: Any) -> None:
    """Keep a plain value, or with None forget it. It also holds for each slice of the doc."""
    _clear(doc, name)
    if value is not None:
        doc.user_data[("._.", f"reegat/{name}/", 0, 0)] = value  # type: ignore[index]


def read_flags(doc: Doc, name: str) -> list[Any]:
    """The flag's value; `Doc.from_docs` leaves one for each doc that had it."""
    return [doc.user_data[key] for key in table_keys(doc, name)]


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


def _entries(key: Any, value: Sequence[Any], text: str) -> Iterator[tuple[tuple[int, int], Any]]:
    """The range, version and rows of each of a key's entries that lies on the text."""
    _, name, origin, last = key
    version, *content = value
    check_version(version, FORMAT_VERSION, "This doc's relations")
    # Before version 3 each entry had a key of its own.
    stored = content[0] if version > 2 else [(0, last - origin, int(name[-8:], 16), *content)]
    low, high = (bisect_left(stored, edge - origin, key=itemgetter(0)) for edge in (0, len(text)))
    for start, end, checksum, *rows in stored[low:high]:
        start, end = start + origin, end + origin
        if end <= len(text) and checksum == _checksum(text[start:end]):
            yield (start, end), (version, rows)


def _clear(doc: Doc, table: str) -> None:
    for key in table_keys(doc, table):
        del doc.user_data[key]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode())


def _pack(span: Span, origin: int) -> tuple[int, int, str, str, str]:
    return span.start_char - origin, span.end_char - origin, span.label_, span.kb_id_, span.id_


def _unpack(doc: Doc, packed: Sequence[Any], origin: int) -> Span:
    start, end, label, kb_id, span_id = packed
    span = doc.char_span(
        origin + start, origin + end, label, kb_id, alignment_mode="expand", span_id=span_id
    )
    assert span is not None
    return span
