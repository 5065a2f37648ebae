"""What users of spaCy do with any component."""

import json
import warnings

import pytest
import spacy
import toy
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Adam
from toy import record, triples

from spacy_reegat import Relation, get_relations, write
from spacy_reegat.data import record_to_doc
from spacy_reegat.data.task import Task
from spacy_reegat.extraction.extractor import Extractor, Settings
from spacy_reegat.gold import Gold
from spacy_reegat.pairs.candidates import Mentions, Reach, nearby_pairs
from spacy_reegat.pairs.survey import Survey
from spacy_reegat.training.datasets import read_datasets

TEXT = "Globex of Lima hired Bob."
FACTS = [("Globex", "based_in", "Lima"), ("Bob", "works_for", "Globex")]


def copy_of(nlp):
    return spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())


@pytest.mark.parametrize(("judged", "left"), [(False, FACTS), (True, [])])
def test_docs_whose_relations_were_never_set_are_no_negatives(fitted, judged, left):
    nlp = copy_of(fitted)
    gold = toy.doc(nlp, TEXT)
    if judged:
        gold._.relations = []
    optimizer = Adam(0.02, use_averages=False)
    for _ in range(20):
        nlp.update([Example(toy.doc(nlp, TEXT), gold)], sgd=optimizer)
    assert triples(nlp(toy.doc(nlp, TEXT))) == left


def test_two_pipes_keep_their_own_relations(fitted):
    nlp = copy_of(fitted)
    config = {**fitted.get_pipe_config("reegat_rel"), "attribute": "bases", "schema": ["based_in"]}
    second = nlp.add_pipe(config.pop("factory"), "second", config=config)
    second.from_bytes(fitted.get_pipe("reegat_rel").to_bytes())
    doc = nlp(toy.doc(nlp, TEXT))
    assert triples(doc) == FACTS
    assert [r.label for r in doc._.bases] == ["based_in"]
    assert get_relations(doc, "bases") == doc._.bases


def test_extract_writes_the_relations_of_a_pipe_with_its_own_attribute(fitted, tmp_path):
    config, nlp = {**fitted.get_pipe_config("reegat_rel"), "attribute": "own"}, spacy.blank("en")
    pipe = nlp.add_pipe(config.pop("factory"), config=config)
    pipe.from_bytes(fitted.get_pipe("reegat_rel").to_bytes())
    nlp.to_disk(tmp_path)
    (found,) = Extractor(Settings(str(tmp_path)))([Task(record(TEXT), has_entities=True)])
    assert [link.label for link in found.relations] == ["based_in", "works_for"]


def test_an_assigned_threshold_is_saved_and_can_still_be_overridden(fitted, tmp_path):
    nlp = copy_of(fitted)
    nlp.get_pipe("reegat_rel").threshold = 0.9
    nlp.to_disk(tmp_path)
    overridden = spacy.load(tmp_path, config={"components.reegat_rel.threshold": 0.5})
    loaded = (spacy.load(tmp_path), copy_of(nlp), overridden)
    assert [each.get_pipe("reegat_rel").threshold for each in loaded] == [0.9, 0.9, 0.5]


def test_json_carries_relations(fitted):
    doc = fitted(toy.doc(fitted, TEXT))
    data = json.dumps(doc.to_json(underscore=["relations_json"]))
    copy = Doc(fitted.vocab).from_json(json.loads(data))
    assert triples(copy) == FACTS
    assert [(r.score, r.evidence.text, r.head.label_) for r in copy._.relations] == [
        (r.score, TEXT, r.head.label_) for r in doc._.relations
    ]


def test_spacy_evaluate_gives_a_relations_only_model_the_gold_entities(fitted, tmp_path):
    fitted.to_disk(tmp_path / "model")
    write(toy.corpus(), tmp_path / "dev.spacy")
    assert evaluate(str(tmp_path / "model"), tmp_path / "dev.spacy")["rel_micro_f"] == 1


def test_evidence_survives_and_a_slice_without_it_loses_the_fact():
    nlp = spacy.blank("en")
    doc = nlp("Ada met Acme. She joined it. Bob hired Cleo today.")
    doc._.relations = [
        Relation(doc[0:1], doc[2:3], "works_for", evidence=doc[4:8]),
        Relation(doc[8:9], doc[10:11], "hired", evidence=doc[8:]),
    ]

    def quotes(other):
        return [r.evidence.text for r in other._.relations]

    restored = Doc(nlp.vocab).from_bytes(doc.to_bytes())
    for other in (restored, Doc.from_docs([nlp("First this."), doc])):
        assert quotes(other) == ["She joined it.", "Bob hired Cleo today."]
    assert quotes(doc[:4].as_doc(copy_user_data=True)) == []
    assert quotes(doc[8:11].as_doc(copy_user_data=True)) == ["Bob hired Cleo"]


def settings_of(records):
    nlp = spacy.blank("en")
    survey = Survey.of(Gold(record_to_doc(item, nlp)) for item in records)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        survey.report_exceptions(survey.settings())
    return survey.settings(), [str(warning.message) for warning in caught]


@pytest.mark.parametrize(
    ("setting", "odd"),
    [
        ("mutual", record("Ada met Bob.", (0, "met", 1), (1, "met", 0))),
        ("multi_label", record("Ada met Bob.", (0, "met", 1), (0, "knows", 1))),
    ],
)
def test_one_odd_record_changes_no_setting_and_is_named(setting, odd):
    settings, (message,) = settings_of([*toy.corpus(), odd])
    assert not settings[setting] and f"unless {setting} = true" in message
    settings, messages = settings_of([*toy.corpus(), odd, odd])
    assert settings[setting] and not messages


@pytest.mark.parametrize(("gap", "crosses"), [(" ", False), ("\n\n", True)])
def test_a_model_crosses_a_blank_line_only_if_its_data_does(gap, crosses):
    settings, _ = settings_of([record(f"Ada is in.{gap}Acme hired her.", (0, "works_for", 1))])
    assert (settings["max_sentence_gap"], settings["cross_paragraphs"]) == (1, crosses)
    doc = spacy.blank("en")("Ada is in.\n\nAcme hired her.")
    mentions = Mentions(doc, [Span(doc, 0, 1, "PER"), Span(doc, 5, 6, "ORG")])
    assert len(nearby_pairs(mentions, Reach(1, 64, cross_paragraphs=crosses))) == 2 * crosses


def test_data_that_crosses_sentences_gets_unrelated_neighbours(tmp_path):
    pairs = list(zip(toy.NAMES[:3], toy.NAMES[3:6])) * 20
    for name, stop in (("across", ". And"), ("within", " and")):
        texts = (f"{person} came{stop} {firm} hired her." for person, firm in pairs)
        write([record(text, (0, "works_for", 1)) for text in texts], tmp_path / f"{name}.jsonl")
    files = ((tmp_path / f"{name}.jsonl",) * 2 for name in ("across", "within"))
    across, within = (
        [
            r
            for r in read_datasets(*paths, spacy.blank("en"), negatives=True)[0]
            if "her. " in r.text
        ]
        for paths in files
    )
    assert across and not within
    for item in across:
        assert [(link.head, link.tail) for link in item.relations] == [(0, 1), (2, 3)]
        assert item.judged is None and len(item.entities) == 4
