"""The ready-made recipe's data and scorer, and the choice among spans."""

import random

import pytest
import spacy
import srsly
from hypothesis import given
from hypothesis import strategies as st

from scripts.ready_made.articles import score_articles
from scripts.ready_made.augment import Augmenter
from scripts.ready_made.clauses import with_clauses
from scripts.ready_made.labelled import read_stories, to_record
from scripts.ready_made.labels import ASSETS, HELD_OUT, TRAINED, UNSEEN
from scripts.ready_made.open_labels import read_written
from scripts.ready_made.public import docred_sentences
from spacy_reegat import Relation
from spacy_reegat.data import Link
from spacy_reegat.pairs.schema import label_words
from spacy_reegat.pairs.spans import Found, select_spans
from spacy_reegat.pairs.wording import forms

STORIES = list(read_stories())
AUGMENT = Augmenter(STORIES)


def facts(record):
    names = [record.text[e.start : e.end] for e in record.entities]
    return {(names[link.head], link.label, names[link.tail]) for link in record.relations}


def test_a_labelled_row_gives_inverses_and_the_right_office():
    row = {
        "id": "x",
        "sentences": [[0, 35], [36, 61]],
        "kinds": "FCPL",
        "names": [[0, 4, 1], [17, 20, 0], [31, 34, 2], [56, 60, 3]],
        "references": [[36, 39, 0]],
        "facts": [[0, 1, "head_of_government", 0], [0, 0, "child", 2], [1, 2, "residence", 3]],
        "unsure": [[1, 0, "residence", 3]],
    }
    record = to_record(row, "Peru's President Ada has a son Kim. She stays often in Lima..")
    assert facts(record) == {
        ("Peru", "head_of_state", "Ada"),
        ("Ada", "child", "Kim"),
        ("Kim", "mother", "Ada"),
    }
    assert record.unjudged == [(4, 3), (3, 4)]


def test_docred_keeps_only_what_a_sentence_is_evidence_of():
    def mention(sentence, start):
        return {"sent_id": sentence, "pos": [start, start + 1], "type": "PER"}

    item = {
        "title": "x",
        "sents": [["Ada", "met", "Bob", "."], ["Ada", "wed", "Bob", "."]],
        "vertexSet": [[mention(0, 0), mention(1, 0)], [mention(0, 2), mention(1, 2)]],
        "labels": [{"r": r, "h": 0, "t": 1, "evidence": [1]} for r in ("P26", "P17")],
    }
    (record,) = docred_sentences(item)
    assert record.text == "Ada wed Bob."
    assert facts(record) == {("Ada", "spouse", "Bob"), ("Bob", "spouse", "Ada")}


def test_the_scored_articles_and_the_unseen_labels_stay_out_of_training():
    def ids(pattern):
        return {row["id"] for path in ASSETS.glob(pattern) for row in srsly.read_jsonl(path)}

    assert len(ids("articles/*")) == 120 and not ids("articles/*") & (
        ids("labelled/*") | ids("late/*")
    )
    written = {label_words(name) for name, _, _ in read_written()}
    assert len(written) >= 500
    assert not (written | set(map(label_words, TRAINED))) & {*UNSEEN, *HELD_OUT}


@given(st.sampled_from(STORIES), st.integers(0, 999))
def test_augmenting_keeps_each_mention_on_its_words(story, seed):
    changed = AUGMENT(story, random.Random(seed))
    for old, new in zip(story.entities, changed.entities, strict=True):
        before, after = story.text[old.start : old.end], changed.text[new.start : new.end]
        assert after == after.strip() and len(after.split()) == len(before.split())
        assert not changed.text[new.end : new.end + 1].isalpha() or story.text[old.end].isalpha()


def test_the_article_scorer_counts_a_fact_once_and_forgives_what_follows():
    doc = spacy.blank("en")("Ruiz Acme Oslo Norway Lima")
    ruiz, acme, oslo, norway, lima = (doc[i : i + 1] for i in range(5))
    article = {
        "names": [["Marta Ruiz", "Ruiz"], ["Acme Inc."]],
        "facts": [
            ["Acme Inc.", "chief_executive_officer", "Marta Ruiz"],
            ["Acme Inc.", "headquarters_location", "Oslo"],
            ["Oslo", "located_in", "Norway"],
        ],
        "arguable": [],
    }
    doc._.relations = [
        Relation(acme, ruiz, "chief_executive_officer"),
        Relation(ruiz, acme, "employer"),
        Relation(oslo, norway, "country"),
        Relation(acme, norway, "headquarters_location"),
        Relation(ruiz, lima, "residence"),
        Relation(ruiz, lima, "work_location"),
    ]
    score = score_articles([article], [doc]).facts
    assert (score.tp, score.fp, score.fn) == (2, 1, 1)


@pytest.mark.parametrize("nested", [False, True])
@given(st.sets(st.tuples(st.integers(0, 9), st.integers(1, 4))), st.randoms())
def test_selected_spans_never_cross_and_none_is_dropped_needlessly(nested, ranges, rng):
    found = [Found(start, start + length, 0, rng.random()) for start, length in sorted(ranges)]
    kept = select_spans(found, nested=nested)

    def clash(first, second):
        a, b = (set(range(span.start, span.end)) for span in (first, second))
        return first != second and a & b and not (nested and (a <= b or b <= a))

    for span in found:
        assert (span in kept) != any(clash(span, x) and x.score >= span.score for x in kept)


def test_a_verb_is_a_label_and_its_passive_runs_the_other_way():
    verbs = {}
    records = [r for r in with_clauses(STORIES, verbs) if "acquired." in r.judged_labels]
    assert verbs["acquired by."] == "the tail acquired the head"
    agreed = []
    for record in records:
        for link in (link for link in record.relations if link.label == "acquired."):
            assert Link(link.tail, link.head, "acquired by.") in record.relations
            ends = [record.entities[i].cluster for i in (link.head, link.tail)]
            agreed += [
                ends == clusters
                for x in record.relations
                if x.label == "acquired"
                for clusters in [[record.entities[i].cluster for i in (x.head, x.tail)]]
                if set(clusters) == set(ends)
            ]
    assert len(agreed) > 10 and sum(agreed) / len(agreed) > 0.9


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("sued: the head sued the tail", "fined, charged: the head gave a fine to the tail", True),
        ("sued: the head sued the tail", "sued: the tail sued the head", False),
        ("x: the head was sued by the tail", "x: the head sued the tail", False),
        ("x: the head is the boss of the tail", "x: the tail is the head's boss", False),
        ("sued", "sued by", False),
        ("owned by", "sued by, taken to court", True),
    ],
)
def test_a_labels_form_follows_its_grammar_and_not_its_meaning(first, second, same):
    assert (forms(first) == forms(second)) == same
