"""Choosing a writer by the tool's name."""

from collections.abc import Collection, Iterable
from pathlib import Path

from ...data.checks import normalise
from ...data.record import Record
from ...data.report import Note
from ..files import check_free, staged
from ..records import blank_pipeline
from .brat import write_brat
from .label_studio import write_label_studio
from .labels import Labels
from .lines import doccano_task, prodigy_task, write_tasks
from .sheet import write_sheet

ENDINGS = {"label-studio": ".json", "doccano": ".jsonl", "prodigy": ".jsonl", "brat": ""}
ENDINGS |= {"csv": ".csv"}
"""What each tool's import wants a file to end in. brat takes a folder."""


def files_for(path: Path, to: str | None) -> list[Path]:
    """The output, and the config beside it if there is one."""
    return [path, path.with_suffix(".config.xml")] if to == "label-studio" else [path]


def check_tool(path: Path, to: str, *, overwrite: bool, inputs: Collection[Path] = ()) -> None:
    if to not in ENDINGS:
        raise ValueError(f"There is no tool '{to}'. Choose from: {', '.join(ENDINGS)}.")
    if not path.name.lower().endswith(ENDINGS[to]):
        raise ValueError(f"{path}: the name of a file for {to} must end in {ENDINGS[to]}.")
    for file in files_for(path, to):
        check_free(file, overwrite=overwrite, inputs=inputs)


def write_for_tool(
    records: Iterable[Record], path: Path, to: str, labels: Labels, *, overwrite: bool, lang: str
) -> None:
    records = (normalise(record, Note()) for record in records)
    with staged(path, overwrite=overwrite) as draft:
        if to == "doccano":
            write_tasks(map(doccano_task, records), draft)
        elif to == "csv":
            write_sheet(records, draft)
        elif to == "prodigy":
            nlp = blank_pipeline(lang)
            write_tasks((prodigy_task(record, nlp) for record in records), draft)
        elif to == "brat":
            records = list(records)
            write_brat(records, draft, labels.with_those_of(records))
            _refuse_leftovers(draft, path)
        else:
            records = list(records)
            with staged(files_for(path, to)[1], overwrite=overwrite) as config:
                write_label_studio(records, draft, config, labels.with_those_of(records))


def _refuse_leftovers(draft: Path, folder: Path) -> None:
    """They would be read back as part of this collection."""
    for file in sorted(folder.glob("*.ann")):
        if not (draft / file.name).exists():
            raise FileExistsError(
                f"{folder} holds other documents, such as {file.name}. Choose another folder."
            )
