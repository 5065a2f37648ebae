"""Offsets from tools that count characters otherwise than Python does."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import regex

from .fields import brief
from .offsets import Range, outside
from .record import DataError
from .report import Note


class Quote(NamedTuple):
    """An entity's offsets, in several pieces if it has gaps, and the words that the file gives."""

    pieces: Sequence[Range]
    words: str | None = None


class Count(NamedTuple):
    """A way to count: each match of `single` is one character, and each of `double` is two."""

    name: str
    single: str = "(?!)"
    double: str = "(?!)"

    def convert(self, text: str, ranges: list[Range]) -> list[Range]:
        ends, shifts = [], [0]
        for match in regex.finditer(f"({self.double})|{self.single}", text):
            shifts.append(shifts[-1] + (2 if match[1] else 1) - len(match[0]))
            ends.append(match.end() + shifts[-1])
        return [
            (start - shifts[bisect_right(ends, start)], end - shifts[bisect_right(ends, end)])
            for start, end in ranges
        ]

    @property
    def reason(self) -> str:
        return f"doc whose offsets count {self.name}: converted"


ASTRAL = r"[\U00010000-\U0010ffff]"
UTF16 = Count("an emoji as two characters", double=ASTRAL)
_CRLF = Count("CRLF as one character", single=r"\r\n")
_BOTH = Count("an emoji as two characters and CRLF as one", r"\r\n", ASTRAL)
_GRAPHEMES = Count("grapheme clusters", single=r"\X")
_IN_WORD = regex.compile(r"(?<=\w)\w")
_BOM = "\ufeff"

Fits = list[Range | DataError]


def fit_quotes(text: str, quotes: Sequence[Quote], note: Note, *, bom: bool = False) -> Fits:
    """The range of each quote in the text, or why it has none. `bom` says that the text's file
    began with a byte order mark, which the offsets may count.

    Another count is taken only if more of the quoted words match under it.
    """
    given = [piece for quote in quotes for piece in quote.pieces]
    best, reason = _fit(text, quotes, given), None
    if not (failures := _failures(quotes, best)):
        return best
    for name, pieces in _readings(text, given, bom):
        fits = _fit(text, quotes, pieces)
        if (count := _failures(quotes, fits)) < failures:
            best, reason, failures = fits, name, count
    if reason:
        note(reason)
    return best


def fit_words(text: str, quotes: Sequence[Quote], note: Note, *, sure: bool = False) -> Fits:
    """Convert a browser's offsets that come with no words to check them by.

    They count UTF-16 units, unless that cuts a word and another count cuts none, and not `sure`.
    """
    ranges = chosen = [piece for quote in quotes for piece in quote.pieces]
    if not text.isascii() or "\r" in text:
        readings = [(count, count.convert(text, ranges)) for count in (UTF16, _BOTH, _GRAPHEMES)]
        readings.insert(1, (UTF16, ranges))
        inside = [0 <= start <= end <= len(text) for start, end in readings[0][1]]
        count, chosen = next(
            (r for r in readings if sure or _cuts_no_word(text, r[1], inside)), readings[0]
        )
        if chosen != ranges:
            note(count.reason)
    return _fit(text, quotes, chosen)


def _readings(text: str, given: list[Range], bom: bool) -> Iterator[tuple[str, list[Range]]]:
    starts = [given]
    if bom:
        starts.append([(max(start - 1, 0), end - 1) for start, end in given])
        yield "doc whose offsets count a byte order mark: converted", starts[-1]
    for pieces in starts:
        for count in (UTF16, _CRLF, _BOTH):
            yield count.reason, count.convert(text, pieces)


def _failures(quotes: Sequence[Quote], fits: Fits) -> int:
    return sum(q.words is not None and isinstance(f, DataError) for q, f in zip(quotes, fits))


def _cuts_no_word(text: str, ranges: list[Range], counted: list[bool]) -> bool:
    edges = (edge for span, counts in zip(ranges, counted) if counts for edge in span)
    return all(0 <= edge <= len(text) and not _IN_WORD.match(text, edge) for edge in edges)


def _fit(text: str, quotes: Sequence[Quote], pieces: list[Range]) -> Fits:
    rest = iter(pieces)
    return [_fit_one(text, list(islice(rest, len(q.pieces))), q.words) for q in quotes]


def _fit_one(text: str, pieces: list[Range], words: str | None) -> Range | DataError:
    """The words match if they differ from the text in white space at most."""
    found = ""
    for start, end in pieces:
        if not 0 <= start <= end <= len(text):
            return outside(text, start, end, f"the entity {brief(words)}" if words else "an entity")
        found += text[start:end]
    start, end = pieces[0] if len(pieces) == 1 else (min(pieces)[0], max(e for _, e in pieces))
    if words is None or words == found or _squeezed(words) == _squeezed(found):
        return start, end
    return DataError(
        f"the entity {brief(words)} has offsets {start}-{end}, but the text there is "
        f"{brief(found)}. Was the text edited after it was annotated?"
    )


def _squeezed(words: str) -> str:
    return "".join(words.replace(_BOM, "").split())
