from dataclasses import replace

import pytest
import spacy
from toy import record

from spacy_reegat.data import Link, record_to_doc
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


def test_a_relation_between_entities_counts_once():
    text = "Ada sued Ada of Acme"
    gold = record(text, (0, "a", 2), level="entity")
    gold.entities = [replace(e, cluster=text[e.start : e.end]) for e in gold.entities]
    predicted = record(text, (1, "a", 2), (2, "a", 0), (2, "a", 1))
    assert precision_and_recall(predicted, gold) == pytest.approx((0.5, 1))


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
