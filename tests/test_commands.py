"""`reegat train` and `reegat evaluate`."""

import json
from dataclasses import replace

import pytest
import spacy
import toy
from hypothesis import given
from hypothesis import strategies as st
from toy import record, triples

from spacy_reegat import Relation, set_relations, write
from spacy_reegat.data import Entity, Link, Record, read_records
from spacy_reegat.evaluation.threshold import pick_threshold
from spacy_reegat.training import negatives, split
from spacy_reegat.training.config import fit_schedule, shipped_config
from spacy_reegat.training.datasets import passages

BLANK = spacy.blank("en")
MODEL = "--components.reegat_rel.model"
QUICK = [
    *("--training.optimizer.learn_rate.initial_rate", "0.01"),
    *(f"{MODEL}.width", "16", f"{MODEL}.head.hidden_width", "16"),
    *(f"{MODEL}.mixed_precision", "false"),
]


@pytest.fixture
def train(reegat, encoder, tmp_path):
    def run(records, *options, steps=4, **settings):
        write(records, tmp_path / "data.jsonl", overwrite=True)
        schedule = ["--training.max_steps", steps, "--training.eval_frequency", steps // 2]
        data = [tmp_path / "data.jsonl", "-o", tmp_path / "model", "--encoder", encoder]
        return reegat("train", *data, *QUICK, *schedule, *options, **settings)

    return run


def test_train_splits_tunes_and_never_overwrites_unasked(train, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_reegat.training.train.pick_threshold", lambda *_: 0.35)
    output = train(toy.corpus(), "--architecture", "hagcn")
    assert "with 4 for dev" in output and "Threshold chosen" in output
    best = spacy.load(tmp_path / "model/model-best")
    assert best.pipe_names == spacy.load(tmp_path / "model/model-last").pipe_names
    assert best.pipe_names == ["sents", "tok2vec", "ner", "reegat_rel"]
    assert "dev data: 0.35" in output and best.get_pipe("reegat_rel").threshold == 0.35
    assert "NodeHead" in best.config.to_str()
    assert "--overwrite" in train(toy.corpus(), fails=True)
    train(toy.corpus(), "--overwrite", "--no-ner")
    assert spacy.load(tmp_path / "model/model-best").pipe_names == ["reegat_rel"]


@pytest.mark.parametrize(("right", "wrong"), [(0.3, 0.1), (0.9, 0.7)])
def test_the_threshold_parts_right_from_wrong(fitted, monkeypatch, right, wrong):
    examples = toy.examples(fitted, [record("Ada joined Acme.", (0, "works_for", 1))] * 50)

    def predict(docs):
        for doc in docs:
            head, tail = doc.ents
            found = [Relation(head, tail, "works_for", right), Relation(tail, head, "sued", wrong)]
            set_relations(doc, found)
            yield doc

    monkeypatch.setattr(fitted, "pipe", predict)
    assert wrong < pick_threshold(fitted, examples) <= right


def test_train_says_when_the_model_learned_nothing(train):
    assert "found none" in train(toy.corpus(), "--no-ner", "--components.reegat_rel.threshold", 1)
    assert "found none" not in train(toy.corpus(), "--no-ner", "--overwrite", steps=100)


def test_bad_input_is_one_message(train, tmp_path):
    assert "data.jsonl: there are no relations" in train([record("Ada sued Acme.")], fails=True)
    assert "no section 'nothing'" in train(toy.corpus(), "--nothing.here", "1", fails=True)
    assert not (tmp_path / "model").exists()


def test_overlapping_entities_are_found_in_raw_text(train, tmp_path):
    entities = [Entity(0, 12, "ORG"), Entity(8, 12, "LOC"), Entity(19, 22, "PER")]
    train([Record("Acme of Oslo hired Ada", entities, [Link(0, 1, "based_in")])], steps=80)
    doc = spacy.load(tmp_path / "model/model-best")("Acme of Oslo hired Ada")
    assert triples(doc) == [("Acme of Oslo", "based_in", "Oslo")]


def test_a_language_without_spaces(train, byte_encoder, tmp_path):
    entities = [Entity(0, 2, "PER"), Entity(3, 5, "ORG"), Entity(8, 10, "LOC")]
    records = [Record("李明在华为工作，北京很大。", entities, [Link(0, 1, "任职")])]
    train(records, "--lang", "zh", "--encoder", byte_encoder, steps=80)
    doc = spacy.load(tmp_path / "model/model-best")(records[0].text)
    assert triples(doc) == [("李明", "任职", "华为")]


@pytest.mark.parametrize(
    ("option", "relates_strangers"), [("--negatives", 0), ("--no-negatives", 1)]
)
def test_a_model_of_only_related_pairs_learns_to_say_no(train, tmp_path, option, relates_strangers):
    verbs = ["joined", "is in", "is based in", "of"]
    records = [
        record(f"{person} {verb} {firm}.", (0, "works_for", 1))
        for person in toy.NAMES[:3]
        for firm in toy.NAMES[3:6]
        for verb in verbs
    ]
    train(records, "--no-ner", option, f"{MODEL}.tok2vec.mixed_precision", "false", steps=80)
    nlp = spacy.load(tmp_path / "model/model-best")
    found = triples(nlp(toy.doc(nlp, "Ada joined Acme and Bob joined Globex.")))
    assert ("Ada", "works_for", "Acme") in found
    assert (("Ada", "works_for", "Globex") in found) == relates_strangers


def test_evaluate_scores_and_diagnoses(reegat, trained_dir, tmp_path):
    unknown = Record("Ada joined Acme.", [Entity(0, 3, "PER"), Entity(4, 10, "ORG")])
    records = [
        record("Ada joined Acme.", (0, "works_for", 1)),
        record("Ada joined Acme.", (0, "based_in", 1)),
        record("Ada sued Acme in Oslo. Bob sued Globex in Lima.", (0, "works_for", 4)),
        record("Ada sued Acme in Oslo.", (0, "sued", 1)),
        replace(unknown, relations=[Link(0, 1, "sued")]),
    ]
    write(records, tmp_path / "test.jsonl")
    files = [trained_dir, tmp_path / "test.jsonl", "-o", tmp_path / "scores.json"]
    output = reegat("evaluate", *files, "--errors", tmp_path / "wrong.jsonl")
    assert "unknown to the model, counted as misses: sued" in output
    assert "With gold entities" in output and "End to end" in output
    scores = json.loads((tmp_path / "scores.json").read_text())
    assert scores["gold_entities"]["rel_micro_r"] == pytest.approx(1 / 5)
    assert scores["gold_entities"]["misses"]["entity not found"] == 0
    assert set(scores["end_to_end"]["misses"].values()) == {1}
    confusion = {"gold": "based_in", "predicted": "works_for", "count": 1}
    assert confusion in scores["end_to_end"]["confusions"]
    wrong = [json.loads(line) for line in (tmp_path / "wrong.jsonl").read_text().splitlines()]
    assert [case["cause"] for case in wrong][:2] == ["wrong label", "pair out of reach"]
    assert "--overwrite" in reegat("evaluate", *files, fails=True)
    reegat("evaluate", *files[:2], "--errors", tmp_path / "wrong.html")
    assert "invented" in (tmp_path / "wrong.html").read_text()


def test_the_dev_split_is_seeded_and_leaves_no_label_or_text_behind():
    records = [record(f"Ada of Acme {i // 2}", (0, f"label{i % 60}", 1)) for i in range(100)]
    train, dev = split.split_dev(records)
    assert (train, dev) == split.split_dev(records)
    assert dev and len(train) + len(dev) == 100
    assert not {r.text for r in train} & {r.text for r in dev}
    assert split.labels_of(train) == split.labels_of(records)


@given(st.sets(st.tuples(st.integers(0, 395), st.integers(1, 4)), max_size=30))
def test_cutting_a_long_doc_loses_nothing(links):
    text = " ".join(f"Ada joined Acme {i}." for i in range(200))
    whole = record(text, *((head, "r", head + step) for head, step in links))

    def described(item):
        return sorted(
            item.text[item.entities[r.head].start : item.entities[r.tail].end + 4]
            for r in item.relations
        )

    parts = passages(whole, BLANK)
    assert len(parts) > 3 and "".join(part.text for part in parts) == text
    assert sum(len(part.entities) for part in parts) == 400
    assert sum(len(part.relations) for part in parts) == len(links)
    assert sorted(d[:9] for part in parts for d in described(part)) == [
        d[:9] for d in described(whole)
    ]


def test_spliced_records_are_sound(tmp_path):
    records = [replace(r, judged=[(0, 1)]) for r in toy.corpus()[::4] + toy.corpus()[1::4]]
    assert negatives.lacks_unrelated_pairs(records) and not negatives.lacks_unrelated_pairs(
        toy.corpus()
    )
    write(negatives.splice(records, "en"), tmp_path / "spliced.jsonl")
    spliced = list(read_records(tmp_path / "spliced.jsonl"))
    assert spliced and not negatives.lacks_unrelated_pairs(spliced)
    assert all(r.text[e.start : e.end] in toy.TYPES for r in spliced for e in r.entities)


def test_the_schedule_follows_the_amount_of_data():
    def steps(words):
        config = shipped_config("shared")
        fit_schedule(config, words=words, epochs=None)
        assert config["training"]["max_steps"] % config["training"]["eval_frequency"] == 0
        return config["training"]["max_steps"]

    assert steps(2_000) < steps(20_000) < steps(200_000) < 10 * steps(20_000)
