"""Scoring the facts found in whole documents. assets/README.md describes the gold files.

A fact counts once a document, under any name of its entities. A prediction is wrong unless it is a
listed fact, an arguable one, or follows from those. Labels outside `CORE` are not judged.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Any

import srsly
from spacy.scorer import PRFScore
from spacy.tokens import Doc

from spacy_reegat import get_relations
from spacy_reegat.data import Record
from spacy_reegat.doc.relation import REFERENCE

from .labels import ASSETS, WITHIN

Fact = tuple[str, str, str]

_BOTH_WAYS = {"competitor_of", "merged_with", "partner_of", "sibling", "spouse"}
_DATED = {"date_of_birth", "date_of_death", "inception"}
_PLACED = {"headquarters_location", "located_in", "place_of_birth", "place_of_death", "residence"}
CORE = _BOTH_WAYS | _DATED | _PLACED
CORE |= {"acquired", "chairperson", "chief_executive_officer", "child", "country", "educated_at"}
CORE |= {"country_of_citizenship", "employer", "founded_by", "head_of_government", "supplier_of"}
CORE |= {"member_of_political_party", "member_of_sports_team", "parent_organization"}
CORE |= {"shareholder_of"}

# Rows of (label, other label, whether the other has head and tail swapped).
_SCORED_AS = [
    ("contains_administrative_territorial_entity", "located_in", True),
    ("country", "country", False),
    ("country", "located_in", False),
    ("father", "child", True),
    ("head_of_state", "head_of_government", False),
    (WITHIN, "located_in", False),
    (WITHIN, "headquarters_location", False),
    ("mother", "child", True),
    ("owned_by", "parent_organization", False),
    ("owned_by", "shareholder_of", True),
    ("subsidiary", "parent_organization", True),
]
_FOLLOWS = [
    ("acquired", "parent_organization", True),
    ("acquired", "shareholder_of", False),
    ("chairperson", "employer", True),
    ("chief_executive_officer", "employer", True),
    ("country", "headquarters_location", False),
    ("country", "located_in", False),
    ("founded_by", "employer", True),
    ("head_of_government", "country_of_citizenship", True),
    ("headquarters_location", "country", False),
    ("headquarters_location", "located_in", False),
    ("member_of_sports_team", "employer", False),
    ("parent_organization", "shareholder_of", True),
]
_TRIMMINGS = (
    r"^(?:the|dr|lord|mr|mrs|ms|sir)\.? ",
    r"['’]s?$",
    r" <[^>]*>?$",
    r",? (?:ag|co|corp|inc|l\.?p|llc|ltd|nv|plc|sa)\.?$",
    r"^\W+",
    r"\W+$",
)
_TRIMMING = re.compile("|".join(_TRIMMINGS))


@dataclass
class ArticleScores:
    """`judged` has the best score of each predicted fact, and whether the fact is right."""

    facts: PRFScore = field(default_factory=PRFScore)
    names: PRFScore = field(default_factory=PRFScore)
    judged: list[tuple[float, bool]] = field(default_factory=list)


def read_articles(split: str, texts: Mapping[str, str]) -> list[dict[str, Any]]:
    rows = srsly.read_jsonl(ASSETS / f"articles/{split}.jsonl")
    return [{**row, "text": texts[row["id"]]} for row in rows]


def as_article(record: Record) -> dict[str, Any]:
    """A labelled document in the layout of the articles. Its labels outside the core drop out."""
    names = defaultdict(list)
    for entity in record.entities:
        if entity.label != REFERENCE:
            names[entity.cluster].append(record.text[entity.start : entity.end])

    def core(triples: Iterable[tuple[int, str, int]]) -> Iterator[Fact]:
        for first, label, second in triples:
            head, tail = (record.entities[index] for index in (first, second))
            if head.cluster in names and tail.cluster in names:
                fact = names[head.cluster][0], label, names[tail.cluster][0]
                readings = list(_apply(_SCORED_AS, fact)) or [fact]
                if label == "country" and head.label == "LOC":
                    yield fact[0], "located_in", fact[2]
                elif readings[0][1] in CORE and label != "owned_by":
                    yield readings[0]

    return {
        "text": record.text,
        "names": list(names.values()),
        "facts": list(core((link.head, link.label, link.tail) for link in record.relations)),
        "arguable": list(core((h, label, t) for h, t in record.unjudged for label in sorted(CORE))),
    }


def score_articles(articles: Sequence[Mapping[str, Any]], docs: Sequence[Doc]) -> ArticleScores:
    scores = ArticleScores()
    for article, doc in zip(articles, docs, strict=True):
        entities = {plain(name): plain(names[0]) for names in article["names"] for name in names}
        _score_facts(article, doc, entities, scores)
        ids: dict[str, Any] = {}
        for span in doc.ents:
            ids.setdefault(plain(span.text), span.id or span.start)
        pairs = list(combinations([name for name in ids if name in entities], 2))
        joined, same = ({(a, b) for a, b in pairs if key[a] == key[b]} for key in (ids, entities))
        scores.names.score_set(joined, same)
    return scores


def plain(name: str) -> str:
    """Without letter case, titles, legal suffixes and punctuation at the ends."""
    name = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    while (found := _TRIMMING.search(name)) and len(found[0]) < len(name):
        name = name[: found.start()] + name[found.end() :]
    return name.replace(".", "")


def _score_facts(
    article: Mapping[str, Any], doc: Doc, entities: Mapping[str, str], scores: ArticleScores
) -> None:
    def entity(name: str) -> str:
        return entities.get(plain(name), plain(name))

    def listed(key: str) -> set[Fact]:
        return {_fact(entity(head), label, entity(tail)) for head, label, tail in article[key]}

    needed = listed("facts")
    accepted = _closure(needed | listed("arguable"))
    dates = [tail for _, label, tail in accepted if label in _DATED]
    found: set[Fact] = set()
    best: dict[Fact, tuple[float, bool]] = {}
    for relation in sorted(get_relations(doc), key=lambda relation: relation.score):
        head, label, tail = entity(relation.head.text), relation.label, entity(relation.tail.text)
        readings = list(_apply(_SCORED_AS, (head, label, tail))) or [_fact(head, label, tail)]
        if label in _DATED:
            readings += [(head, label, date) for date in dates if date in tail or tail in date]
        if readings[0][1] in CORE:
            found |= needed.intersection(readings)
            best[readings[0]] = relation.score, not accepted.isdisjoint(readings)
    scores.facts += PRFScore(
        tp=len(found), fp=sum(not right for _, right in best.values()), fn=len(needed - found)
    )
    scores.judged += best.values()


def _fact(head: str, label: str, tail: str) -> Fact:
    return (tail, label, head) if label in _BOTH_WAYS and tail < head else (head, label, tail)


def _apply(rules: Sequence[tuple[str, str, bool]], fact: Fact) -> Iterator[Fact]:
    head, label, tail = fact
    for own, other, is_swapped in rules:
        if own == label:
            yield _fact(tail, other, head) if is_swapped else _fact(head, other, tail)


def _closure(facts: set[Fact]) -> set[Fact]:
    """What is in a place is also in each place around that."""
    size = 0
    while len(facts) > size:
        size = len(facts)
        inside = [(head, tail) for head, label, tail in facts if label == "located_in"]
        facts = facts.union(
            *(_apply(_FOLLOWS, fact) for fact in facts),
            (
                (h, x, outer)
                for h, x, t in facts
                if x in _PLACED
                for inner, outer in inside
                if t == inner
            ),
        )
    return facts
