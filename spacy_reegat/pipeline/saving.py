"""Loading and saving whole pipelines for the commands."""

import shutil
from pathlib import Path

import spacy
from spacy.language import Language

from ..layers import shipped
from ..output.files import refuse_existing
from . import ready_made


def load_pipeline(name: str) -> Language:
    """A folder, a package, or the ready-made pipeline."""
    if name == shipped.NAME:
        return ready_made.load()
    if (Path(name) / "model-best").is_dir():
        raise ValueError(f"{name} holds several pipelines. Name {Path(name) / 'model-best'}.")
    return spacy.load(name)


def check_target(path: Path, *, overwrite: bool) -> None:
    """Only an earlier pipeline is ever replaced, and only on request."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    if not (path / "meta.json").exists():
        raise FileExistsError(f"{path} exists and is not a pipeline. Choose another folder.")
    refuse_existing(path, overwrite=overwrite)


def save_pipeline(nlp: Language, path: Path) -> None:
    """Write beside the target and then swap, so that an interruption leaves a whole pipeline."""
    path = path.resolve()
    new, old = path.with_name(f".{path.name}.new"), path.with_name(f".{path.name}.old")
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(new)
    try:
        if path.exists():
            path.rename(old)
    finally:
        new.rename(path)
    shutil.rmtree(old, ignore_errors=True)
