"""Sentence and paragraph boundaries: the doc's own, or by rule where it has none."""

from collections.abc import Iterable

import numpy as np
from spacy.attrs import IDX, SENT_START
from spacy.tokens import Doc

from .layout import Ints, characters
from .lines import BLANK_LINE, line_ends
from .stops import stops
from .visible import Reading, read_words


def sentence_bounds(doc: Doc) -> Ints:
    """Token indices `[0, ..., len(doc)]`: sentence `i` runs from `bounds[i]` to `bounds[i + 1]`.

    The rule reads the punctuation of the clean text, and the line breaks that do not merely wrap
    it. The doc is left as it is.
    """
    if not len(doc):
        return np.zeros(1, dtype=np.int64)
    marks = doc.to_array(SENT_START).view(np.int64)
    if marks[1:].any():
        return np.concatenate([[0], np.flatnonzero(marks[1:] == 1) + 1, [len(doc)]])
    words = read_words(doc)
    text = words.clean.text
    is_abbreviation = (characters(text + " ")[words.ends - 1] == ".") & (
        words.ends - words.starts > 2
    )
    kept_dots = words.ends[is_abbreviation]
    lines = list(line_ends(words.original))
    blocks = [0, *np.searchsorted(words.clean.starts, lines).tolist(), len(text)]
    dots = np.split(kept_dots, np.searchsorted(kept_dots, blocks[1:-1], side="right"))
    found = [
        start + stop
        for start, end, kept in zip(blocks, blocks[1:], dots)
        for stop in stops(text[start:end], kept_dots=set((kept - start).tolist()))
    ]
    token_ends = np.array(found, dtype=np.int64)[np.isin(found, words.ends)]
    return _bounds(doc, words, [*words.clean.ends[token_ends - 1].tolist(), *lines])


def paragraph_bounds(doc: Doc) -> Ints:
    """Token indices, as `sentence_bounds` gives them, of the parts between blank lines."""
    if not len(doc):
        return np.zeros(1, dtype=np.int64)
    words = read_words(doc)
    return _bounds(doc, words, (blank.start() for blank in BLANK_LINE.finditer(words.original)))


def _bounds(doc: Doc, words: Reading, cuts: Iterable[int]) -> Ints:
    """Start a part at the first word after each character offset. None is only layout."""
    shown = np.flatnonzero(words.visible)
    after = np.searchsorted(doc.to_array(IDX).view(np.int64)[shown], np.fromiter(cuts, np.int64))
    after = np.unique(after[(after > 0) & (after < len(shown))])
    starts = shown[after]
    for i in np.flatnonzero(starts - shown[after - 1] > 1).tolist():
        # Opening marks, such as "**", go with the word that they stand before.
        while not words.visible[starts[i] - 1] and _opens(doc, starts[i] - 1):
            starts[i] -= 1
    return np.concatenate([[0], starts, [len(doc)]])


def _opens(doc: Doc, index: int) -> bool:
    token = doc[index]
    if token.is_space or token.text.endswith("]"):
        return False
    return not token.whitespace_ or "\n" in doc[max(index - 1, 0)].text
