import errno
import json
import os
import subprocess
import sys
import time
from importlib.util import find_spec
from itertools import product

import networkx
import pytest
import spacy
import toy
import typer
from output_samples import record
from spacy.training import Example
from thinc.api import fix_random_seed
from typer.testing import CliRunner

from spacy_reegat.cli.extract import extract
from spacy_reegat.data import Record, record_to_doc, record_to_json
from spacy_reegat.data.task import Task
from spacy_reegat.extraction import journal
from spacy_reegat.extraction.extractor import Extractor
from spacy_reegat.extraction.settings import Settings

PEOPLE, FIRMS = ["Ada", "Bob", "Cy"], ["Acme", "Globex"]
VERBS = {"joined": "employer", "founded": "founder"}
FACTS = list(product(PEOPLE, VERBS, FIRMS))
CNN = {"@architectures": "spacy.HashEmbedCNN.v2", "width": 32, "depth": 1, "embed_size": 200}
CNN |= {"window_size": 1, "maxout_pieces": 2, "subword_features": False, "pretrained_vectors": None}

APP = typer.Typer()
APP.command()(extract)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Entities by rule, so that each test knows its relations."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("reegat_rel", config={"model": {"tok2vec": CNN}})
    gold = [
        record(f"{who} {verb} {firm}.", [(who, "PER"), (firm, "ORG")], [(0, 1, VERBS[verb])])
        for who, verb, firm in FACTS
    ]
    examples = [Example(nlp.make_doc(item.text), record_to_doc(item, nlp)) for item in gold]
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.001
    for _ in range(12):
        nlp.update(examples, sgd=optimizer)
    patterns = [{"label": "PER", "pattern": name} for name in PEOPLE]
    patterns += [{"label": "ORG", "pattern": name} for name in FIRMS]
    nlp.add_pipe("entity_ruler", first=True).add_patterns(patterns)
    nlp.to_disk(path := tmp_path_factory.mktemp("model"))
    return str(path)


