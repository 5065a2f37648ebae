"""Read a file or a folder, in any format, as checked records or as Docs."""

from collections.abc import Collection, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .checks import normalise
from .docs import record_to_doc
from .folders import walk
from .formats import READERS, recognise, why_unknown
from .readers import checked
from .record import DataError, Record
from .report import Note, Report
from .source import UTF8, Source

_NAMES = ", ".join(READERS)
_DATA_ENDINGS = {".ann", ".csv", ".gz", ".json", ".jsonl", ".pubtator", ".spacy", ".tsv", ".txt"}


def read_records(
    path: str | Path,
    *,
    format: str | None = None,
    encoding: str = UTF8,
    skip: Collection[Path] = (),
    report: Report | None = None,
) -> Iterator[Record]:
    """Yield the checked records of a file, or of the files in a folder and its subfolders.

    The format is recognised from the content unless it is given. `report` gets the counts, and
    each thing left out or repaired. A folder is read without the files and folders in `skip`.
    """
    format = format and format.lower().replace("_", "-")
    if format is not None and format not in READERS:
        raise DataError(f"There is no format '{format}'. The formats are: {_NAMES}.")
    report = report or Report()
    with report.judging(str(path)):
        for source, name in _sources(Path(path), format, encoding, skip, report):
            report.formats[source.name] = name
            for given in READERS[name](source, report):
                for record in checked(Note(report, given.place), partial(normalise, given)):
                    report.count(record)
                    yield record


def read_docs(path: str | Path, nlp: Language, **reading: Any) -> Iterator[Doc]:
    """Yield gold Docs, read as by `read_records`. `nlp` gives the vocab, and tokenizes text that
    comes without tokens.
    """
    for record in read_records(path, **reading):
        yield record_to_doc(record, nlp)


def _sources(
    path: Path, format: str | None, encoding: str, skip: Collection[Path], report: Report
) -> Iterator[tuple[Source, str]]:
    """Each file to read, with its format. Whatever holds several files goes the way of a folder."""
    if not path.exists():
        raise FileNotFoundError(f"{path}: there is no such file or folder.")
    if path.is_dir():
        yield from _known(
            walk(path, report.note, encoding=encoding, skip=skip), path, format, report
        )
        return
    source = Source(_annotations(path) if format in (None, "brat") else path, encoding)
    name = format or recognise(source)
    if name is None:
        raise DataError(f"{path}: {why_unknown(source)}")
    yield source, name


def _known(
    sources: Iterable[Source], folder: Path, format: str | None, report: Report
) -> Iterator[tuple[Source, str]]:
    """Those of a folder's files that are in a known format."""
    found = False
    endings = {".ann"} if format == "brat" else _DATA_ENDINGS
    for source in sources:
        if _annotations(source.path) != source.path:
            continue
        if source.path.suffix.lower() in endings and (name := format or recognise(source)):
            found = True
            yield source, name
        else:
            report.note("file in no known format: left out", source.name)
    if not found:
        raise DataError(f"{folder}: the folder holds no file in a known format ({_NAMES}).")


def _annotations(path: Path) -> Path:
    """The annotation file of a brat text, and for any other file that file."""
    if path.suffix == ".txt" and path.with_suffix(".ann").is_file():
        return path.with_suffix(".ann")
    return path
