"""Writers of the two formats that hold everything in a record."""

import sys
from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from ..data.docs import record_to_doc
from ..data.jsonl import record_to_line
from ..data.packing import fixed_codecs
from ..data.record import Record


def write_jsonl(records: Iterable[Record], path: str | Path) -> None:
    with open(path, "w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(record_to_line, records))


def write_spacy(records: Iterable[Record], path: str | Path, *, lang: str = "en") -> None:
    """Write a DocBin. Records without tokens get those of spaCy's tokenizer for `lang`."""
    nlp = blank_pipeline(lang)
    docs = (record_to_doc(record, nlp) for record in records)
    with fixed_codecs():
        DocBin(store_user_data=True, docs=docs).to_disk(path)


def blank_pipeline(lang: str) -> Language:
    try:
        nlp = spacy.blank(lang)
    except ImportError as error:
        raise ValueError(f"spaCy cannot tokenize the language '{lang}'. {error}") from None
    nlp.max_length = sys.maxsize  # the limit is there for parsers, and this only tokenizes
    return nlp
