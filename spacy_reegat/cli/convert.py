"""`reegat convert`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from .options import (
    AliasFile,
    Columns,
    Encoding,
    Format,
    KeepAll,
    Strict,
    Tool,
    Undirected,
    reading,
)


def convert(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", help="Annotated files, or folders of them.")
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The file to write. Its ending picks the format.")
    ],
    to: Tool = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    column: Columns = None,
    undirected: Undirected = None,
    strict: Strict = False,
    lang: Annotated[
        str, typer.Option(help="The language whose tokenizer .spacy and Prodigy output gets.")
    ] = "en",
    aliases: AliasFile = None,
    keep_all: KeepAll = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the output.")] = False,
    allow_no_relations: Annotated[
        bool, typer.Option("--allow-no-relations", help="Convert input that has no relations.")
    ] = False,
) -> None:
    """Convert annotations from any readable format, and say what was read and left out."""
    from ..data import Record, Report, read_records
    from ..output import check_output, write
    from ..output.tasks.writing import files_for

    check_output(output, to=to, overwrite=overwrite, inputs=inputs)
    report = Report(strict=strict)

    def records() -> Iterator[Record]:
        for path in inputs:
            before = report.relations.total()
            yield from read_records(
                path, report=report, **reading(format, encoding, column, undirected)
            )
            if len(inputs) > 1 and report.relations.total() == before:
                report.note("input with no relations: kept", str(path))
        if not allow_no_relations:
            report.require_relations()  # before the writer puts its file in place

    write(
        records(), output, to=to, overwrite=overwrite, lang=lang, aliases=aliases, keep_all=keep_all
    )
    print(report.summary())
    print(f"Wrote {' and '.join(map(str, files_for(output, to)))}.")
