"""A zip, read as the folder that it holds. Nothing is unpacked onto the disk."""

import io
import lzma
import zipfile
import zlib
from collections.abc import Iterator
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from .record import DataError
from .source import MAX_BYTES, Source

# A password gives a RuntimeError, and bzip2 an OSError.
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,
    OSError,
    ValueError,
)


def is_zip(source: Source) -> bool:
    return source.data.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def members(source: Source) -> Iterator[Source]:
    """Each file in the zip, in order, but for the hidden ones."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(source.data))
    except _DAMAGE as error:
        raise DataError(f"{source.name}: the zip cannot be read ({error}).") from None
    entries = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
    files = {PurePosixPath(info.filename.replace("\\", "/").lstrip("/")): info for info in entries}
    if len(files) < len(entries):
        raise DataError(f"{source.name}: two files in the zip have the same name.")
    if PurePosixPath("xl/workbook.xml") in files:
        raise DataError(f"{source.name}: this is an Excel workbook. Save the sheet as CSV.")
    if sum(info.file_size for info in entries) > MAX_BYTES:
        raise DataError(f"{source.name}: the zip holds more than {MAX_BYTES:,} bytes. Unpack it.")
    for name in sorted(files):
        if name.name and not any(p.startswith(".") and p != ".." for p in name.parts):
            yield _Member(source, archive, files, name)


class _Member(Source):
    def __init__(
        self,
        outer: Source,
        archive: zipfile.ZipFile,
        files: dict[PurePosixPath, zipfile.ZipInfo],
        inner: PurePosixPath,
    ) -> None:
        super().__init__(outer.path / inner, outer.encoding)
        self._outer, self._archive, self._files, self._inner = outer, archive, files, inner

    def beside(self, name: str) -> Source | None:
        inner = self._inner.parent / name
        return (
            _Member(self._outer, self._archive, self._files, inner)
            if inner in self._files
            else None
        )

    @cached_property
    def _raw(self) -> Any:
        info = self._files[self._inner]
        try:
            with self._archive.open(info) as file:
                return io.BufferedReader(io.BytesIO(file.read(info.file_size + 1)))
        except _DAMAGE as error:
            cause = "it has a password" if info.flag_bits & 1 else error
            raise DataError(f"{self.name}: the file cannot be unpacked ({cause}).") from None
