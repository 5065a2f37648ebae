from dataclasses import replace
from types import SimpleNamespace

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from toy import record

from spacy_reegat.data import Entity, Link, Record, record_from_json, record_to_doc
from spacy_reegat.evaluation.diagnosis import Mistake
from spacy_reegat.evaluation.evaluate import Result, score
from spacy_reegat.evaluation.semeval import official_score
from spacy_reegat.gold import Gold
from spacy_reegat.pipeline.scoring import compare, summarize

NLP = spacy.blank("en")
TEXT = "Ada of Acme in Oslo"


def outcomes(predicted, gold, **options):
    docs = record_to_doc(predicted, NLP), Gold(record_to_doc(gold, NLP))
    return list(compare(*docs, **options))


def precision_and_recall(predicted, gold, **options):
    scores = summarize(outcomes(predicted, gold, **options))
    return scores["rel_micro_p"], scores["rel_micro_r"]


def entity_scores(predicted, gold):
    result = Result(gold, record_to_doc(predicted, NLP), Gold(record_to_doc(gold, NLP)))
    pipe = SimpleNamespace(entities=lambda doc: doc.spans["entities"])
    scores = score(pipe, {"end_to_end": [result]})["end_to_end"]["entities"]
    return scores["p"], scores["r"]


def test_direction_and_label_both_count():
    gold = record(TEXT, (0, "a", 1), (1, "b", 2))
    predicted = record(TEXT, (0, "a", 1), (2, "b", 1), (1, "c", 2), (0, "a", 2))
    scores = summarize(outcomes(predicted, gold))
    assert precision_and_recall(predicted, gold) == pytest.approx((0.25, 0.5))
    assert scores["rel_macro_f"] == pytest.approx((2 / 3 + 0) / 2)
    assert scores["rel_per_type"]["a"] == pytest.approx(
        {"p": 0.5, "r": 1, "f": 2 / 3, "support": 1}
    )


def test_strict_scoring_wants_the_entity_types():
    gold = record(TEXT, (0, "a", 1))
    predicted = replace(gold, entities=[replace(e, label="X") for e in gold.entities])
    assert precision_and_recall(predicted, gold) == (0, 0)
    assert precision_and_recall(predicted, gold, strict=False) == pytest.approx((1, 1))


def test_unjudged_pairs_are_not_scored():
    gold = record(TEXT, (0, "a", 1), judged=[(0, 1), (1, 2)])
    predicted = record(TEXT, (0, "a", 1), (1, "a", 2), (0, "a", 2), (1, "a", 0))
    assert precision_and_recall(predicted, gold) == pytest.approx((0.5, 1))


def test_an_entity_with_no_type_takes_any():
    predicted = record(TEXT, (0, "a", 1))
    gold = replace(predicted, entities=[replace(e, label="ENTITY") for e in predicted.entities])
    assert precision_and_recall(predicted, gold) == pytest.approx((1, 1))
    assert entity_scores(predicted, gold) == pytest.approx((1, 1))


def test_wrong_edges_on_a_judged_pair_are_a_wrong_answer():
    gold = record(TEXT, (0, "a", 1), judged=[(0, 1)])
    predicted = record(TEXT, (0, "a", 1), (3, "a", 1), (4, "a", 1))
    predicted.entities += [Entity(0, 6, "PER"), Entity(12, 14, "PER")]
    assert precision_and_recall(predicted, gold) == pytest.approx((0.5, 1))


def test_an_undirected_relation_counts_once_in_either_direction():
    gold = record(TEXT, (0, "a", 1), (1, "a", 0), (1, "b", 2))
    predicted = record(TEXT, (1, "a", 0), (0, "a", 2), (2, "a", 0), (2, "b", 1))
    assert precision_and_recall(predicted, gold, undirected=["a"]) == pytest.approx((1 / 3, 0.5))


def test_only_judged_labels_types_and_pairs_are_scored():
    gold = record(TEXT, (0, "a", 1), judged_labels=["a"], judged_types=["PER"], unjudged=[(0, 2)])
    predicted = record(TEXT, (0, "a", 1), (1, "b", 2), (0, "a", 2), (2, "a", 0))
    assert precision_and_recall(predicted, gold) == pytest.approx((0.5, 1))
    predicted.entities[2] = Entity(12, 14, "LOC")
    assert entity_scores(predicted, gold) == pytest.approx((1, 1))
    assert entity_scores(predicted, replace(gold, judged_types=None)) == pytest.approx((2 / 3,) * 2)


