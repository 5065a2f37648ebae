"""Examples of many relations, from which the model learns to read a label as text."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.data.checks import UNTYPED

from .labels import ASSETS, TRAINED

_ARGUMENT = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}")
_RENAMED = {"original language of film or TV show": "original_language_of_work"}


def read_written() -> Iterator[tuple[str, dict[str, Any], list[Record]]]:
    """Each model-written relation: its name, its description and its examples."""
    for path in sorted(ASSETS.glob("written/relations-*.txt")):
        for block in re.split(r"^# ", path.read_text(encoding="utf8"), flags=re.MULTILINE)[1:]:
            header, *lines = block.strip().splitlines()
            name, description, aliases, *symmetric = (part.strip() for part in header.split("|"))
            links = [Link(0, 1, name), Link(1, 0, name)][: 1 + len(symmetric)]
            examples = [_example(line[2:], links if line[0] == "+" else []) for line in lines]
            for example in examples:
                example.judged_labels, example.meta = [name], {"one_label": True}
            names = [alias.strip() for alias in aliases.split(";") if alias.strip()]
            yield name, {"description": description, "aliases": names}, examples


def wikidata_descriptions(root: Path) -> dict[str, dict[str, Any]]:
    """By the property's name, with its first few aliases."""
    known = {
        row["label"]: {"description": row["description"] or "", "aliases": row["aliases"][:4]}
        for row in json.loads((root / "wikidata/props.json").read_bytes())
    }
    for name, description in json.loads((root / "fewrel/pid2name.json").read_bytes()).values():
        known.setdefault(name, {"description": description, "aliases": []})
    return known


def trained_name(label: str) -> str:
    """The ready-made name of a Wikidata property, if it has one."""
    name = _RENAMED.get(label, label.replace(" ", "_"))
    return name if name in TRAINED else label


def _example(line: str, links: list[Link]) -> Record:
    entities = {}
    for removed, found in enumerate(_ARGUMENT.finditer(line)):
        start = found.start() - 2 * removed
        entities[found.lastindex] = Entity(start, start + len(found[0]) - 2, UNTYPED)
    text = _ARGUMENT.sub(r"\1\2", line)
    record = Record(text, [entities[1], entities[2]], list(links), sentences=[(0, len(text))])
    record.judged, record.judged_types = [(0, 1), (1, 0)] if links else [(0, 1)], []
    return record
