"""A text without its layout, and the way back to the original's offsets."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Edit = tuple[int, int, str]

LINE_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")

_FORMAT = r"\xad\u061c\u200b\u200e\u200f\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff"
# In Arabic and Indic scripts, and in emoji, the joiners are spelling.
_JOINER = r"(?<![\u0600-\u1cff\u2600-\u27bf\ufe0f\U0001f000-\U0001faff])[\u200c\u200d]"
_NOTE = (
    r"\[(?:\^?\d{1,3}(?:\s*[-–,]\s*\d{1,3}){0,20}|[a-z]|(?:note|nb|n)\s+\d{1,3}|edit|update"
    r"|(?:[a-z]+\s+){1,3}needed|(?:[a-z]+\s+){0,2}[a-z]+\?|dead\s+link)\]"
)
# Not "benzo[a]pyrene", "[t]he", "2*3" or "snake_case". Two backticks are an opening quote.
_CITATION = rf"{_NOTE}(?![^\W_])|(?<=[.,;:!?\]]){_NOTE}"
_EMPHASIS = r"(?<![^\W_])(?<![*_])[*_]++|(?<![*_])[*_]++(?!\w)|(?<!`)(?:`{3,}|`(?!`))"
_LINK = r"\[(?=[^\[\]]{1,200}\]\(https?:)|\]\(https?:(?:[^\s()]|\([^\s()]*\)){1,2000}+\)"
_HEADING = r"(?<![^\n\r])#{1,6}(?= )"
_MARK = re.compile(rf"{_CITATION}|{_EMPHASIS}|{_LINK}|{_HEADING}|[{_FORMAT}]|{_JOINER}")
_GAP = re.compile(rf"(?=[\s*_`#\[\]\u200c\u200d{_FORMAT}])(?! [^\W_])(?:\s|{_MARK.pattern})++")
_CLUSTER = regex.compile(r"(?=.?[^\x00-\xff])\X")


@dataclass(frozen=True)
class CleanText:
    """Character `i` of `text` stands for `starts[i]:ends[i]` of the original."""

    text: str
    starts: Ints
    ends: Ints

    def edit(self, edits: Iterable[Edit]) -> "CleanText":
        """Replace each `start:end`, given in order."""
        parts, done = [], 0
        counts, ends = np.ones(len(self.text), dtype=np.int64), self.ends.copy()
        for start, end, new in edits:
            parts += [self.text[done:start], new]
            counts[start:end] = 0
            counts[start] = len(new)
            ends[start], done = ends[end - 1], end
        if not parts:
            return self
        text = "".join([*parts, self.text[done:]])
        return CleanText(text, np.repeat(self.starts, counts), np.repeat(ends, counts))


def clean(text: str) -> CleanText:
    """The text in NFC with single spaces, and with no citation marks, Markdown marks or format
    characters.
    """
    offsets = np.arange(len(text) + 1)
    plain = CleanText(text, offsets[:-1], offsets[1:]).edit(_gaps(text))
    if unicodedata.is_normalized("NFC", plain.text):
        return plain
    return plain.edit(
        (cluster.start(), cluster.end(), composed)
        for cluster in _CLUSTER.finditer(plain.text)
        if (composed := unicodedata.normalize("NFC", cluster[0])) != cluster[0]
    )


def characters(text: str) -> NDArray[np.str_]:
    """The text as an array."""
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<U1")


def _gaps(text: str) -> Iterator[Edit]:
    for gap in _GAP.finditer(text):
        start, end = gap.span()
        if gap[0] == " ":
            continue
        spaces = [start + i for i, c in enumerate(gap[0]) if c.isspace()]
        if spaces and "[" in gap[0]:
            marks = {i for mark in _MARK.finditer(text, start, end) for i in range(*mark.span())}
            spaces = [i for i in spaces if i not in marks]
        if not spaces or _closes_up(text, start, end):
            yield start, end, ""
            continue
        if start < spaces[0]:
            yield start, spaces[0], ""
        yield spaces[0], end, " "


def _closes_up(text: str, start: int, end: int) -> bool:
    """Whether a gap's white space came with a citation mark, or with a line's end in a word."""
    gap, after = text[start:end], text[end : end + 1]
    if gap.endswith("]") and after in (".", ",", ";", ":", ")"):
        return True
    if not after.isalnum() or len(LINE_BREAK.findall(gap)) != 1:
        return False
    before = text[max(start - 2, 0) : start]
    return gap[0] == "\xad" or (before[1:] == "-" and (before[0].isalnum() or before[0] == "."))
