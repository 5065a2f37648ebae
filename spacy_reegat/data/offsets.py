"""Ranges of characters: made from tokens, trimmed and split."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

from .record import DataError

Range = tuple[int, int]

# Scripts written without spaces (Thai, Lao, Burmese, Khmer, CJK) mark no edges of words, and
# Korean joins particles to them.
_LETTERS = re.compile(
    r"[^\W_"
    r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u2e80-\u9fff\uac00-\ud7af\U00020000-\U0003ffff]{2}"
)
_BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}


class Words:
    """Tokens joined by single spaces, with brackets in place of the Penn Treebank's `-LRB-`."""

    def __init__(self, words: Sequence[str]) -> None:
        words = [_BRACKETS.get(word, word) for word in words]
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


def cuts_word(text: str, offset: int) -> bool:
    """Whether the offset lies between two letters or digits of a script written with spaces."""
    return offset > 0 and _LETTERS.match(text, offset - 1) is not None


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


def outside(text: str, start: int, end: int, name: str) -> DataError:
    return DataError(
        f"{name} has offsets {start}-{end}, which are no span of the text's {len(text)} characters."
    )
