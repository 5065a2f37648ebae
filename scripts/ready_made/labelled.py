"""The project's own model-labelled documents as records. assets/README.md has their layout."""

import re
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import srsly

from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.doc.relation import REFERENCE

from .labels import ASSETS, BROAD, NAME_TYPES, TRAINED, WITHIN, with_inverses

_TYPES = dict(
    zip("MFPOLCTXNI", ["PER", "PER", "PER", "ORG", "LOC", "LOC", "TIME", "MISC", "NUM", "INDUSTRY"])
)
_PARENTS = {"M": "father", "F": "mother"}
_TITLES = re.compile(
    r"\b(?:(presiden|king\b|queen|emp(?:eror|ress)|monarch|sultan|emir|t[sz]ar|reign|rule)"
    r"|prime|premier|pm\b|chancellor|governor|mayor|minister|taoiseach)",
    re.IGNORECASE,
)
_DEV_SHARE = 25
BUSINESS_DEV = "firedev"
"""The ids of the real business sentences that are all held out."""


def is_dev(record: Record) -> bool:
    key = str(record.id)
    return key.startswith(BUSINESS_DEV) or zlib.crc32(key.encode()) % _DEV_SHARE == 0


def read_labelled(texts: Mapping[str, str], folder: str = "labelled") -> Iterator[Record]:
    """A folder's documents. Only a model-written one has its text with it."""
    for path in sorted(ASSETS.glob(f"{folder}/*.jsonl")):
        for row in srsly.read_jsonl(path):
            if "text" in row:
                yield to_record(row, row["text"])
                continue
            text = texts[row["id"]][row["start"] : row["end"]]
            if zlib.crc32(text.encode()) != row["checksum"]:
                raise ValueError(
                    f"{path}: the text of {row['id']} is not the one that was labelled."
                )
            yield to_record(row, text)


def read_stories() -> Iterator[Record]:
    """The model-written ones."""
    return read_labelled({}, "written")


def to_record(row: Mapping[str, Any], text: str) -> Record:
    """A fact that its sentence states without a mention of both entities is left out."""
    kinds, sentences = row["kinds"], [tuple(pair) for pair in row["sentences"]]
    entities = [Entity(s, e, _TYPES[kinds[i]], cluster=str(i)) for s, e, i in row["names"]]
    entities += [Entity(s, e, REFERENCE, cluster=str(i)) for s, e, i in row["references"]]
    mention = {
        (number, int(entity.cluster)): index
        for number, (start, end) in enumerate(sentences)
        for index, entity in enumerate(entities)
        if start <= entity.start < end
    }
    record = Record(text, entities, id=row["id"], sentences=sentences, level="sentence")
    for key in ("facts", "unsure"):
        for sentence, head, label, tail in row[key]:
            if (sentence, head) not in mention or (sentence, tail) not in mention:
                continue
            first, second = mention[sentence, head], mention[sentence, tail]
            if label == "located_in":
                label = "country" if kinds[tail] == "C" else WITHIN
            elif label == "head_of_government" and kinds[head] == "C":
                label = _office(text, sentences[sentence], entities[second])
            if key == "unsure" or (label == "child" and kinds[head] not in _PARENTS):
                record.unjudged += [(first, second), (second, first)]
            if key == "facts":
                record.relations.append(Link(first, second, label))
                if label == "child" and kinds[head] in _PARENTS:
                    record.relations.append(Link(second, first, _PARENTS[kinds[head]]))
    record.relations = with_inverses(record.relations)
    is_wikipedia = row["id"].startswith(("docred", "gap"))
    record.judged_labels = [x for x in TRAINED if not (is_wikipedia and x in BROAD)]
    record.judged_types = [*NAME_TYPES, "INDUSTRY", REFERENCE]
    record.meta = {"kinds": kinds, "start": row.get("start", 0)}
    return record


def by_entity(record: Record) -> Record:
    """For scoring: each fact about named entities once, whichever sentence states it."""
    named = {entity.cluster for entity in record.entities if entity.label != REFERENCE}
    links = [
        x
        for x in record.relations
        if {record.entities[i].cluster for i in (x.head, x.tail)} <= named
    ]
    return replace(record, relations=links, level="entity")


def _office(text: str, sentence: tuple[int, int], person: Entity) -> str:
    """One label was used for a country's leaders. The nearest title says which it is."""
    titles = _TITLES.finditer(text, *sentence)
    nearest = min(titles, key=lambda title: abs(title.end() - person.start), default=None)
    return "head_of_state" if nearest and nearest[1] else "head_of_government"