@pytest.mark.parametrize("level", ["mention", "sentence", "entity"])
def test_a_name_answers_for_a_reference_to_it(level):
    text = "Ada left. She joined Acme."
    entities = [Entity(0, 3, "PER", "", "1"), Entity(21, 25, "ORG", "", "2")]
    predicted = Record(text, entities, [Link(0, 1, "a", 0.9, (10, 26))])
    gold = Record(
        text, [*entities, Entity(10, 13, "_REF", "", "1")], [Link(2, 1, "a")], level=level
    )
    assert precision_and_recall(predicted, gold) == pytest.approx((1, 1))
    assert entity_scores(predicted, gold) == pytest.approx((1, 1))


def test_a_mistake_quotes_only_the_words_round_it():
    gold = record("Hm. " * 500 + "Ada left. " + "So. " * 500 + "Acme too." + " Oh." * 500)
    doc = record_to_doc(gold, NLP)
    text = Mistake(Result(gold, doc, Gold(doc)), *doc.ents, "a", "b", "invented").to_json()["text"]
    assert len(text) < 700 and "Ada left." in text and "Acme too." in text


def test_a_relation_between_entities_counts_once():
    text = "Ada sued Ada of Acme"
    gold = record(text, (0, "a", 2), level="entity")
    gold.entities = [replace(e, cluster=text[e.start : e.end]) for e in gold.entities]
    predicted = record(text, (1, "a", 2), (2, "a", 0), (2, "a", 1))
    assert precision_and_recall(predicted, gold) == pytest.approx((0.5, 1))


RANGES = st.tuples(st.integers(0, 15), st.integers(1, 5)).map(lambda x: (x[0], x[0] + x[1]))


@given(st.sets(RANGES), RANGES)
def test_the_mentions_that_overlap_a_range(mentions, wanted):
    gold = Gold(record_to_doc(Record("a" * 20, [Entity(*m, "X") for m in mentions]), NLP))
    expected = [m for m in sorted(mentions) if set(range(*m)) & set(range(*wanted))]
    assert gold.overlapping(*wanted) == expected


def test_the_official_semeval_score_takes_one_answer_a_sentence():
    def sentence(gold, *answers):
        predicted = replace(record("Ada of Acme"), relations=[Link(*a) for a in answers])
        return outcomes(predicted, record("Ada of Acme", *gold))

    sentences = [
        sentence([(0, "A", 1)], (0, 1, "A", 0.9), (1, 0, "B", 0.8)),
        sentence([(0, "A", 1)], (0, 1, "A", 0.6), (1, 0, "A", 0.7)),
        sentence([(0, "B", 1)], (0, 1, "B", 0.9)),
        sentence([], (0, 1, "C", 0.9)),
        sentence([]),
    ]
    assert official_score(sentences) == pytest.approx((0.5 + 1) / 2)


def semeval_score(key, answers):
    """Labels as the task writes them, with None for a sentence that got no answer."""

    def sentence(label):
        links = [{"head": 0, "tail": 1, "label": label}] if label else []
        spans = [{"start": 0, "end": 1}, {"start": 2, "end": 3}]
        return record_from_json({"text": "a b", "entities": spans, "relations": links})

    return official_score(outcomes(sentence(a), sentence(k)) for k, a in zip(key, answers))


CAUSE, EFFECT, TOPIC = "Cause-Effect(e1,e2)", "Cause-Effect(e2,e1)", "Message-Topic(e1,e2)"


@pytest.mark.parametrize(
    ("key", "answers", "expected"),
    [
        ([CAUSE, EFFECT, "Other"], [CAUSE, EFFECT, "Other"], 1),
        ([CAUSE, EFFECT], [CAUSE, CAUSE], 1 / 2),
        ([CAUSE, CAUSE, CAUSE], [CAUSE, "Other", None], 1 / 2),
        ([CAUSE, "Other"], [CAUSE, CAUSE], 2 / 3),
        ([CAUSE, "Other"], [CAUSE, TOPIC], 1),
        ([CAUSE, CAUSE, CAUSE, TOPIC], [CAUSE, CAUSE, CAUSE, EFFECT], (6 / 7 + 0) / 2),
    ],
    ids=["right", "reversed", "missed", "invented", "label-not-in-key", "macro"],
)
def test_the_official_semeval_score(key, answers, expected):
    assert semeval_score(key, answers) == pytest.approx(expected)