@pytest.fixture
def run(model, tmp_path, monkeypatch):
    """Runs the command in this process, in a scratch folder, with batches of five."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("spacy_reegat.extraction.batches.BATCH_RECORDS", 5)
    return lambda *words: CliRunner().invoke(APP, [*words, "-m", model], catch_exceptions=False)


def corpus(count):
    return [{"id": i, "text": " ".join(FACTS[i % len(FACTS)]) + ".", "n": i} for i in range(count)]


def save(path, items):
    path.write_text("".join(json.dumps(item) + "\n" for item in items))


def parse(text):
    return [json.loads(line) for line in text.splitlines()]


def triples(item):
    names = [item["text"][entity["start"] : entity["end"]] for entity in item["entities"]]
    return [(names[r["head"]], r["label"], names[r["tail"]]) for r in item["relations"]]


def assert_complete(items, count):
    assert [(item["id"], item["meta"]) for item in items] == [(i, {"n": i}) for i in range(count)]
    for item in items:
        who, verb, firm = item["text"][:-1].split()
        assert triples(item) == [(who, VERBS[verb], firm)]


def fill_disk_after(monkeypatch, batches):
    calls, json_lines = iter(range(batches)), journal.json_lines

    def failing(records):
        if next(calls, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")
        return json_lines(records)

    monkeypatch.setattr(journal, "json_lines", failing)


def test_a_bad_record_is_reported_and_the_rest_keep_their_order(run, tmp_path):
    items = corpus(12)
    save(tmp_path / "in.jsonl", [*items[:3], {"txt": "x"}, *items[3:]])
    result = run("in.jsonl")
    assert result.exit_code == 1
    assert_complete(parse(result.stdout), 12)
    assert "in.jsonl, line 4: there is no field 'text'" in result.stderr
    assert "12 relations in 12 documents; 1 error" in result.stderr


def test_the_ready_made_pipeline_is_the_default(model, monkeypatch):
    monkeypatch.setattr("spacy_reegat.pipeline.ready_made.PATH", model)
    result = CliRunner().invoke(APP, ["Ada joined Acme.", "--text", ""])
    assert list(map(triples, parse(result.stdout))) == [[("Ada", "employer", "Acme")], []]


def test_threshold_and_labels(run, trained_dir):
    text = "Ada joined Acme. Bob founded Globex."
    assert triples(*parse(run(text, "--labels", "founder,").stdout)) == [
        ("Bob", "founder", "Globex")
    ]
    unrelated = ["Ada sued Acme in Oslo.", "-m", str(trained_dir)]
    for options, count in (([], 0), (["--threshold", "0"], 3)):
        assert len(triples(*parse(CliRunner().invoke(APP, unrelated + options).stdout))) == count
    with pytest.raises(ValueError, match="no label 'boss'. Its labels are: employer, founder"):
        run(text, "--labels", "boss")
    with pytest.raises(ValueError, match="from 0 to 1"):
        run(text, "--threshold", "50")


def test_own_entities_are_used_as_given(run, tmp_path):
    spans = [(11, 15, "ORG"), (0, 3, "PER"), (11, 20, "ORG")]
    own = [{"start": a, "end": b, "label": label, "kb_id": f"Q{b}"} for a, b, label in spans]
    text = "Ada joined Acme Labs."
    save(
        tmp_path / "in.jsonl",
        [{"text": text, **more} for more in ({"entities": own}, {}, {"entities": []})],
    )
    given, found, none = parse(run("in.jsonl", "--threshold", "0").stdout)
    assert [(e["start"], e["end"], e["label"]) for e in given["entities"]] == spans
    assert given["entities"][0]["kb_id"] == "Q15"
    assert {tail for head, _, tail in triples(given) if head == "Ada"} == {"Acme", "Acme Labs"}
    assert [entity["text"] for entity in found["entities"]] == ["Ada", "Acme"]
    assert none["entities"] == []


def test_a_text_past_the_length_limit_is_cut_between_sentences(model):
    extractor = Extractor(Settings(model))
    task = Task(Record("Ada joined Acme. Bob founded Globex.\n\n" * 20))
    [whole] = extractor([task])
    extractor.nlp.max_length = 90
    [cut] = extractor([task])
    assert (cut.text, cut.entities, cut.sentences) == (whole.text, whole.entities, whole.sentences)
    assert [(r.head, r.tail) for r in cut.relations] == [(i, i + 1) for i in range(0, 80, 2)]


def test_a_record_that_breaks_the_pipeline_fails_alone(model):
    extractor = Extractor(Settings(model))
    make_doc = extractor.nlp.make_doc
    extractor.nlp.make_doc = lambda text: make_doc(text.strip())
    texts = ["Ada joined Acme.", " Cy", "Bob founded Acme."]
    first, error, last = extractor([Task(Record(text, place="here")) for text in texts])
    assert (first.relations[0].label, last.relations[0].label) == ("employer", "founder")
    assert str(error).startswith("here: the pipeline failed: its tokenizer changes the text")


def test_a_shared_encoder_gives_what_nlp_pipe_gives(trained_dir):
    gold = toy.corpus()
    docs = spacy.load(trained_dir).pipe(item.text for item in gold)
    expected = [[(r.head.text, r.label, r.tail.text) for r in doc._.relations] for doc in docs]
    assert any(expected)
    extractor = Extractor(Settings(str(trained_dir)))
    mixed = [
        Task(Record(item.text, item.entities), True) if i % 3 else Task(Record(item.text))
        for i, item in enumerate(gold)
    ]
    results = extractor(mixed[:20]) + extractor(mixed[20:])
    assert [triples(record_to_json(result)) for result in results] == expected


def test_new_words_are_not_kept(model):
    extractor = Extractor(Settings(model))
    before = len(extractor.nlp.vocab.strings)
    extractor([Task(Record(f"Ada joined Acme word{i}.")) for i in range(300)])
    assert len(extractor.nlp.vocab.strings) < before + 50


@pytest.mark.parametrize("name", ["out.jsonl", "out.graphml"])
def test_a_full_disk_is_explained_and_the_run_resumes(run, tmp_path, monkeypatch, name):
    save(tmp_path / "in.jsonl", [{}, *corpus(24)])
    (output := tmp_path / name).write_text("earlier")
    with pytest.raises(FileExistsError, match="already exists"):
        run("in.jsonl", "-o", name)
    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space.*--resume"):
        fill_disk_after(patch, 2)
        run("in.jsonl", "-o", name, "--overwrite")
    assert output.read_text() == "earlier"
    with (tmp_path / f"{name}.partial").open("a") as file:
        file.write('{"id": 9, "te')
    with pytest.raises(FileExistsError, match="unfinished run"):
        run("in.jsonl", "-o", name)
    with pytest.raises(ValueError, match="other settings"):
        run("in.jsonl", "-o", name, "--resume", "--threshold", "0.1")
    with pytest.raises(ValueError, match="line 1 does not match text 1"):
        run("Another text.", "-o", name, "--resume")
    result = run("in.jsonl", "-o", name, "--resume")
    assert result.exit_code == 1 and "24 documents; 1 error" in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.jsonl", name]
    if name == "out.jsonl":
        assert_complete(parse(output.read_text()), 24)
    else:
        assert [count for *_, count in networkx.read_graphml(output).edges(data="count")] == [
            1
        ] * 24
    assert "nothing to resume" in run("in.jsonl", "-o", name, "--resume").stderr


def command(model, *words):
    return [sys.executable, "-m", "spacy_reegat", "extract", "-m", model, *words]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_killed_run_resumes_and_leaves_no_workers(run, model, tmp_path, monkeypatch):
    save(tmp_path / "in.jsonl", corpus(4000))
    output = tmp_path / "out.jsonl"
    words = command(model, "in.jsonl", "-o", "out.jsonl", "--n-process", "2")
    with subprocess.Popen(words, stderr=subprocess.PIPE) as process:
        while process.poll() is None and not (output.exists() and output.stat().st_size):
            time.sleep(0.005)
        process.kill()
        _, errors = process.communicate(timeout=60)  # returns once the workers let go of the pipe
    assert process.returncode < 0, errors.decode()
    assert 0 < output.read_bytes().count(b"\n") < 4000
    monkeypatch.setattr("spacy_reegat.extraction.batches.BATCH_RECORDS", 500)
    assert run("in.jsonl", "-o", "out.jsonl", "--resume").exit_code == 0
    assert_complete(parse(output.read_text()), 4000)


def test_a_terminal_gets_a_table_of_inert_text(model, tmp_path, monkeypatch, capsys):
    save(tmp_path / "in.jsonl", [{"id": "[red]\x1b[2J", "text": "Ada joined Acme."}])
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    extract([str(tmp_path / "in.jsonl")], model=model)
    header, row = map(str.split, capsys.readouterr().out.splitlines())
    assert header == ["Document", "Head", "Relation", "Tail", "Score"]
    assert row[:-1] == ["[red]\ufffd[2J", "Ada", "PER", "employer", "Acme", "ORG"]


ON_RAY = """
import os, sys, ray
from spacy_reegat.extraction import ExtractBatch, local_ray

