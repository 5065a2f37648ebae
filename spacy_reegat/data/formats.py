"""The readable formats, and how each is recognised."""

from .fields import Item
from .jsonl import read_jsonl
from .readers import Reader, each_item
from .readers.docbin import is_docbin, read_docbin
from .readers.documents import read_docred, read_dygie
from .readers.semeval import is_semeval, read_semeval
from .readers.sentences import read_fewrel, read_opennre, read_spert, read_tacred
from .readers.strings import read_webnlg
from .source import Source

READERS: dict[str, Reader] = {
    "jsonl": each_item(read_jsonl),
    "spacy": read_docbin,
    "semeval": read_semeval,
    "spert": each_item(read_spert),
    "opennre": each_item(read_opennre),
    "tacred": each_item(read_tacred),
    "fewrel": read_fewrel,
    "dygie": each_item(read_dygie),
    "docred": each_item(read_docred),
    "webnlg": each_item(read_webnlg),
}


def recognise(source: Source) -> str | None:
    """The name of a file's format, from its content."""
    if is_docbin(source.data):
        return "spacy"
    first = source.text.lstrip()[:100_000].partition("\n")[0]
    if first.startswith(("{", "[")):
        for _, item in source.items():
            return _json_format(item)
    return "semeval" if is_semeval(first) else None


def _json_format(item: Item) -> str | None:
    for key, name in [
        ("vertexSet", "docred"),
        ("triple_list", "webnlg"),
        ("h", "opennre"),
        ("subj_start", "tacred"),
        ("text", "jsonl"),
        ("tokens", "spert"),
        ("sentences", "dygie"),
    ]:
        if key in item:
            return name
    return None
