"""Verbs as labels. They teach, on real text, which of two entities does a thing to the other."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import srsly

from spacy_reegat.data import Link, Record

from .labels import ASSETS

CLAUSES = ASSETS / "clauses.jsonl"


def with_clauses(records: Iterable[Record], descriptions: dict[str, Any]) -> Iterator[Record]:
    """Adds each verb to `descriptions`, and its passive with the direction turned round. The full
    stop that ends their names keeps them apart from other labels.
    """
    rows = {(row["id"], row["start"]): row["clauses"] for row in srsly.read_jsonl(CLAUSES)}
    for record in records:
        index = {entity.start: number for number, entity in enumerate(record.entities)}
        links = []
        for head, verb, tail in rows.get((record.id, record.meta["start"]), ()):
            descriptions[f"{verb}."] = f"the head {verb} the tail"
            links.append(Link(index[head], index[tail], f"{verb}."))
            if verb.isalpha() and verb.endswith("ed"):
                descriptions[f"{verb} by."] = f"the tail {verb} the head"
                links.append(Link(index[tail], index[head], f"{verb} by."))
        judged = [*(record.judged_labels or ()), *sorted({link.label for link in links})]
        yield replace(record, relations=record.relations + links, judged_labels=judged)
