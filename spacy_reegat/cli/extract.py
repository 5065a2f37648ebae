"""`reegat extract`."""

import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option

from .options import AliasFile, Encoding, GpuId, KeepAll, Tool, names


def extract(
    inputs: Annotated[
        list[str] | None,
        Argument(help="Text in quotes, files or folders. With none, or '-', standard input."),
    ] = None,
    output: Annotated[
        Path | None,
        Option(
            "--output",
            "-o",
            help="Ends in .jsonl, .spacy, .csv, .parquet, .html, .graphml, .ttl or .neo4j.",
        ),
    ] = None,
    to: Tool = None,
    model: Annotated[
        str | None, Option("--model", "-m", help="A pipeline to use, not the ready-made one.")
    ] = None,
    text: Annotated[
        list[str] | None, Option(help="A text that could be taken for a file name.")
    ] = None,
    format: Annotated[
        str | None,
        Option(
            help="text, markdown, html, pdf, docx, lines, jsonl, json or csv. By default, from "
            "the ending."
        ),
    ] = None,
    encoding: Encoding = "utf-8",
    text_field: Annotated[str, Option(help="The field or column that holds the text.")] = "text",
    id_field: Annotated[str, Option(help="The field or column that holds the id.")] = "id",
    threshold: Annotated[
        float | None, Option(help="The least score, from 0 to 1. By default, the pipeline's own.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option(help="Keep only these relations, separated by commas.")
    ] = None,
    schema: Annotated[
        Path | None, Option(help="A YAML or JSON file of the labels to give, new ones too.")
    ] = None,
    references: Annotated[
        Literal["resolve", "keep", "off"] | None,
        Option(help="What becomes of a fact about 'she'. By default, the pipeline's own."),
    ] = None,
    least_sure: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Give only the N sentences most worth correcting."),
    ] = None,
    aliases: AliasFile = None,
    keep_all: KeepAll = False,
    n_process: Annotated[int, Option(help="Worker processes, or -1 for one per core.")] = 1,
    gpu_id: GpuId = -1,
    resume: Annotated[bool, Option("--resume", help="Go on with a stopped run.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an existing output.")] = False,
) -> None:
    """Find relations in text. Prints a table on a terminal, and JSON Lines into a pipe."""
    from ..extraction.inputs import Inputs
    from ..extraction.journal import Journal
    from ..extraction.run import run, run_least_sure
    from ..extraction.settings import Settings, schema_settings
    from ..extraction.workers import Workers
    from ..output.files import check_free
    from ..output.writing import graph_options

    if not inputs and not text:
        if sys.stdin.isatty():
            raise ValueError('Give a text, a file or a folder: reegat extract "Ada joined Acme."')
        inputs = ["-"]
    if resume and output is None:
        raise ValueError("--resume needs the --output of the run that stopped.")
    if to and output is None:
        raise ValueError("--to needs an --output.")
    if least_sure and (resume or output is None):
        raise ValueError("--least-sure needs an --output, and cannot be resumed.")
    if least_sure and output and output.suffix.lower() == ".csv":
        to = to or "csv"
    settings = Settings(
        model,
        threshold,
        tuple(names(labels)),
        references=references,
        near_misses=bool(least_sure),
        gpu_id=gpu_id,
        **schema_settings(schema),
    )
    graph_options(output, aliases, keep_all)
    graph = {"aliases": aliases, "keep_all": keep_all}
    journal = (
        Journal(output, settings, to=to, resume=resume, overwrite=overwrite, **graph)
        if output
        else None
    )
    sources = Inputs(
        inputs or (),
        texts=text or (),
        format=format,
        encoding=encoding,
        text_field=text_field,
        id_field=id_field,
        skip=[*(journal.own_files if journal else ()), *filter(None, [aliases, schema])],
    )
    for path in [*journal.outputs, *journal.own_files] if journal else ():
        check_free(path, overwrite=True, inputs=[*sources.paths, *filter(None, [schema])])
    if journal and journal.is_finished:
        print(f"{output} exists and has no unfinished run: nothing to resume.", file=sys.stderr)
        return
    for reason, count in sources.report.notes.items():
        print(f"{sources.report.places[reason][0]} ({count:,} in all): {reason}.", file=sys.stderr)
    with Workers(settings, n_process) as workers:
        if least_sure and output:
            writing = graph | {"to": to, "overwrite": overwrite}
            totals = run_least_sure(sources, workers, least_sure, output, **writing)
        else:
            totals = run(sources, workers, journal)
    print(f"{output}: {totals}" if output else str(totals), file=sys.stderr)
    for config in journal.outputs[1:] if journal else ():
        print(f"The labelling config is in {config}.", file=sys.stderr)
    if totals.failures:
        raise Exit(1)
