"""Character offsets: from tokens, from quoted text, and from other ways of counting."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from .fields import brief
from .record import DataError
from .report import Note

Range = tuple[int, int]
Quote = tuple[int, int, str | None]

_EMOJI, _CRLF = r"[\U00010000-\U0010ffff]", r"\r\n"
_OTHER_COUNTS = {
    "counted an emoji as two characters": _EMOJI,
    "counted CRLF as one character": _CRLF,
    "counted an emoji as two characters and CRLF as one": f"{_EMOJI}|{_CRLF}",
}


class Words:
    """Tokens joined by single spaces."""

    def __init__(self, words: Sequence[str]) -> None:
        self.text = " ".join(words)
        starts = accumulate((len(word) + 1 for word in words), initial=0)
        self.tokens = [(start, after - 1) for start, after in pairwise(starts)]

    def range(self, start: int, end: int) -> Range:
        """The characters of the tokens from `start` up to, and not including, `end`."""
        if not 0 <= start < end <= len(self.tokens):
            raise DataError(
                f"an entity runs from token {start} to token {end - 1}, which is no span of the "
                f"{len(self.tokens)} tokens (counted from 0)."
            )
        return self.tokens[start][0], self.tokens[end - 1][1]


def trim(text: str, start: int, end: int) -> Range:
    """The range without white space at either end. It is empty if it held nothing else."""
    piece = text[start:end].lstrip()
    return end - len(piece), end - len(piece) + len(piece.rstrip())


def split_ranges(ranges: Iterable[Range], cuts: Iterable[int]) -> list[Range]:
    """The ranges, each cut in pieces at the offsets that fall inside it."""
    ordered = sorted(set(cuts))
    pieces = []
    for start, end in ranges:
        first = bisect_right(ordered, start)
        if first == len(ordered) or ordered[first] >= end:
            pieces.append((start, end))
        else:
            pieces += pairwise([start, *ordered[first : bisect_left(ordered, end)], end])
    return pieces


def fit_quotes(text: str, quotes: Sequence[Quote], note: Note) -> list[Range]:
    """Check (start, end, quoted text or None) against the text, and give the ranges.

    Browsers count UTF-16 units, and some tools read CRLF as one character. Such a count is taken
    only if the plain one fails and it makes every quote match.
    """
    ranges = [(start, end) for start, end, _ in quotes]
    misfit = _first_misfit(text, ranges, quotes)
    if misfit is None:
        return ranges
    for name, pattern in _OTHER_COUNTS.items():
        recounted = _recount(text, ranges, pattern)
        if _first_misfit(text, recounted, quotes) is None:
            note(f"doc whose offsets {name}: converted")
            return recounted
    start, end, quote = misfit
    if quote is None or not 0 <= start <= end:
        raise outside(text, start, end, "an entity")
    raise DataError(
        f"the entity {brief(quote)} has offsets {start}-{end}, but the text there is "
        f"{brief(text[start:end])}. Was the text edited after it was annotated?"
    )


def outside(text: str, start: int, end: int, name: str) -> DataError:
    return DataError(
        f"{name} has offsets {start}-{end}, which are no span of the text's {len(text)} characters."
    )


def _first_misfit(text: str, ranges: list[Range], quotes: Sequence[Quote]) -> Quote | None:
    for (start, end), quote in zip(ranges, quotes):
        if not 0 <= start <= end <= len(text):
            return quote
        if quote[2] is not None and text[start:end].split() != quote[2].split():
            return quote
    return None


def _recount(text: str, ranges: list[Range], pattern: str) -> list[Range]:
    """Turn offsets that count the pattern's matches differently into Python's."""
    ends, shifts = [], [0]
    for match in re.finditer(pattern, text):
        shifts.append(shifts[-1] + (-1 if match.group() == "\r\n" else 1))
        ends.append(match.end() + shifts[-1])
    return [
        (start - shifts[bisect_right(ends, start)], end - shifts[bisect_right(ends, end)])
        for start, end in ranges
    ]
