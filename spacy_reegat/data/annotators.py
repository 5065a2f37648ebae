"""Exports that hold each text once for every annotator, as doccano's and INCEpTION's do."""

from collections.abc import Iterable, Iterator

from .readers import NO_ANNOTATIONS
from .record import Record
from .report import Report

_PER_ANNOTATOR = ("doccano", "webanno")
_CURATED = "CURATION_USER"


def one_annotation(records: Iterable[tuple[str, Record]], report: Report) -> Iterator[Record]:
    """Of the (format, record) with one id and text, keep the curated one, else the fullest. The
    others would teach that its relations are absent.
    """
    versions: dict[object, list[Record]] = {}
    for name, record in records:
        if name in _PER_ANNOTATOR:
            key = len(versions) if record.id is None else (record.id, record.text)
            versions.setdefault(key, []).append(record)
        else:
            yield record
    for copies in versions.values():
        best = max(copies, key=lambda r: (_CURATED in r.place, len(r.relations), len(r.entities)))
        for record in copies:
            if record is not best and record.entities:
                reason = "further annotation of a text: left out for the curated or the fullest"
                report.note(reason, record.place)
            elif record is not best:
                report.note("further copy of a text, with no annotations: left out", record.place)
        if not best.entities:
            report.note(NO_ANNOTATIONS, best.place)
        yield best
