"""The tokens that a model reads."""

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IS_SPACE
from spacy.tokens import Doc


def visible(doc: Doc) -> NDArray[np.bool_]:
    """For each token, whether it is part of the words rather than of their layout."""
    return doc.to_array(IS_SPACE) == 0
