"""The one way to write a file or a folder. It never writes over an input, never deletes what it
does not replace, puts only finished work in place, and lets one run write at a time.
"""

import errno
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from ..data.folders import real_path


def check_free(path: Path, *, overwrite: bool, inputs: Collection[Path] = ()) -> None:
    """Raise now what would stop the writing after the work."""
    try:
        path.stat()
    except FileNotFoundError:
        return
    target = real_path(path)
    for given in filter(os.path.exists, inputs):
        if path.samefile(given):
            raise ValueError(
                f"{path} is both an input and the output. Choose another name, "
                "or delete the file if it is an earlier output."
            )
        if real_path(given).is_relative_to(target):
            raise ValueError(f"The input {given} is inside the output {path}. Move it first.")
        if path.is_file() and target.is_relative_to(real_path(given)):
            raise ValueError(
                f"{path} is in the input folder {given}, so it is both an input and the output. "
                "Write outside that folder, or delete the file if it is an earlier output."
            )
    if not overwrite and not (path.is_dir() and not any(path.iterdir())):
        raise FileExistsError(
            f"{path} already exists. Choose another name, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


@contextmanager
def locked(path: Path, *, shown: Path | None = None) -> Iterator[None]:
    """Keep other runs from writing `path`. The system frees the lock of a run that is killed."""
    target = real_path(path)
    target.parent.mkdir(parents=True, exist_ok=True)
    file = target.with_name(f".{target.name}.lock")
    lock = FileLock(file, blocking=False, is_singleton=True)
    try:
        lock.acquire()
    except Timeout:
        raise BlockingIOError(f"Another run is writing {shown or path}.") from None
    try:
        yield
    finally:
        if lock.lock_counter == 1:
            with suppress(OSError):  # Windows keeps an open file, and filelock removes it there
                file.unlink()
        lock.release()


@contextmanager
def staged(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a name to write a file or a folder under, which becomes `path` once all went well."""
    target = real_path(path)
    check_free(path, overwrite=overwrite)
    folder = target.with_name(f".{target.name}.reegat-draft")
    with explain_full_disk(path, "Free some space and try again."), locked(path):
        shutil.rmtree(folder, ignore_errors=True)  # what a killed run left
        folder.mkdir()
        try:
            yield (draft := folder / (path.name or target.name))
            put_in_place(draft, path, overwrite=overwrite)
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def put_in_place(draft: Path, path: Path, *, overwrite: bool) -> None:
    """Move a finished file or folder to `path`. Of a folder that is there, only the files of the
    same names go, and they all go first, so that a kill cannot leave a whole made of both.
    """
    target = real_path(path)
    files = [draft] if draft.is_file() else [file for file in draft.rglob("*") if file.is_file()]
    moves = {file: target / file.relative_to(draft) for file in files}
    for file, destination in moves.items():
        with file.open("rb+") as written:
            os.fsync(written.fileno())
        if destination.is_file():
            file.chmod(destination.stat().st_mode)
    check_free(path, overwrite=overwrite)
    if not target.is_dir():
        draft.replace(target)
        return
    for destination in moves.values():
        destination.parent.mkdir(parents=True, exist_ok=True)
        if destination.is_dir():
            raise IsADirectoryError(f"{destination} is a folder, and the output needs its name.")
    try:
        for destination in moves.values():
            destination.unlink(missing_ok=True)
    finally:
        for file, destination in moves.items():
            file.replace(destination)


@contextmanager
def explain_full_disk(path: Path | str, advice: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(f"Cannot write {path}: {error.strerror}. {advice}") from None
