"""The public corpora as records that say what they judge."""

import csv
import gzip
import json
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import accumulate, product
from pathlib import Path
from typing import Any

from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.data.checks import UNTYPED
from spacy_reegat.doc.relation import REFERENCE
from spacy_reegat.output.wikidata import PROPERTIES

from .labels import NAME_TYPES, STRICT, TRAINED, with_inverses
from .tokens import join_tokens

KNOWLEDGENET = {
    "CEO": "chief_executive_officer",
    "CHILD_OF": "child",
    "DATE_FOUNDED": "inception",
    "DATE_OF_BIRTH": "date_of_birth",
    "DATE_OF_DEATH": "date_of_death",
    "EDUCATED_AT": "educated_at",
    "EMPLOYEE_OR_MEMBER_OF": "employee_or_member_of",
    "FOUNDED_BY": "founded_by",
    "HEADQUARTERS": "headquarters_location",
    "NATIONALITY": "country_of_citizenship",
    "PLACE_OF_BIRTH": "place_of_birth",
    "PLACE_OF_RESIDENCE": "residence",
    "POLITICAL_AFFILIATION": "member_of_political_party",
    "SPOUSE": "spouse",
    "SUBSIDIARY_OF": "parent_organization",
}
_PRONOUN = re.compile(r"he|she|hi[sm]|hers?|its?|they|their|them|we|our|us|i|my|me", re.IGNORECASE)
_NAMES = {identifier: name for name, identifier in PROPERTIES.items()}
_ADDED = {"board_member", "chief_executive_officer", "industry", "stock_exchange"}
DOCRED_LABELS = PROPERTIES.keys() - _ADDED
_LOOSE = [label for label in TRAINED if label not in STRICT]


def knowledgenet(root: Path, folds: str) -> Iterator[Record]:
    """Passages, each judged for the labels of its rows. Arguments are as the corpus marks them."""
    with zipfile.ZipFile(root / "knowledgenet/human_readable-v10-notest.zip") as archive:
        page = archive.read("human_readable-v10-notest.html").decode()
    passages: dict[str, Record] = {}
    for row in re.findall(r"<tr><td.*?</tr>", page, re.DOTALL):
        fold, doc, start, end, *ends, name, marked = re.findall(r"<td[^>]*>(.*?)</td>", row, re.S)
        text = re.sub(r"</?(p|span|a)\b[^>]*>", "", marked)[1:]
        if fold not in folds or len(text) != int(end) - int(start):
            continue
        key = f"knowledgenet-{doc}-{start}"
        record = passages.setdefault(key, Record(text, id=key, judged_labels=[], judged_types=[]))
        label = KNOWLEDGENET[name]
        record.judged_labels = sorted({*(record.judged_labels or ()), label})
        if ends[0] != "-":
            edges = [int(edge) - int(start) for edge in ends]
            head, tail = (_argument(record, *edges[i : i + 2]) for i in (0, 2))
            record.relations.append(
                Link(*((tail, head) if name == "CHILD_OF" else (head, tail)), label)
            )
    yield from passages.values()


def split_places(record: Record) -> Record:
    """KnowledgeNet's "Austin, Texas" as two places, and each marriage in both directions."""
    split = Record(record.text, id=record.id, judged_labels=record.judged_labels, judged_types=[])
    split.sentences = [(0, len(record.text))]
    for link in record.relations:
        head, tail = record.entities[link.head], record.entities[link.tail]
        is_place = link.label.startswith(("place", "residence", "headquarters"))
        parts = re.compile(r"[^,\s][^,]*" if is_place else r".+").finditer(
            record.text, tail.start, tail.end
        )
        first = _argument(split, head.start, head.end)
        split.relations += [Link(first, _argument(split, *p.span()), link.label) for p in parts]
    split.relations = with_inverses(split.relations)
    return split


def read_docred(path: Path) -> list[dict[str, Any]]:
    return json.loads(
        gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    )


