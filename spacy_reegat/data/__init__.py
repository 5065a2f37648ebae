"""Annotated data in any supported format, as checked records or as spaCy Docs."""

from .docs import doc_to_record, record_to_doc
from .jsonl import record_from_json, record_to_json
from .reading import read_docs, read_records
from .record import DataError, Entity, Link, Record
from .report import Report

__all__ = [
    "DataError",
    "Entity",
    "Link",
    "Record",
    "Report",
    "doc_to_record",
    "read_docs",
    "read_records",
    "record_from_json",
    "record_to_doc",
    "record_to_json",
]
