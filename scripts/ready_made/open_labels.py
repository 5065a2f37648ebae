"""Examples of many relations, from which the model learns to read a label as text."""

import csv
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.data.checks import UNTYPED

from .labels import ASSETS, HELD_OUT, TRAINED, UNSEEN

_ARGUMENT = re.compile(r"\[([^\]]+)\]|\{([^}]+)\}")
_CLAIMS = "wdv/crowdsourced_campaign_sampled_df_verbalised_english.csv"
_NEAR_UNSEEN = re.compile(r"sport|rank|field of|same as|nominat|instrument|team|season|position")
_RENAMED = {"original language of film or TV show": "original_language_of_work"}


def read_written() -> Iterator[tuple[str, dict[str, Any], list[Record]]]:
    """Each model-written relation: its name, its description and its examples."""
    for path in sorted(ASSETS.glob("written/relations-*.txt")):
        for block in re.split(r"^# ", path.read_text(encoding="utf8"), flags=re.MULTILINE)[1:]:
            header, *lines = block.strip().splitlines()
            name, description, aliases, *symmetric = (part.strip() for part in header.split("|"))
            links = [Link(0, 1, name), Link(1, 0, name)][: 1 + len(symmetric)]
            examples = [_example(x[2:], links if x[0] == "+" else [], name) for x in lines]
            names = [alias.strip() for alias in aliases.split(";") if alias.strip()]
            yield name, {"description": description, "aliases": names}, examples


def read_claims(root: Path) -> Iterator[tuple[str, dict[str, Any], list[Record]]]:
    """WDV's claims that most of its judges found well worded, in the layout of `read_written`."""
    found: dict[str, tuple[dict[str, Any], list[Record]]] = {}
    with open(root / _CLAIMS, encoding="utf8", newline="") as file:
        for row in csv.DictReader(file):
            name, line = row["property_label"], row["verbalisation"]
            head, tail = row["entity_label"], row["object_label"]
            if trained_name(name) in (*TRAINED, *UNSEEN, *HELD_OUT) or _NEAR_UNSEEN.search(name):
                continue
            is_clear = line.count(head) == line.count(tail) == 1 and not _ARGUMENT.search(line)
            line = line.replace(head, f"[{head}]").replace(tail, f"{{{tail}}}")
            if is_clear and row["adequacy_maj"] == "0" and len(_ARGUMENT.findall(line)) == 2:
                example = _example(line, [Link(0, 1, name)], name)
                found.setdefault(name, ({"description": row["property_desc"]}, []))[1].append(
                    example
                )
    yield from ((name, description, examples) for name, (description, examples) in found.items())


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


def _example(line: str, links: list[Link], label: str) -> Record:
    entities = {}
    for removed, found in enumerate(_ARGUMENT.finditer(line)):
        start = found.start() - 2 * removed
        entities[found.lastindex] = Entity(start, start + len(found[0]) - 2, UNTYPED)
    text = _ARGUMENT.sub(r"\1\2", line)
    record = Record(text, [entities[1], entities[2]], list(links), sentences=[(0, len(text))])
    record.judged, record.judged_types = [(0, 1), (1, 0)] if links else [(0, 1)], []
    record.judged_labels, record.meta = [label], {"one_label": True}
    return record
