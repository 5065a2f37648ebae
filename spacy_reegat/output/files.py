"""Putting a finished file in place, so that a failure never harms what was there."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


def refuse_existing(path: Path, *, overwrite: bool) -> None:
    if path.exists() and not overwrite:
        raise FileExistsError(
            f"{path} already exists. Choose another name, or replace it with --overwrite "
            "(in Python, overwrite=True)."
        )


@contextmanager
def explain_full_disk(path: Path | str, advice: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise OSError(f"Cannot write {path}: {error.strerror}. {advice}") from None


@contextmanager
def staged(path: Path, *, overwrite: bool) -> Iterator[Path]:
    """Yield a name to write a file or a folder under, which becomes `path` once all went well."""
    target = path.resolve()
    with explain_full_disk(path, "Free some space and try again."):
        target.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=target.parent, prefix=".reegat-") as folder:
            draft = Path(folder, path.name)
            yield draft
            refuse_existing(path, overwrite=overwrite)
            moves = {draft: target}
            if draft.is_dir():
                target.mkdir(exist_ok=True)
                moves = {file: target / file.name for file in draft.iterdir()}
            for file in moves:
                with file.open("rb+") as written:
                    os.fsync(written.fileno())
            for file, destination in moves.items():
                if destination.is_file():
                    file.chmod(destination.stat().st_mode)
                file.replace(destination)
