"""Tokenizing any text in linear time."""

import re
from itertools import pairwise

from spacy.language import Language
from spacy.tokens import Doc

_SYMBOL_RUN = re.compile(r"(?:[^\w\s]|_){64}(?=\S)")


def tokenize(nlp: Language, text: str) -> Doc:
    """As `nlp.make_doc`, whose time is quadratic in an unbroken run of emoji or punctuation, for
    it searches the whole rest of the run after each symbol. Such a run is given to it in parts.
    """
    cuts = [run.end() for run in _SYMBOL_RUN.finditer(text)]
    if not cuts:
        return nlp.make_doc(text)
    parts = [nlp.make_doc(text[start:end]) for start, end in pairwise([0, *cuts, len(text)])]
    return Doc.from_docs(parts, ensure_whitespace=False, attrs=["NORM"])