def docred_document(item: dict[str, Any], labels: Iterable[str] = _LOOSE) -> Record:
    """With the facts of these labels whose entities share a sentence."""
    text, entities, sentences, where = _docred_mentions(item["sents"], item["vertexSet"])
    record = Record(text, entities, id=item["title"], sentences=sentences, level="entity")
    record.judged_labels, record.judged_types = list(labels), NAME_TYPES
    for fact in item["labels"]:
        shared = where[fact["h"]].keys() & where[fact["t"]].keys()
        if shared and _NAMES[fact["r"]] in record.judged_labels:
            head, tail = (where[fact[end]][min(shared)] for end in "ht")
            record.relations.append(Link(head, tail, _NAMES[fact["r"]]))
    return record


def docred_sentences(item: dict[str, Any]) -> Iterator[Record]:
    """The sentences that are evidence of a fact and name both its entities.

    Most true facts are unmarked here, so only the marked pairs are judged.
    """
    for number, tokens in enumerate(item["sents"]):
        clusters = [
            [{**m, "sent_id": 0} for m in mentions if m["sent_id"] == number]
            for mentions in item["vertexSet"]
        ]
        facts = [f for f in item["labels"] if number in f["evidence"]]
        record = docred_document(
            {**item, "sents": [tokens], "vertexSet": clusters, "labels": facts}
        )
        if record.relations:
            record.relations = with_inverses(record.relations)
            related = {
                frozenset(record.entities[i].cluster for i in (link.head, link.tail))
                for link in record.relations
            }
            record.judged = [
                (i, j)
                for (i, head), (j, tail) in product(enumerate(record.entities), repeat=2)
                if frozenset((head.cluster, tail.cluster)) in related
            ]
            yield record


def gap(root: Path, split: str) -> Iterator[Record]:
    """The entities are the pronoun, then the two names. The pronoun has its name's cluster."""
    with open(root / f"gap/gap-{split}.tsv", encoding="utf8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            meant = next((key for key in "AB" if row[f"{key}-coref"] == "TRUE"), "")
            entities = [
                Entity(
                    start := int(row[f"{key}-offset"]), start + len(row[key]), label, "", cluster
                )
                for key, label, cluster in (
                    ("Pronoun", REFERENCE, meant),
                    ("A", "PER", "A"),
                    ("B", "PER", "B"),
                )
            ]
            yield Record(row["Text"], entities, id=row["ID"], judged_labels=[], judged_types=[])


def given_pair(tokens: list[str], head: list[int], tail: list[int], label: str) -> Record:
    """A sentence with one judged pair. `head` and `tail` are ranges of tokens."""
    text, ranges = join_tokens(tokens)
    entities = [
        Entity(ranges[start][0], ranges[end - 1][1], UNTYPED) for start, end in (head, tail)
    ]
    record = Record(text, entities, [Link(0, 1, label)], sentences=[(0, len(text))])
    record.judged, record.judged_types = [(0, 1), (1, 0)], []
    return record


def wiki80(path: Path) -> Iterator[Record]:
    with open(path, encoding="utf8") as lines:
        for row in map(json.loads, lines):
            yield given_pair(row["token"], row["h"]["pos"], row["t"]["pos"], row["relation"])


def _argument(record: Record, start: int, end: int) -> int:
    label = REFERENCE if _PRONOUN.fullmatch(record.text, start, end) else UNTYPED
    if (entity := Entity(start, end, label)) not in record.entities:
        record.entities.append(entity)
    return record.entities.index(entity)


def _docred_mentions(
    sentences: list[list[str]], clusters: list[list[dict[str, Any]]]
) -> tuple[str, list[Entity], list[tuple[int, int]], dict[int, dict[int, int]]]:
    """The last result gives, for a cluster and a sentence, the index of a mention."""
    text, ranges = join_tokens(token for sentence in sentences for token in sentence)
    firsts = [0, *accumulate(map(len, sentences))]
    entities: list[Entity] = []
    where: dict[int, dict[int, int]] = defaultdict(dict)
    for number, mentions in enumerate(clusters):
        for mention in mentions:
            start, end = (firsts[mention["sent_id"]] + edge for edge in mention["pos"])
            where[number][mention["sent_id"]] = len(entities)
            entities.append(
                Entity(ranges[start][0], ranges[end - 1][1], mention["type"], "", str(number))
            )
    bounds = [(ranges[start][0], ranges[end - 1][1]) for start, end in zip(firsts, firsts[1:])]
    return text, entities, bounds, where
