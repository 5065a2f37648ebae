"""`reegat evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Columns, Encoding, Format, GpuId, Strict, Undirected, reading


def evaluate(
    model: Annotated[str, Argument(help="A pipeline's folder or package name, or 'ready-made'.")],
    data: Annotated[Path, Argument(help="Annotated data, in any readable format.")],
    output: Annotated[Path | None, Option("--output", "-o", help="Write scores as JSON.")] = None,
    errors: Annotated[
        Path | None, Option(help="Write the wrong cases, as .jsonl or drawn as .html.")
    ] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    column: Columns = None,
    undirected: Undirected = None,
    strict: Strict = False,
    gpu_id: GpuId = -1,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace earlier output.")] = False,
) -> None:
    """Score a pipeline with gold entities and end to end, and show what it gets wrong."""
    from ..data.folders import real_path
    from ..evaluation.report import evaluate_file
    from ..evaluation.tables import format_scores
    from ..output.files import check_free
    from ..pipeline.gpu import use_gpu
    from ..pipeline.saving import load_pipeline

    if output and errors and real_path(output) == real_path(errors):
        raise ValueError(f"--output and --errors both name {output}.")
    for path in filter(None, (output, errors)):
        check_free(path, overwrite=overwrite, inputs=[data, *Path(model).glob("meta.json")])
    use_gpu(gpu_id)
    scores = evaluate_file(
        load_pipeline(model),
        data,
        strict=strict,
        output=output,
        errors=errors,
        overwrite=overwrite,
        **reading(format, encoding, column, undirected),
    )
    print(format_scores(scores))
