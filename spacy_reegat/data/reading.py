"""Read a file or a folder, in any format, as checked records or as Docs."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from .checks import normalise
from .docs import record_to_doc
from .fields import located
from .formats import READERS, recognise, why_unknown
from .record import DataError, Record
from .report import Report
from .source import Source

_NAMES = ", ".join(READERS)
_DATA_ENDINGS = {".ann", ".csv", ".gz", ".json", ".jsonl", ".pubtator", ".spacy", ".tsv", ".txt"}


def read_records(
    path: str | Path, *, format: str | None = None, report: Report | None = None
) -> Iterator[Record]:
    """Yield the checked records of a file, or of the files in a folder and its subfolders.

    The format is recognised from the content unless it is given. `report` gets the counts, and
    each thing left out or repaired.
    """
    format = format and format.lower().replace("_", "-")
    if format is not None and format not in READERS:
        raise DataError(f"There is no format '{format}'. The formats are: {_NAMES}.")
    report = report or Report()
    for source, name in _sources(Path(path), format, report):
        report.formats[str(source.path)] = name
        for record in READERS[name](source, report):
            with located(record.place):
                record = normalise(record, partial(report.note, place=record.place))
            report.count(record)
            yield record


def read_docs(
    path: str | Path, nlp: Language, *, format: str | None = None, report: Report | None = None
) -> Iterator[Doc]:
    """Yield gold Docs. `nlp` gives the vocab, and tokenizes text that comes without tokens."""
    for record in read_records(path, format=format, report=report):
        yield record_to_doc(record, nlp)


def _sources(path: Path, format: str | None, report: Report) -> Iterator[tuple[Source, str]]:
    """Each file to read, with its format."""
    if not path.exists():
        raise FileNotFoundError(f"{path}: there is no such file or folder.")
    if not path.is_dir():
        source = Source(_annotations(path) if format in (None, "brat") else path)
        name = format or recognise(source)
        if name is None:
            raise DataError(f"{path}: {why_unknown(source)}")
        yield source, name
        return
    found = False
    for file in sorted(path.rglob("*")):
        hidden = any(part.startswith(".") for part in file.relative_to(path).parts)
        if hidden or not file.is_file() or _annotations(file) != file:
            continue
        if file.suffix.lower() in ({".ann"} if format == "brat" else _DATA_ENDINGS):
            source = Source(file)
            if name := format or recognise(source):
                found = True
                yield source, name
                continue
        report.note("file in no known format: left out", str(file))
    if not found:
        raise DataError(f"{path}: the folder holds no file in a known format ({_NAMES}).")


def _annotations(path: Path) -> Path:
    """The annotation file of a brat text, and for any other file that file."""
    if path.suffix == ".txt" and path.with_suffix(".ann").is_file():
        return path.with_suffix(".ann")
    return path
