"""The files that a folder stands for, when it is given as input."""

import os
from collections.abc import Callable, Collection, Iterator
from pathlib import Path

from .source import UTF8, Source

PREPARED = "prepared-data"
"""The folder in which `reegat train` keeps its copy of the data."""


def walk(
    folder: Path,
    left_out: Callable[[str, str], None],
    *,
    encoding: str = UTF8,
    skip: Collection[Path] = (),
) -> Iterator[Source]:
    """Each file under the folder once, in order, following links. Hidden files and `skip` are
    passed over, and `left_out(reason, place)` hears of all else that is.
    """
    skipped = set(map(real_path, skip))
    seen = {real_path(folder)}

    def visit(parent: Path) -> Iterator[Source]:
        for path in sorted(parent.iterdir()):
            real = real_path(path)
            if path.name.startswith(".") or real in skipped:
                continue
            if real in seen:
                left_out("second name of a file or folder: left out", str(path))
            elif path.is_file():
                seen.add(real)
                yield Source(path, encoding)
            elif not path.is_dir():
                left_out("broken link, or no regular file: left out", str(path))
            elif path.is_symlink() and real_path(folder).is_relative_to(real):
                left_out("link to a folder above this one: left out", str(path))
            elif path.name == PREPARED or (path / "vocab" / "strings.json").is_file():
                left_out("folder that training made: left out", str(path))
            else:
                seen.add(real)
                yield from visit(path)

    return visit(folder)


def real_path(path: Path) -> Path:
    """As `Path.resolve`, which before Python 3.13 raises on a loop of links."""
    return Path(os.path.realpath(path))


def ending_of(path: Path) -> str:
    """In lower case, and without a last `.gz`."""
    return os.path.splitext(path.name.lower().removesuffix(".gz"))[1]
