"""Loading and saving whole pipelines for the commands."""

import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import spacy
from spacy.language import Language

from ..layers import shipped
from ..output.files import check_free, staged
from . import ready_made

_COMPONENT_FILES = ("cfg", "model", "moves")


def load_pipeline(name: str) -> Language:
    """A folder, a package, or the ready-made pipeline."""
    if name == shipped.NAME:
        return ready_made.load()
    if (Path(name) / "model-best").is_dir():
        raise ValueError(f"{name} holds several pipelines. Name {Path(name) / 'model-best'}.")
    return spacy.load(name)


def digest(nlp: Language) -> str:
    """Tells a loaded pipeline from another that is later saved in its place."""
    checksum = 0
    for name in ("config.cfg", *nlp.component_names) if nlp.path else ():
        top = Path(nlp.path, name)
        for file in filter(Path.is_file, [top, *sorted(top.rglob("*"))]):
            checksum = zlib.crc32(file.read_bytes(), checksum)
    return f"{checksum:08x}"


def check_target(path: Path, *, overwrite: bool, inputs: Collection[Path] = ()) -> None:
    """Only an earlier pipeline is ever replaced, and only on request."""
    check_free(path, overwrite=True, inputs=inputs)
    is_pipeline = (path / "meta.json").is_file() and (path / "config.cfg").is_file()
    if path.exists() and not is_pipeline and (path.is_file() or any(path.iterdir())):
        raise FileExistsError(f"{path} exists and is not a pipeline. Choose another folder.")
    check_free(path, overwrite=overwrite)


def save_pipeline(nlp: Language, path: Path, *, overwrite: bool = True) -> None:
    """Files in `path` that are no part of a pipeline stay."""
    with dropping_old_components(path), staged(path, overwrite=overwrite) as draft:
        nlp.to_disk(draft)


@contextmanager
def dropping_old_components(path: Path) -> Iterator[None]:
    """Once the pipeline at `path` is replaced, remove the weights of components that it lost."""
    earlier = _components(path)
    yield
    lost = earlier - _components(path)
    for folder in path.iterdir():
        if folder.name in lost:
            with suppress(OSError):
                for name in _COMPONENT_FILES:
                    (folder / name).unlink(missing_ok=True)
                folder.rmdir()


def _components(path: Path) -> set[str]:
    try:
        return set(spacy.util.load_meta(path / "meta.json").get("components", ()))
    except (OSError, ValueError):
        return set()
