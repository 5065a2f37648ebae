"""Offsets from tools that count characters otherwise than Python does."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import regex

from .fields import brief
from .offsets import Range, outside
from .record import DataError
from .report import Note

Quote = tuple[int, int, str | None]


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


_ASTRAL = r"[\U00010000-\U0010ffff]"
_UTF16 = Count("an emoji as two characters", double=_ASTRAL)
_CRLF = Count("CRLF as one character", single=r"\r\n")
_BOTH = Count("an emoji as two characters and CRLF as one", r"\r\n", _ASTRAL)
_GRAPHEMES = Count("grapheme clusters", single=r"\X")
_IN_WORD = regex.compile(r"(?<=\w)\w")


def fit_quotes(text: str, quotes: Sequence[Quote], note: Note) -> list[Range]:
    """Check (start, end, quoted text or None) against the text, and give the ranges.

    Another count is taken only if a quote fails under the plain one, and all match under it.
    """
    ranges = [(start, end) for start, end, _ in quotes]
    misfit = _first_misfit(text, ranges, quotes)
    if misfit is None:
        return ranges
    start, end, quote = misfit
    if quote is None or not 0 <= start <= end:
        raise outside(text, start, end, "an entity")
    for count in (_UTF16, _CRLF, _BOTH):
        converted = count.convert(text, ranges)
        if _first_misfit(text, converted, quotes) is None:
            note(count.reason)
            return converted
    raise DataError(
        f"the entity {brief(quote)} has offsets {start}-{end}, but the text there is "
        f"{brief(text[start:end])}. Was the text edited after it was annotated?"
    )


def fit_words(text: str, ranges: list[Range], note: Note) -> list[Range]:
    """Convert a browser's offsets that come with no quotes to check them by.

    They count UTF-16 units, unless that cuts a word and another count cuts none.
    """
    if text.isascii() and "\r" not in text:
        return ranges
    readings = [(count, count.convert(text, ranges)) for count in (_UTF16, _BOTH, _GRAPHEMES)]
    readings.insert(1, (_UTF16, ranges))
    count, chosen = next((r for r in readings if _cuts_no_word(text, r[1])), readings[0])
    if chosen != ranges:
        note(count.reason)
    return chosen


def _cuts_no_word(text: str, ranges: list[Range]) -> bool:
    edges = (edge for span in ranges for edge in span)
    return all(0 <= edge <= len(text) and not _IN_WORD.match(text, edge) for edge in edges)


def _first_misfit(text: str, ranges: list[Range], quotes: Sequence[Quote]) -> Quote | None:
    """A quote matches if it differs from the text in white space at most."""
    for (start, end), quote in zip(ranges, quotes):
        if not 0 <= start <= end <= len(text):
            return quote
        if quote[2] is not None and text[start:end].split() != quote[2].split():
            return quote
    return None
