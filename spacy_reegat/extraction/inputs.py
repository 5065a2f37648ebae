"""What the arguments of `reegat extract` stand for: texts, files, folders or standard input."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Collection, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from ..data import DataError
from ..data.source import Source
from .streams import Results, Stream, attempt
from .tasks import make_task

FORMATS = ("text", "lines", "jsonl", "json", "csv")
STANDARD_INPUT = Path("-")

_ENDINGS = {".txt": "text", ".text": "text", ".md": "text", ".csv": "csv", ".tsv": "csv"}
_ENDINGS |= {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "json"}
_READERS = {"text": Stream.text, "lines": Stream.lines, "jsonl": Stream.jsonl, "csv": Stream.table}


class Inputs:
    """Tasks in order. `size` and `position` count bytes; a pipe's `size` is None.

    `ignored` lists the files that were found in folders but have no known ending.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        *,
        texts: Sequence[str] = (),
        format: str | None = None,
        text_field: str = "text",
        id_field: str = "id",
        outputs: Collection[Path] = (),
    ) -> None:
        if format not in (None, *FORMATS):
            raise ValueError(f"There is no input format '{format}'. Use {', '.join(FORMATS)}.")
        self.format, self.fields = format, (text_field, id_field)
        self.outputs = {path.resolve() for path in outputs}
        self.ignored: list[Path] = []
        self.sources = [source for argument in arguments for source in self._expand(argument)]
        self.sources += texts
        if format == "json" and STANDARD_INPUT in self.sources:
            raise ValueError("--format json needs a file. Standard input takes JSON Lines.")
        paths = [source for source in self.sources if isinstance(source, Path)]
        is_sized = paths and all(path.is_file() for path in paths)
        self.size = sum(path.stat().st_size for path in paths) if is_sized else None
        self.position = 0

    def __iter__(self) -> Results:
        for number, source in enumerate(self.sources, 1):
            if isinstance(source, str):
                yield attempt(make_task, {"text": source}, f"text {number}")
                continue
            name = "stdin" if source == STANDARD_INPUT else _printable(source)
            try:
                yield from self._read(source, name)
            except DataError as error:
                yield error
            except (OSError, EOFError, zlib.error) as error:
                yield DataError(f"{name}: the file cannot be read to its end ({error}).")

    def _expand(self, argument: str) -> Iterator[Path | str]:
        path = Path(argument)
        if os.path.isdir(argument):
            found = list(self._walk(path))
            if not found:
                raise DataError(f"{path}: no file in this folder ends in {', '.join(_ENDINGS)}.")
            yield from found
        elif argument == "-" or os.path.exists(argument):
            if path.resolve() in self.outputs:
                raise ValueError(f"{path} is both an input and the output.")
            yield path
        elif len(argument.split()) > 1 and not _format_of(path):
            yield argument
        else:
            raise FileNotFoundError(
                f"There is no file or folder {argument!r}. If it is the text itself, use --text."
            )

    def _walk(self, folder: Path) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            if path.name.startswith(".") or path.resolve() in self.outputs:
                continue
            if path.is_dir() and not path.is_symlink():
                yield from self._walk(path)
            elif path.is_file() and (self.format or _format_of(path)):
                yield path
            else:
                self.ignored.append(path)

    def _read(self, path: Path, name: str) -> Results:
        format = self.format or _format_of(path)
        if format == "json":
            yield from (attempt(make_task, i, at, *self.fields) for at, i in Source(path).items())
            self.position += path.stat().st_size
            return
        before = self.position
        opened: Any = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")
        with opened as raw:
            data = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            if format is None:
                start = data.peek(64).removeprefix(codecs.BOM_UTF8).lstrip()
                format = "jsonl" if start.startswith(b"{") else "text"
            file = io.TextIOWrapper(data, "utf-8-sig", errors="surrogateescape", newline="")
            try:
                for task in _READERS[format](Stream(file, name, *self.fields)):
                    self.position = before + raw.tell() if self.size else 0
                    yield task
            finally:
                file.detach()


def _format_of(path: Path) -> str | None:
    return _ENDINGS.get(os.path.splitext(path.name.lower().removesuffix(".gz"))[1])


def _printable(path: Path) -> str:
    return os.fsencode(path).decode(errors="replace")
