"""A pipeline's scores on the public test sets, and on the dev data that stands in for each."""

import json
import re
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Span

from spacy_reegat import get_relations
from spacy_reegat.data import Entity, Record
from spacy_reegat.data.checks import normalise
from spacy_reegat.data.report import Note
from spacy_reegat.doc.layout import clean
from spacy_reegat.gold import Gold
from spacy_reegat.pipeline.corpus import make_example
from spacy_reegat.pipeline.scoring import compare

from . import public
from .labels import GEOGRAPHY, TRAINED

LAYOUTS: dict[str, Callable[[str], str]] = {
    "double spaces": lambda text: text.replace(" ", "  "),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "lines wrapped at 72, with CRLF": lambda text: "\r\n".join(
        "\r\n".join(textwrap.wrap(line, 72, break_long_words=False, break_on_hyphens=False))
        for line in text.split("\n")
    ),
    "citation marks": lambda text: re.sub(r"(?<=[a-z0-9][.,])(?=\s|$)", "[2]", text),
}

# A label of the corpus, and the pipeline's labels for it. "~" swaps head and tail.
_MEMBERSHIP = "employer member_of member_of_sports_team military_branch ~board_member"
CORE_LABELS = {
    "acquired_by": "~acquired",
    "brand_of": "owned_by",
    "client_of": "~supplier_of",
    "collaboration": "partner_of",
    "competitor_of": "competitor_of",
    "merged_with": "merged_with",
    "product_or_service_of": "~product_or_material_produced developer manufacturer",
    "regulated_by": "regulated_by",
    "shareholder_of": "shareholder_of",
    "subsidiary_of": "parent_organization",
    "traded_on": "stock_exchange",
}
_MUTUAL = ("collaboration", "competitor_of", "merged_with")


def unchanged_share(nlp: Language, texts: Sequence[str], change: Callable[[str], str]) -> float:
    """Of the facts found in the texts or in their changed form, the share found in both."""
    before, after = (
        {
            (index, r.label, *(" ".join(clean(s.text).text.split()) for s in (r.head, r.tail)))
            for index, doc in enumerate(nlp.pipe(version))
            for r in get_relations(doc)
        }
        for version in (texts, map(change, texts))
    )
    return len(before & after) / len(before | after)


def knowledgenet(nlp: Language, records: Sequence[Record]) -> PRFScore:
    """From raw passages, for the labels that each was judged for. Overlapping spans are right."""
    score = PRFScore()
    for record, doc in zip(records, nlp.pipe(record.text for record in records)):
        for label in record.judged_labels or ():
            names = _MEMBERSHIP if label == "employee_or_member_of" else label
            found = set(_pairs(doc, names))
            gold = [
                (record.entities[link.head], record.entities[link.tail])
                for link in record.relations
                if link.label == label
            ]
            hits = {(f, g) for f in found for g in gold if all(map(_overlap, f, g))}
            right, reached = {f for f, _ in hits}, {g for _, g in hits}
            score += PRFScore(tp=len(reached), fp=len(found - right), fn=len(set(gold) - reached))
    return score


def gap(nlp: Language, records: Sequence[Record]) -> PRFScore:
    """The pipeline gets only the text, and finds the names itself."""
    score = PRFScore()
    for record, doc in zip(records, nlp.pipe(record.text for record in records)):
        pronoun, *names = record.entities
        ids = {span.id for span in doc.spans["references"] if _overlap(span, pronoun)}
        found = {x.cluster for x in names for s in doc.ents if _overlap(s, x) and s.id in ids}
        score.score_set(found, {pronoun.cluster} - {""})
    return score


def core(nlp: Language, path: Path) -> PRFScore:
    """Each given pair gets its best label and direction, if any reaches the threshold."""
    rows = json.loads(path.read_bytes())
    records = []
    for row in rows:
        first, second = ([row[f"e{n}_start"], row[f"e{n}_end"] + 1] for n in "12")
        records.append(public.given_pair(row["context"], first, second, row["relation"]))
    score = PRFScore()
    for row, record, doc in zip(rows, records, on_gold_entities(nlp, records)):
        answers = [
            (value, label, label not in _MUTUAL and not _overlap(head, record.entities[0]))
            for label, names in CORE_LABELS.items()
            for (head, _), value in _pairs(doc, names).items()
        ]
        truth = row["relation"], row["relation"] not in _MUTUAL and bool(row["invert_relation"])
        gold = set() if row["relation"] == "undefined" else {truth}
        score.score_set({max(answers)[1:]} if answers else set(), gold)
    return score


def best_label_f1(nlp: Language, records: Sequence[Record]) -> float:
    """Macro-F1 when each given pair gets the best of the pipeline's labels."""
    scores: dict[str, PRFScore] = defaultdict(PRFScore)
    for record, doc in zip(records, on_gold_entities(nlp, records)):
        label, head = record.relations[0].label, record.entities[0]
        found = [r for r in get_relations(doc) if r.head.start_char == head.start]
        best = max(found, key=lambda relation: relation.score).label if found else ""
        for name in {label, best} - {""}:
            scores[name].score_set({0} if name == best else set(), {0} if name == label else set())
    return sum(score.fscore for score in scores.values()) / len(scores)


def redocred(nlp: Language, items: Iterable[dict[str, Any]]) -> PRFScore:
    """Gold entities that share a sentence, and DocRED's labels but for the three of geography."""
    labels = [name for name in TRAINED if name in public.DOCRED_LABELS and name not in GEOGRAPHY]
    records = [normalise(public.docred_document(item, labels), Note()) for item in items]
    examples = [make_example(nlp, record, entities=True, raw_text=True) for record in records]
    score = PRFScore()
    for example, doc in zip(examples, nlp.pipe((eg.predicted for eg in examples), disable=["ner"])):
        gold = Gold(example.reference)
        homes = {key: {s.sent.start for s in spans} for key, spans in gold.mentions.items()}
        for outcome in compare(doc, gold):
            if homes[outcome.fact[0]] & homes[outcome.fact[1]]:
                score.score_set(
                    {0} if outcome.predicted else set(), {0} if outcome.is_gold else set()
                )
    return score


def on_gold_entities(nlp: Language, records: Iterable[Record]) -> Iterable[Doc]:
    checked = (normalise(record, Note()) for record in records)
    examples = (make_example(nlp, record, entities=True, raw_text=True) for record in checked)
    return nlp.pipe((example.predicted for example in examples), disable=["ner"])


def _pairs(doc: Doc, labels: str) -> dict[tuple[Span, Span], float]:
    wanted, pairs = labels.split(), {}
    for r in sorted(get_relations(doc), key=lambda relation: relation.score):
        if r.label in wanted:
            pairs[r.head, r.tail] = r.score
        if f"~{r.label}" in wanted:
            pairs[r.tail, r.head] = r.score
    return pairs


def _overlap(span: Span, entity: Entity) -> bool:
    return span.start_char < entity.end and entity.start < span.end_char
