"""Read a file or a folder, in any format, as checked records or as Docs."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from .annotators import one_annotation
from .archive import is_zip, members
from .checks import normalise
from .directions import ALL, both_ways
from .docs import record_to_doc
from .folders import walk
from .formats import READERS, main_file, may_hold, reader_for, recognise, why_unknown
from .readers import checked
from .readers.rows import check_columns
from .record import DataError, Record
from .report import Note, Report
from .source import UTF8, Source

_NAMES = ", ".join(READERS)
_BRAT_CONFIGS = {"annotation.conf", "visual.conf", "tools.conf", "kb_shortcuts.conf"}
_Columns = Mapping[str, str]


def read_records(
    path: str | Path,
    *,
    format: str | None = None,
    encoding: str = UTF8,
    columns: _Columns | None = None,
    undirected: Collection[str] = (),
    skip: Collection[Path] = (),
    report: Report | None = None,
) -> Iterator[Record]:
    """Yield the checked records of a file, or of the files in a zip or a folder.

    The format is recognised from the content unless it is given. `columns` names a table's columns,
    as in `{"head": "Drug"}`. The relations with `undirected` labels, or with "all", hold both ways.
    `report` gets the counts, and each thing left out or repaired. A folder is read without the
    files and folders in `skip`.
    """
    format = format and format.lower().replace("_", "-")
    if format is not None and format not in READERS:
        raise DataError(f"There is no format '{format}'. The formats are: {_NAMES}.")
    check_columns(columns := columns or {})
    undirected = {undirected} if isinstance(undirected, str) else set(undirected)
    report = report or Report()

    def given() -> Iterator[tuple[str, Record]]:
        for source, name in _sources(Path(path), format, encoding, columns, skip, report):
            report.formats[source.name] = name
            yield from ((name, record) for record in reader_for(name, columns)(source, report))

    with report.judging(str(path)):
        for raw in one_annotation(given(), report):
            for record in checked(Note(report, raw.place), partial(normalise, raw)):
                report.count(record := both_ways(record, undirected))
                yield record
    for label in sorted(undirected - report.relations.keys() - {ALL}):
        report.note(f"undirected label {label!r}, which no relation has: not used", str(path))


def read_docs(path: str | Path, nlp: Language, **reading: Any) -> Iterator[Doc]:
    """Yield gold Docs, read as by `read_records`. `nlp` gives the vocab, and tokenizes text that
    comes without tokens.
    """
    for record in read_records(path, **reading):
        yield record_to_doc(record, nlp)


def _sources(
    path: Path,
    format: str | None,
    encoding: str,
    columns: _Columns,
    skip: Collection[Path],
    report: Report,
) -> Iterator[tuple[Source, str]]:
    """Each file to read, with its format. Whatever holds several files goes the way of a folder."""
    if not path.exists():
        raise FileNotFoundError(f"{path}: there is no such file or folder.")
    source = Source(path, encoding)
    if path.is_dir() or is_zip(source):
        files = (
            walk(path, report.note, encoding=encoding, skip=skip)
            if path.is_dir()
            else members(source)
        )
        yield from _known(files, path, format, columns, report)
        return
    source = main_file(source) if format in (None, "brat") else source
    name = format or recognise(source, columns)
    if name is None:
        raise DataError(f"{path}: {why_unknown(source, columns)}")
    yield source, name


def _known(
    sources: Iterable[Source], folder: Path, format: str | None, columns: _Columns, report: Report
) -> Iterator[tuple[Source, str]]:
    """Those of a folder's files that are in a known format. A zip in it is not, for it often lies
    beside its own unpacked files.
    """
    found = False
    for source in sources:
        if main_file(source) is not source or source.path.name in _BRAT_CONFIGS:
            continue
        if may_hold(source, format) and (name := format or recognise(source, columns)):
            found = True
            yield source, name
        elif source.path.suffix.lower() == ".zip":
            report.note("zip inside a folder or a zip: left out; give it as an input", source.name)
        else:
            report.note("file in no known format: left out", source.name)
    if not found:
        what = "folder" if folder.is_dir() else "zip"
        raise DataError(f"{folder}: the {what} holds no file in a known format ({_NAMES}).")
