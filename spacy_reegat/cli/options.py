"""Options that several commands have."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

AliasFile = Annotated[Path | None, Option(help="A CSV of names to merge or split in a graph.")]
KeepAll = Annotated[
    bool, Option("--keep-all", help="Keep a graph's isolated nodes, self-loops and inverse facts.")
]
Encoding = Annotated[str, Option(help="The input files' encoding, such as cp1252 or utf-16.")]
Format = Annotated[str | None, Option(help="The input's format. Default: from the content.")]
Strict = Annotated[bool, Option("--strict", help="Refuse input with any bad annotation.")]
GpuId = Annotated[int, Option(help="The GPU to use, which needs CuPy, or -1 for the CPU.")]
Columns = Annotated[
    list[str] | None,
    Option("--column", metavar="ROLE=NAME", help="A table's own name for a column: head=Drug."),
]
Tool = Annotated[
    Literal["label-studio", "doccano", "prodigy", "brat", "csv"] | None,
    Option(help="Write tasks to correct in this annotation tool, or a table."),
]
Undirected = Annotated[
    list[str] | None, Option(help="Labels that hold both ways, separated by commas, or 'all'.")
]


def names(groups: list[str] | None) -> list[str]:
    """The values of an option that may be repeated, and may hold commas."""
    return sorted({name.strip() for group in groups or () for name in group.split(",")} - {""})


def reading(
    format: str | None, encoding: str, columns: list[str] | None, undirected: list[str] | None
) -> dict[str, Any]:
    """The arguments of `read_records`."""
    pairs = [column.partition("=") for column in columns or ()]
    if not all(heading for _, _, heading in pairs):
        raise ValueError("Write --column ROLE=NAME, as in --column head=Drug.")
    return {
        "format": format,
        "encoding": encoding,
        "columns": {role.strip().lower(): heading for role, _, heading in pairs},
        "undirected": names(undirected),
    }
