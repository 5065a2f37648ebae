"""Label Studio's tasks with predictions, and the labelling config that shows them."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...data.origins import ORIGIN, pack_origin
from ...data.record import Record
from .labels import Labels, safe_names

_TEXT, _LABELS = "text", "label"
# In a config `$name` stands for a task's field, and XML holds no control characters.
_UNSAFE = r"[$\x00-\x1f\ufffe\uffff]"


def write_label_studio(records: Sequence[Record], path: Path, config: Path, labels: Labels) -> None:
    names = safe_names([*labels.types, *labels.relations], _UNSAFE)
    tasks = (json.dumps(_task(record, names), ensure_ascii=False) for record in records)
    path.write_text("[\n" + ",\n".join(tasks) + "\n]\n", "utf-8")
    view = Element("View")
    relations = SubElement(view, "Relations")
    for label in labels.relations:
        SubElement(relations, "Relation", value=names[label])
    types = SubElement(view, "Labels", name=_LABELS, toName=_TEXT)
    for label in labels.types:
        SubElement(types, "Label", value=names[label])
    SubElement(view, "Text", name=_TEXT, value=f"${_TEXT}")
    indent(view)
    config.write_text(tostring(view, "unicode") + "\n", "utf-8")


def _task(record: Record, names: Mapping[str, str]) -> dict[str, Any]:
    results: list[dict[str, Any]] = [
        {
            "id": f"e{number}",
            "type": "labels",
            "from_name": _LABELS,
            "to_name": _TEXT,
            "value": {
                "start": entity.start,
                "end": entity.end,
                "text": record.text[entity.start : entity.end],
                "labels": [names[entity.label]],
            },
        }
        for number, entity in enumerate(record.entities)
    ]
    pairs: dict[tuple[int, int], list[str]] = {}
    for link in record.relations:
        pairs.setdefault((link.head, link.tail), []).append(names[link.label])
    results += [
        {
            "type": "relation",
            "from_id": f"e{head}",
            "to_id": f"e{tail}",
            "direction": "right",
            "labels": labels,
        }
        for (head, tail), labels in pairs.items()
    ]
    return {
        "data": {_TEXT: record.text, ORIGIN: pack_origin(record, names)},
        "predictions": [{"model_version": "spacy-reegat", "result": results}],
    }
