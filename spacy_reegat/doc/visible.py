"""The tokens that a model reads."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from .layout import CleanText, Ints, characters, clean
from .text import text_of


@dataclass(frozen=True)
class Reading:
    """A doc's tokens in its clean text: token `i` is `clean.text[starts[i]:ends[i]]`."""

    original: str
    clean: CleanText
    starts: Ints
    ends: Ints
    visible: NDArray[np.bool_]


_READINGS: WeakKeyDictionary[Doc, tuple[Ints, Reading]] = WeakKeyDictionary()


def read_words(doc: Doc) -> Reading:
    """Layout is found in the text, so any tokenizer will do. Each component of a pipeline asks,
    so the result is kept for as long as the doc has these tokens. Do not change it.
    """
    ranges = doc.to_array([IDX, LENGTH]).view(np.int64).reshape(-1, 2).T
    known = _READINGS.get(doc)
    if known is None or not np.array_equal(known[0], ranges):
        known = _READINGS[doc] = ranges, _read(text_of(doc), *ranges)
    return known[1]


def _read(original: str, offsets: Ints, lengths: Ints) -> Reading:
    cleaned = clean(original)
    starts = np.searchsorted(cleaned.starts, offsets)
    ends = np.searchsorted(cleaned.starts, offsets + lengths)
    is_space = characters(cleaned.text + ".") == " "
    starts += is_space[starts] & (starts < ends)
    ends -= is_space[ends - 1] & (starts < ends)
    return Reading(original, cleaned, starts, ends, starts < ends)


def visible(doc: Doc) -> NDArray[np.bool_]:
    """For each token, whether it is part of the words rather than of their layout.

    Layout is white space, format characters, citation marks and Markdown marks.
    """
    return read_words(doc).visible.copy()
