"""`reegat quantize`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from .options import Encoding

_ROWS = {
    "gold_entities": ("F1, gold entities", "{:.1%}"),
    "end_to_end": ("F1, end to end", "{:.1%}"),
    "speed": ("Words a second", "{:,.0f}"),
}


def quantize(
    model: Annotated[str, Argument(help="A pipeline's folder or package name, or 'ready-made'.")],
    output: Annotated[Path, Option("--output", "-o", help="Folder for the int8 pipeline.")],
    dev: Annotated[Path | None, Option(help="Data on which to compare F1 and speed.")] = None,
    encoding: Encoding = "utf-8",
    overwrite: Annotated[bool, Option("--overwrite", help="Replace an earlier pipeline.")] = False,
) -> None:
    """Save a pipeline in int8: about a quarter of the size, and quicker on a CPU."""
    import spacy
    from wasabi import table

    from ..evaluation.evaluate import measure
    from ..pipeline.corpus import read_annotated
    from ..pipeline.quantize import quantize as run
    from ..pipeline.saving import check_target, load_pipeline, save_pipeline

    check_target(output, overwrite=overwrite, inputs=[Path(model), *filter(None, [dev])])
    nlp = load_pipeline(model)
    records = read_annotated(dev, encoding=encoding) if dev else []
    before = measure(nlp, records) if records else {}
    save_pipeline(run(nlp), output, overwrite=overwrite)
    if records:
        after = measure(spacy.load(output), records)
        rows = [
            (title, style.format(before[key]), style.format(after[key]))
            for key, (title, style) in _ROWS.items()
            if key in before
        ]
        print(table(rows, header=("", "Before", "After"), divider=True, aligns=("l", "r", "r")))
    print(f"Saved. Load it with spacy.load({str(output)!r})")
