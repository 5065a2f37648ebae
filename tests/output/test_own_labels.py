"""`reegat extract` with a schema, and the choice of sentences to correct."""

import csv
import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest
import toy

from spacy_reegat.data import Link, Record, read_records
from spacy_reegat.extraction import ExtractBatch
from spacy_reegat.extraction.least_sure import LeastSure
from spacy_reegat.extraction.settings import Settings, schema_settings
from spacy_reegat.extraction.workers import Workers
from spacy_reegat.output import write

TEXT = "Ada sued Acme in Oslo. Globex of Lima hired Bob."
SCHEMA = {"staff": {"like": "works_for"}, "sued": "sued"}
YAML = "staff:\n  like: works_for\nsued: sued\n"


@pytest.fixture
def extract(reegat, complete_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *words, **how: reegat("extract", "-m", complete_dir, *words, **how)


def labels(output):
    return [link["label"] for link in json.loads(output.splitlines()[0])["relations"]]


@pytest.mark.parametrize(
    ("name", "text"), [("s.yml", YAML), ("s.JSON", json.dumps(SCHEMA, indent="\t"))]
)
def test_a_schema_file_gives_its_labels_however_it_was_saved(extract, name, text):
    Path(name).write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert labels(extract(TEXT, "--schema", name)) == ["sued", "staff"]
    assert labels(extract(TEXT, "--schema", name, "--labels", "staff")) == ["staff"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a: [b", "Invalid YAML"),
        (b"a: x\na: y", "duplicate key"),
        (b"", "A schema is a list"),
        (b"a: {lik: b}", "Did you mean 'like'"),
        (b"a: {like: b}", "not a trained label"),
        ("a: é".encode("cp1252"), "not UTF-8"),
    ],
)
def test_a_wrong_schema_file_is_named(extract, data, cause):
    Path("s.yml").write_bytes(data)
    message = extract(TEXT, "--schema", "s.yml", fails=True)
    assert message.startswith("Error: s.yml") and cause in message


def test_references_are_an_option(extract, reegat, trained_dir):
    text = "Cleo is in. Globex is in. He joined the firm."
    assert labels(extract(text)) == ["works_for"]
    assert labels(extract(text, "--references", "off")) == []
    message = reegat("extract", text, "-m", trained_dir, "--references", "keep", fails=True)
    assert message.startswith("Error: 'reegat_rel' cannot take references")


def test_resuming_needs_the_same_schema_and_references(extract, monkeypatch):
    Path("s.yml").write_text(YAML)
    command = TEXT, "-o", "out.jsonl", "--resume", "--schema"
    with monkeypatch.context() as patch:
        patch.setattr("spacy_reegat.extraction.journal.Journal.finish", lambda *_: None)
        extract(*command, "s.yml")
    assert "other settings" in extract(*command, "s.yml", "--references", "off", fails=True)
    Path("s.yml").write_text(YAML.replace(": sued", ": took to court"))
    assert "other settings" in extract(*command, "s.yml", fails=True)
    Path("same.json").write_text(json.dumps(SCHEMA))
    assert "2 relations" in extract(*command, "same.json")


def test_new_labels_are_read_once_for_all_workers(complete_dir, tmp_path, monkeypatch):
    (tmp_path / "s.yml").write_text(YAML)
    arguments = ExtractBatch.prepare(model=complete_dir, schema=tmp_path / "s.yml")
    shutil.rmtree(tmp_path)
    workers = Workers(Settings(str(complete_dir), **schema_settings(SCHEMA)), 2)
    with workers, ThreadPoolExecutor(1) as stand_in, monkeypatch.context() as patch:
        patch.setattr(workers, "pool", stand_in)
        workers.describe()
    monkeypatch.setattr("spacy_reegat.pipeline.labels.build_encoder", None)
    assert workers.settings.load().get_pipe("reegat_rel").labels == ("staff", "sued")
    (row,) = ExtractBatch(**arguments)({"text": [TEXT]}).to_pylist()
    assert [link["label"] for link in row["relations"]] == ["sued", "staff"]


def scored(text, label, score):
    record = toy.record(text)
    return replace(record, relations=[Link(0, 1, label, score)], sentences=[(0, len(text))])


def chosen(count, records, **thresholds):
    choice = LeastSure(count, {"a": 0.5, "b": 0.5} | thresholds)
    choice.add(records)
    return choice.sentences()


def test_the_choice_is_doubtful_spread_and_distinct():
    records = [
        scored("Ada founded Acme.", "a", 0.99),
        scored("Ada has now quit Acme after 12 long and happy years there.", "a", 0.51),
        scored("Bob has now quit Globex after 3 long and happy years here.", "a", 0.52),
        scored("Bob visited Acme.", "a", 0.45),
        scored("Cleo phoned Acme.", "a", 0.6),
        scored("Acme is near Oslo.", "b", 0.3),
    ]
    found = chosen(3, records)
    assert [r.text for r in found] == [records[i].text for i in (1, 5, 3)]
    assert [len(r.relations) for r in found] == [1, 0, 0]
    assert chosen(1, records, b=0.3) == [replace(records[5], sentences=None)]


def test_a_long_stream_is_held_in_little_memory():
    rng, choice = random.Random(0), LeastSure(5, {"a": 0.5})
    scores = [rng.random() for _ in range(3000)]
    for score in scores:
        words = " ".join("".join(rng.choices("xyzw", k=6)) for _ in range(4))
        choice.add([scored(f"Ada {words} Acme.", "a", score)])
        assert len(choice.candidates) < 1000
    found = [record.relations[0].score for record in choice.sentences() if record.relations]
    nearest = sorted(scores, key=lambda score: abs(score - 0.5))[:5]
    assert found == [score for score in nearest if score >= 0.5]


def test_least_sure_writes_sentences_with_the_usual_predictions(extract):
    Path("in.jsonl").write_text(json.dumps({"id": "d", "text": f"It is in. {TEXT} Bob is in."}))
    printed = extract("in.jsonl", "--least-sure", "5", "-o", "out.jsonl")
    assert "2 relations in 2 sentences chosen from 1 document" in printed
    found = {r.id: (r.text, len(r.relations)) for r in read_records("out.jsonl")}
    assert found == {"d#10": (TEXT[:22], 0), "d#33": (TEXT[23:], 2)}
    assert "needs an --output" in extract("in.jsonl", "--least-sure", "5", fails=True)


def test_the_table_to_correct_has_every_sentence_and_entity(tmp_path):
    record = toy.record("=Ada joined Acme in Oslo. Nothing here. Bob sued Globex.", (0, "in", 1))
    write([record, Record("Alone.")], tmp_path / "t.csv", to="csv")
    with open(tmp_path / "t.csv", encoding="utf-8-sig") as file:
        rows = [(r["head"], r["label"], r["tail"], r["text"][:5]) for r in csv.DictReader(file)]
    assert rows == [
        ("Ada", "in", "Acme", "'=Ada"),
        ("Acme", "", "Oslo", "'=Ada"),
        ("", "", "", "Nothi"),
        ("Bob", "", "Globex", "Bob s"),
        ("", "", "", "Alone"),
    ]
    first, second = read_records(tmp_path / "t.csv")
    assert (first.entities, first.relations) == (record.entities[:3], record.relations)
    assert len(second.entities) == 2 and not second.relations


def test_a_sheet_quotes_only_the_sentences_that_a_far_fact_needs(tmp_path):
    first, last = "Ada joined Acme.", "She left for Oslo."
    record = toy.record(f"{first} {'It rained all day. ' * 60}Bob slept. {last}")
    size = len(record.text)
    record.relations = [
        Link(0, 1, "works_for", 0.9, (0, len(first))),
        Link(0, 3, "lives_in", 0.8, (size - len(last), size)),
    ]
    write([record], tmp_path / "t.csv", to="csv")
    with open(tmp_path / "t.csv", encoding="utf-8-sig") as file:
        rows = [(r["head"], r["label"], r["tail"], r["text"]) for r in csv.DictReader(file)]
    assert rows == [
        *[("", "", "", "It rained all day.")] * 60,
        ("", "", "", "Bob slept."),
        ("Ada", "works_for", "Acme", f"{first} {last}"),
        ("Ada", "lives_in", "Oslo", f"{first} {last}"),
    ]
