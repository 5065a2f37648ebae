"""Choosing a writer by the output's ending."""

import gzip
import shutil
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path

from ..data import Record
from ..extras import require
from .aliases import Aliases, AliasSource
from .files import check_free, staged
from .frames import write_parquet
from .graph import GraphOptions
from .graphml import write_graphml
from .items import Items, as_records
from .neo4j import write_neo4j
from .records import write_jsonl, write_spacy
from .table import write_csv
from .tasks.labels import Labels
from .tasks.writing import check_tool, write_for_tool
from .turtle import write_turtle
from .view import Mark, write_html, write_page

WRITERS: dict[str, Callable[[Iterable[Record], Path], None]] = {
    ".jsonl": write_jsonl,
    ".spacy": write_spacy,
    ".csv": write_csv,
}
GRAPH_WRITERS: dict[str, Callable[[Iterable[Record], Path, GraphOptions], None]] = {
    ".parquet": write_parquet,
    ".html": write_html,
    ".graphml": write_graphml,
    ".ttl": write_turtle,
    ".neo4j": write_neo4j,
}
_COMPRESSED = [".jsonl.gz", ".csv.gz", ".graphml.gz", ".ttl.gz"]


def check_output(
    path: Path, *, to: str | None = None, overwrite: bool = False, inputs: Collection[Path] = ()
) -> str:
    """The ending or tool that chooses the writer. Raises now what would stop the writing."""
    endings = [*WRITERS, *GRAPH_WRITERS, *_COMPRESSED]
    ending = to or next(filter(path.name.lower().endswith, endings), None)
    if ending is None:
        raise ValueError(f"{path}: the output's name must end in one of {', '.join(endings)}.")
    if to:
        check_tool(path, to, overwrite=overwrite, inputs=inputs)
    check_free(path, overwrite=overwrite, inputs=inputs)
    if path.exists() and path.is_dir() != (ending in (".neo4j", "brat")):
        found, wanted = ("folder", "file") if path.is_dir() else ("file", "folder")
        raise ValueError(f"{path} is a {found}, and this output is a {wanted}.")
    if ending == ".parquet":
        require("pyarrow.parquet", "Parquet")
    return ending


def graph_options(path: Path | None, aliases: AliasSource, keep_all: bool) -> GraphOptions:
    """Reads the aliases now, and refuses options that the output would not follow."""
    name = path.name.lower().removesuffix(".gz") if path else ""
    if (aliases or keep_all) and not name.endswith(tuple(GRAPH_WRITERS)):
        raise ValueError(
            "--aliases and --keep-all (in Python, aliases and keep_all) shape a graph, so they "
            f"need an output that ends in one of {', '.join(GRAPH_WRITERS)}."
        )
    return GraphOptions(Aliases(aliases), keep_all)


def write(
    items: Items,
    path: str | Path,
    *,
    to: str | None = None,
    labels: Labels | None = None,
    overwrite: bool = False,
    lang: str = "en",
    aliases: AliasSource = None,
    keep_all: bool = False,
) -> None:
    """Write Docs or Records in the format that the path's ending names, or as tasks for the
    annotation tool `to`. Its config offers `labels` besides those of the records.

    `lang` chooses the tokenizer for records that need tokens and have none.
    """
    path = Path(path)
    ending = check_output(path, to=to, overwrite=overwrite)
    records = as_records(items, tokens=ending in (".spacy", "prodigy"))
    options = graph_options(path, aliases, keep_all)
    if to:
        write_for_tool(records, path, to, labels or Labels(), overwrite=overwrite, lang=lang)
        return
    with staged(path, overwrite=overwrite) as draft:
        kind = ending.removesuffix(".gz")
        plain = draft if kind == ending else draft.with_suffix("")
        if kind == ".spacy":
            write_spacy(records, plain, lang=lang)
        elif kind in GRAPH_WRITERS:
            GRAPH_WRITERS[kind](records, plain, options)
        else:
            WRITERS[kind](records, plain)
        if plain != draft:
            with plain.open("rb") as source, gzip.open(draft, "wb", compresslevel=6) as packed:
                shutil.copyfileobj(source, packed)


def write_comparison(
    pairs: Iterable[tuple[Record, Sequence[Mark]]], path: str | Path, *, overwrite: bool = False
) -> None:
    """Write the HTML view, with each of a record's relations marked correct, missed or invented."""
    with staged(Path(path), overwrite=overwrite) as draft:
        write_page(pairs, draft, title="Predictions against gold")
