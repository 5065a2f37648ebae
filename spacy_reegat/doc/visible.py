"""The tokens that a model reads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc

from .layout import CleanText, Ints, characters, clean


@dataclass(frozen=True)
class Words:
    """A doc's tokens in its clean text: token `i` is `clean.text[starts[i]:ends[i]]`."""

    original: str
    clean: CleanText
    starts: Ints
    ends: Ints
    visible: NDArray[np.bool_]


def read_words(doc: Doc) -> Words:
    """Layout is found in the text, so any tokenizer will do."""
    original = doc.text
    cleaned = clean(original)
    offsets, lengths = doc.to_array([IDX, LENGTH]).view(np.int64).reshape(-1, 2).T
    starts = np.searchsorted(cleaned.starts, offsets)
    ends = np.searchsorted(cleaned.starts, offsets + lengths)
    is_space = characters(cleaned.text + ".") == " "
    starts += is_space[starts] & (starts < ends)
    ends -= is_space[ends - 1] & (starts < ends)
    return Words(original, cleaned, starts, ends, starts < ends)


def visible(doc: Doc) -> NDArray[np.bool_]:
    """For each token, whether it is part of the words rather than of their layout.

    Layout is white space, format characters, citation marks and Markdown marks. This reads the
    whole doc, so call it once for each.
    """
    return read_words(doc).visible
