"""The readable formats, and how each is recognised."""

import re

from .fields import Item, brief
from .jsonl import read_jsonl
from .readers import Reader, each_item
from .readers.brat import read_brat
from .readers.docbin import is_docbin, read_docbin
from .readers.doccano import read_doccano
from .readers.documents import read_docred, read_dygie
from .readers.label_studio import read_label_studio
from .readers.prodigy import read_prodigy
from .readers.pubtator import is_pubtator, read_pubtator
from .readers.rows import REQUIRED, relation_header
from .readers.semeval import is_semeval, read_semeval
from .readers.sentences import read_fewrel, read_opennre, read_spert, read_tacred
from .readers.table import read_table
from .readers.webnlg import read_webnlg
from .source import Source

READERS: dict[str, Reader] = {
    "jsonl": each_item(read_jsonl),
    "spacy": read_docbin,
    "csv": read_table,
    "prodigy": read_prodigy,
    "label-studio": read_label_studio,
    "doccano": each_item(read_doccano),
    "brat": read_brat,
    "pubtator": read_pubtator,
    "semeval": read_semeval,
    "spert": each_item(read_spert),
    "opennre": each_item(read_opennre),
    "tacred": each_item(read_tacred),
    "fewrel": read_fewrel,
    "dygie": each_item(read_dygie),
    "docred": each_item(read_docred),
    "webnlg": each_item(read_webnlg),
}

_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_FIRST_LINE = re.compile(r"\s*([^\r\n]*)")
_TELLING_FIELDS = [
    ("docred", {"vertexSet", "sents"}),
    ("webnlg", {"triple_list"}),
    ("opennre", {"h", "t"}),
    ("tacred", {"subj_start"}),
    ("label-studio", {"data", "annotations"}),
    ("label-studio", {"data", "predictions"}),
    ("label-studio", {"annotation_id", "annotator"}),
    ("prodigy", {"text", "spans"}),
    ("prodigy", {"text", "_input_hash"}),
]


def recognise(source: Source) -> str | None:
    """The name of a file's format, from its content."""
    if source.path.suffix.lower() == ".ann":
        return "brat"
    if source.path.suffix.lower() == ".spacy" or is_docbin(source.data):
        return "spacy"
    if _JSON_START.match(source.text):
        # Records with a text and no annotations look alike in several formats.
        fallback = None
        for _, item in source.items():
            if name := _json_format(item):
                return name
            if "text" not in item:
                break
            fallback = "jsonl"
        return fallback
    if is_semeval(_first_line(source)):
        return "semeval"
    if is_pubtator(_first_line(source)):
        return "pubtator"
    return "csv" if relation_header(source.text) else None


def why_unknown(source: Source) -> str:
    """What a file that `recognise` turned down holds, and what it lacks."""
    if not source.text.strip():
        return "the file is empty."
    if not _JSON_START.match(source.text):
        cause = (
            f"It starts with {brief(_first_line(source))}. A table needs a header with the "
            f"columns {', '.join(REQUIRED)}."
        )
    elif first := next(source.items(), None):
        cause = f"The first record has the fields {brief(list(first[1]))}."
    else:
        return "the file holds no records."
    return f"the format is not recognised. {cause} The formats are: {', '.join(READERS)}."


def _first_line(source: Source) -> str:
    return next(_FIRST_LINE.finditer(source.text))[1]


def _json_format(item: Item) -> str | None:
    entity = _first(item.get("entities"))
    if "text" in item and isinstance(entity, dict):
        return "doccano" if "start_offset" in entity else "jsonl"
    for name, fields in _TELLING_FIELDS:
        if fields <= item.keys():
            return name
    if "text" in item:
        return "doccano" if isinstance(_first(item.get("label")), list) else None
    if "tokens" in item or "sentences" in item:
        return "spert" if "tokens" in item else "dygie"
    firsts = map(_first, item.values())
    return (
        "fewrel" if any(isinstance(f, dict) and {"tokens", "h"} <= set(f) for f in firsts) else None
    )


def _first(value: object) -> object:
    return value[0] if isinstance(value, list) and value else None
