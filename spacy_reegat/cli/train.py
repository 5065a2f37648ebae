"""`reegat train`."""

from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Context, Option

from .options import Columns, Encoding, Format, GpuId, Strict, Undirected, reading


def train(
    context: Context,
    data: Annotated[
        Path, Argument(metavar="TRAIN", help="Annotated data, in any readable format.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="Folder for model-best and model-last.")],
    dev: Annotated[Path | None, Option(help="Dev data. Default: a seeded part of TRAIN.")] = None,
    start: Annotated[
        str | None,
        Option("--from", metavar="MODEL", help="Go on from a trained pipeline, or ready-made."),
    ] = None,
    keep_labels: Annotated[
        bool, Option("--keep-labels", help="Keep that model's labels and types beside yours.")
    ] = False,
    schema: Annotated[
        Path | None, Option(help="With --from: what your labels mean, in YAML or JSON.")
    ] = None,
    encoder: Annotated[str | None, Option(help="A Hugging Face name, or a folder.")] = None,
    architecture: Literal["reegat", "hagcn"] = "reegat",
    ner: Annotated[bool, Option(help="Also learn to find the entities.")] = True,
    lang: Annotated[str | None, Option(help="A spaCy code. Default: the config's, or en.")] = None,
    epochs: Annotated[int | None, Option(min=1, help="Default: by the amount of data.")] = None,
    negatives: Annotated[bool, Option(help="Make unrelated pairs if the data lacks them.")] = True,
    config: Annotated[Path | None, Option(help="A spaCy config to start from.")] = None,
    format: Format = None,
    encoding: Encoding = "utf-8",
    column: Columns = None,
    undirected: Undirected = None,
    strict: Strict = False,
    gpu_id: GpuId = -1,
    resume: Annotated[bool, Option("--resume", help="Go on with a stopped run.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier model.")] = False,
) -> None:
    """Train a pipeline. Further options override its config, as in --training.dropout 0.2."""
    _refuse_misspelt(context)
    from spacy.cli._util import parse_config_overrides, show_validation_error

    from ..training.config import Options
    from ..training.train import train as run

    options = Options(
        start=start,
        keep_labels=keep_labels,
        schema=schema,
        encoder=encoder,
        architecture=architecture,
        ner=ner,
        lang=lang,
        epochs=epochs,
        negatives=negatives,
        config=config,
        gpu_id=gpu_id,
        overrides=parse_config_overrides(list(context.args)),
    )
    with show_validation_error(hint_fill=False):
        best = run(
            data,
            output,
            dev_path=dev,
            strict=strict,
            options=options,
            overwrite=overwrite,
            resume=resume,
            **reading(format, encoding, column, undirected),
        )
    print(f"Saved. Load it with spacy.load({str(best)!r})")


def _refuse_misspelt(context: Context) -> None:
    """An option that is no setting of a config section is a mistyped one of the command's own."""
    known = [name for option in context.command.params for name in option.opts]
    for name in (word.partition("=")[0] for word in context.args):
        if name.startswith("--") and "." not in name:
            guess = "".join(f" Did you mean {x}?" for x in get_close_matches(name, known, n=1))
            context.fail(f"No such option: {name}.{guess}")
