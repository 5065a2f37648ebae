"""A doc's text, several times as quickly as `Doc.text`, which makes an object of each token."""

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc


def text_of(doc: Doc) -> str:
    orths, spaces = doc.to_array([ORTH, SPACY]).reshape(-1, 2).T
    unique, index = np.unique(orths, return_inverse=True)
    words = [str(doc.vocab.strings[orth]) for orth in unique.tolist()]
    words += [word + " " for word in words]
    return "".join(map(words.__getitem__, (index + len(unique) * spaces.astype(int)).tolist()))
