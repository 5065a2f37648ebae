"""The two tools that take JSON Lines, and need no config: doccano and Prodigy."""

import json
import re
from bisect import bisect_left
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from spacy.language import Language

from ...data.counting import ASTRAL
from ...data.docs import record_to_doc
from ...data.origins import ORIGIN, pack_origin
from ...data.record import Record
from ...gold import SPANS_KEY

Task = dict[str, Any]


def write_tasks(tasks: Iterable[Task], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(json.dumps(task, ensure_ascii=False) + "\n" for task in tasks)


def doccano_task(record: Record) -> Task:
    """Its page counts UTF-16 units."""
    doubles = [match.start() for match in re.finditer(ASTRAL, record.text)]
    entities = [
        {
            "id": number,
            "start_offset": entity.start + bisect_left(doubles, entity.start),
            "end_offset": entity.end + bisect_left(doubles, entity.end),
            "label": entity.label,
        }
        for number, entity in enumerate(record.entities)
    ]
    relations = [{"from_id": r.head, "to_id": r.tail, "type": r.label} for r in record.relations]
    origin = pack_origin(record, {})
    return {"text": record.text, "entities": entities, "relations": relations, ORIGIN: origin}


def prodigy_task(record: Record, nlp: Language) -> Task:
    """Spans must lie on the task's tokens. A relation names the last token of each."""
    doc = record_to_doc(record, nlp)
    tokens = [
        {
            "text": t.text,
            "start": t.idx,
            "end": t.idx + len(t),
            "id": t.i,
            "ws": bool(t.whitespace_),
        }
        for t in doc
    ]
    spans = [
        {
            "start": span.start_char,
            "end": span.end_char,
            "token_start": span.start,
            "token_end": span.end - 1,
            "label": span.label_,
        }
        for span in doc.spans[SPANS_KEY]
    ]
    relations = [
        {
            "head": spans[link.head]["token_end"],
            "child": spans[link.tail]["token_end"],
            "head_span": spans[link.head],
            "child_span": spans[link.tail],
            "label": link.label,
        }
        for link in record.relations
    ]
    task = {"text": record.text, "tokens": tokens, "spans": spans, "relations": relations}
    return task | {ORIGIN: pack_origin(record, {})}
