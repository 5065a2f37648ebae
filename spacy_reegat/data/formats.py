"""The readable formats, and how each is recognised."""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from .fields import Item, brief
from .jsonl import read_jsonl
from .origins import ORIGIN
from .readers import Reader, each_item
from .readers.brat import read_brat
from .readers.chemprot import NEEDS, TABLE_NAME, abstracts_of, is_chemprot, read_chemprot
from .readers.docbin import is_docbin, read_docbin
from .readers.doccano import is_idle, read_doccano
from .readers.documents import read_docred, read_dygie
from .readers.interaction_xml import is_interaction_xml, read_interaction_xml
from .readers.label_studio import read_label_studio
from .readers.prodigy import read_prodigy
from .readers.pubtator import is_pubtator, read_pubtator
from .readers.rows import header_advice, relation_header
from .readers.semeval import is_semeval, read_semeval
from .readers.sentences import read_fewrel, read_opennre, read_spert, read_tacred
from .readers.table import read_table
from .readers.token_spans import read_crossre, read_glirel
from .readers.ubiai import read_ubiai
from .readers.webanno import is_webanno, read_webanno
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
    "ubiai": each_item(read_ubiai),
    "webanno": read_webanno,
    "chemprot": read_chemprot,
    "interaction-xml": read_interaction_xml,
    "pubtator": read_pubtator,
    "semeval": read_semeval,
    "spert": each_item(read_spert),
    "opennre": each_item(read_opennre),
    "tacred": each_item(read_tacred),
    "fewrel": read_fewrel,
    "dygie": each_item(read_dygie),
    "crossre": each_item(read_crossre),
    "glirel": each_item(read_glirel),
    "docred": each_item(read_docred),
    "webnlg": each_item(read_webnlg),
}

_ENDINGS = {".ann", ".csv", ".gz", ".json", ".jsonl", ".pubtator", ".spacy", ".tsv", ".txt"}
_OWN_ENDINGS = {None: {*_ENDINGS, ".xml"}, "brat": {".ann"}, "interaction-xml": {".xml", ".gz"}}
_JSON_START = re.compile(r"\s*(\{|\[\s*[{\]])")
_FIRST_LINE = re.compile(r"\s*([^\r\n]*)")
_TELLING_FIELDS = [
    ("docred", {"vertexSet", "sents"}),
    ("webnlg", {"triple_list"}),
    ("ubiai", {"document", "tokens"}),
    ("glirel", {"tokenized_text"}),
    ("crossre", {"sentence", "ner"}),
    ("opennre", {"h", "t"}),
    ("tacred", {"subj_start"}),
    ("label-studio", {"data", "annotations"}),
    ("label-studio", {"data", "predictions"}),
    ("label-studio", {"annotation_id", "annotator"}),
    ("prodigy", {"text", "spans"}),
    ("prodigy", {"text", "_input_hash"}),
]


def reader_for(name: str, columns: Mapping[str, str]) -> Reader:
    reader: Callable[..., Any] = READERS[name]
    return partial(reader, columns=columns) if name in ("csv", "label-studio") else reader


def main_file(source: Source) -> Source:
    """The file through which a set of files is read, and for any other file that file."""
    if source.path.suffix in (".txt", f".{ORIGIN}"):
        return source.beside(source.path.stem + ".ann") or source
    abstracts = abstracts_of(source)
    if (
        abstracts
        and abstracts.path != source.path
        and is_chemprot(abstracts, _first_line(abstracts))
    ):
        return abstracts
    return source


def may_hold(source: Source, format: str | None) -> bool:
    """Whether, by its name, a file in a folder may be in this format, or with None in any."""
    if format == "chemprot":
        return abstracts_of(source) is not None
    return source.path.suffix.lower() in _OWN_ENDINGS.get(format, _ENDINGS)


def recognise(source: Source, columns: Mapping[str, str]) -> str | None:
    """The name of a file's format, from its content."""
    if source.path.suffix.lower() == ".ann":
        return "brat"
    if source.path.suffix.lower() == ".spacy" or is_docbin(source.data):
        return "spacy"
    if is_interaction_xml(source):
        return "interaction-xml"
    if source.path.suffix.lower() == ".xml":
        return None
    if _JSON_START.match(source.text):
        return _json_file_format(source)
    line = _first_line(source)
    for name, fits in (("semeval", is_semeval), ("pubtator", is_pubtator), ("webanno", is_webanno)):
        if fits(line):
            return name
    if is_chemprot(source, line):
        return "chemprot"
    return "csv" if relation_header(source.text, columns) else None


def why_unknown(source: Source, columns: Mapping[str, str]) -> str:
    """What a file that `recognise` turned down holds, and what it lacks."""
    if not source.text.strip():
        return "the file is empty."
    if source.text.lstrip().startswith("<"):
        cause = "The only XML that is read has <sentence> elements with a 'text' attribute."
    elif not _JSON_START.match(source.text):
        cause = f"It starts with {brief(_first_line(source))}. {header_advice(columns)}"
        cause += f" {NEEDS}" if TABLE_NAME.fullmatch(source.path.name) else ""
    elif first := next(source.items(), None):
        cause = f"The first record has the fields {brief(list(first[1]))}."
    else:
        return "the file holds no records."
    return f"the format is not recognised. {cause} The formats are: {', '.join(READERS)}."


def _first_line(source: Source) -> str:
    return next(_FIRST_LINE.finditer(source.text))[1]


def _json_file_format(source: Source) -> str | None:
    """Records with a text and no annotations look alike in several formats, and a first record
    may be a bad one.
    """
    fallback, strangers = None, 0
    for _, item in source.items():
        if name := _json_format(item):
            return name
        if "text" in item:
            fallback = "doccano" if is_idle(item) and fallback != "jsonl" else "jsonl"
        elif (strangers := strangers + 1) > 1:
            break
    return fallback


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
