"""The `reegat_sents` component."""

import numpy as np
from spacy.attrs import ENT_IOB, SENT_START
from spacy.tokens import Doc

from ..doc.sentences import sentence_bounds

_INSIDE = 1


def set_sentences(doc: Doc) -> Doc:
    """Mark sentence starts by rule, never inside an entity. A doc that has some keeps its own."""
    marks, entity_tags = doc.to_array([SENT_START, ENT_IOB]).view(np.int64).reshape(-1, 2).T
    if not len(doc) or marks[1:].any():
        return doc
    marks = np.full(len(doc), -1)
    starts = sentence_bounds(doc)[:-1]
    marks[starts[entity_tags[starts] != _INSIDE]] = marks[0] = 1
    return doc.from_array([SENT_START], marks.view(np.uint64))  # type: ignore[arg-type]