with local_ray(num_cpus=3, object_store_memory=10**8):
    assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
    ray.data.read_parquet(os.path.abspath("in.parquet"), override_num_blocks=6).map_batches(
        ExtractBatch,
        fn_constructor_args=[sys.argv[1]],
        batch_size=10,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=2),
    ).write_parquet(os.path.abspath("out"))
"""


def test_two_ray_workers_agree_with_one_process(run, model, tmp_path):
    if not find_spec("ray"):
        pytest.skip("ray is not installed")
    from pyarrow import Table, parquet

    items = corpus(60)
    save(tmp_path / "in.jsonl", items)
    expected = parse(run("in.jsonl").stdout)
    parquet.write_table(Table.from_pylist([*items, {"id": 60}]), tmp_path / "in.parquet")
    subprocess.run([sys.executable, "-c", ON_RAY, model], check=True, timeout=300)
    *rows, bad = parquet.read_table(tmp_path / "out").sort_by("id").to_pylist()
    assert "'text' must be a string" in bad["error"]
    for row, item in zip(rows, expected, strict=True):
        assert (row["n"], row["error"], triples(row)) == (item["id"], None, triples(item))
        assert row["relations"][0].pop("evidence") == item["relations"][0].pop("evidence", None)
        assert row["relations"][0] == pytest.approx(item["relations"][0], abs=1e-3)
