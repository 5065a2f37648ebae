"""What the arguments of `reegat extract` stand for: texts, files, folders or standard input."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from ..data import DataError, Report
from ..data.folders import ending_of, walk
from ..data.source import STANDARD_INPUT, UTF8, Source
from ..data.task import attempt, make_task
from ..data.texts import ENDINGS, FORMATS, Results, Texts

_PATH = re.compile(
    r"^(~|\.{0,2}|[A-Za-z]:)[/\\]|\.(docx?|html?|parquet|pdf|spacy|xlsx?|xml|zip)$|^[^:]*[/\\]$",
    re.I,
)
_LONGEST_NAME = 6
"""In words. A longer argument with a slash inside is taken for a text."""


class Inputs:
    """Tasks in order. `size` and `position` count bytes; a pipe's `size` is None.

    `report` notes what was found in folders and left out. `skip` is left out without a note.
    """

    def __init__(
        self,
        arguments: Sequence[str],
        *,
        texts: Sequence[str] = (),
        format: str | None = None,
        encoding: str = UTF8,
        text_field: str = "text",
        id_field: str = "id",
        skip: Collection[Path] = (),
    ) -> None:
        if format not in (None, *FORMATS):
            raise ValueError(f"There is no input format '{format}'. Use {', '.join(FORMATS)}.")
        self.format, self.encoding, self.fields = format, encoding, (text_field, id_field)
        self.report = Report()
        self.sources = [found for argument in arguments for found in self._expand(argument, skip)]
        self.sources += texts
        self.paths = [source for source in self.sources if isinstance(source, Path)]
        is_sized = self.paths and all(path.is_file() for path in self.paths)
        self.size = sum(path.stat().st_size for path in self.paths) if is_sized else None
        self.position = 0

    def __iter__(self) -> Results:
        for number, given in enumerate(self.sources, 1):
            if isinstance(given, str):
                yield attempt(make_task, {"text": given}, f"text {number}")
                continue
            source, before = Source(given, self.encoding), self.position
            for task in Texts(source, self.format, *self.fields):
                if self.size and not isinstance(task, DataError):
                    self.position = before + source.position
                yield task

    def _expand(self, argument: str, skip: Collection[Path]) -> Iterator[Path | str]:
        path = Path(argument)
        if os.path.isdir(argument):
            found = []
            for source in walk(path, self.report.note, skip=skip):
                if self.format or ending_of(source.path) in ENDINGS:
                    found.append(source.path)
                else:
                    self.report.note("file with no known ending: left out", source.name)
            if not found:
                raise DataError(f"{path}: no file in this folder ends in {', '.join(ENDINGS)}.")
            yield from found
        elif path == STANDARD_INPUT or os.path.exists(argument):
            yield path
        elif _could_be_a_path(argument):
            raise FileNotFoundError(
                f"There is no file or folder {argument!r}. If it is the text itself, use --text."
            )
        else:
            yield argument


def _could_be_a_path(argument: str) -> bool:
    """A mistyped name that passed for a text would give an empty result and no error."""
    words = len(argument.split())
    if words < 2 or _PATH.search(argument) or ending_of(Path(argument)) in ENDINGS:
        return True
    first, *others = re.split(r"[/\\]", argument)
    is_sentence = words > _LONGEST_NAME or argument.rstrip("\"'”)").endswith((".", "!", "?"))
    return os.path.lexists(first) or (bool(others) and not is_sentence)
