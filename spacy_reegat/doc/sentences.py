"""Sentence boundaries: the doc's own, or by rule where it has none."""

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE, SENT_START
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

_SENTENCIZER = Sentencizer()


def sentence_bounds(doc: Doc) -> NDArray[np.int64]:
    """Token indices `[0, ..., len(doc)]`: sentence `i` runs from `bounds[i]` to `bounds[i + 1]`.

    The rule starts a sentence after a blank line, and after closing punctuation unless a
    lower-case word follows. The doc is left as it is.
    """
    if not len(doc):
        return np.zeros(1, dtype=np.int64)
    marks, spaces = doc.to_array([SENT_START, IS_SPACE]).view(np.int64).T
    if marks[1:].any():
        starts = np.flatnonzero(marks[1:] == 1) + 1
        return np.concatenate([[0], starts, [len(doc)]])
    guesses = np.flatnonzero(_SENTENCIZER.predict([doc])[0]).tolist()
    found = {i for i in guesses if not doc[i].is_lower}
    found.update(i + 1 for i in np.flatnonzero(spaces).tolist() if doc[i].text.count("\n") > 1)
    return np.array(sorted({0, len(doc), *found}))
