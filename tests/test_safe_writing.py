"""No command writes over an input, deletes what it did not make, or mixes two runs."""

import io
import json
import os
import sys

import pytest
import spacy
import toy
from filelock import FileLock

from spacy_reegat import write
from spacy_reegat.cli import main
from spacy_reegat.data import Entity, Link, Record, read_records
from spacy_reegat.extraction import journal
from spacy_reegat.extraction.workers import Workers
from spacy_reegat.output.files import staged
from spacy_reegat.pipeline.saving import check_target, save_pipeline
from spacy_reegat.training.datasets import read_datasets

TEXTS = '{"text": "Ada joined Acme."}\n{"text": "Bob joined Globex."}\n'


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "texts.jsonl").write_text(TEXTS)
    write(toy.corpus(), tmp_path / "d/gold.jsonl")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "command",
    [
        "evaluate MODEL d/gold.jsonl --errors d/gold.jsonl",
        "evaluate MODEL d -o d/gold.jsonl",
        "evaluate MODEL d/gold.jsonl -o hard.jsonl",
        "convert d/gold.jsonl -o soft.jsonl",
        "convert d -o d/gold.jsonl",
        "extract -m MODEL texts.jsonl -o texts.jsonl",
        "extract -m MODEL d -o d/gold.jsonl",
        "quantize MODEL -o MODEL",
    ],
)
def test_an_input_is_never_written_over(reegat, trained_dir, tmp_path, command):
    os.link("d/gold.jsonl", "hard.jsonl")
    os.symlink("d/gold.jsonl", "soft.jsonl")
    before = contents(tmp_path)
    words = [trained_dir if word == "MODEL" else word for word in command.split()]
    assert "both an input and the output" in reegat(*words, "--overwrite", fails=True)
    assert contents(tmp_path) == before


def test_saving_a_pipeline_deletes_only_a_pipeline(tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "meta.json").write_text("{}")
    with pytest.raises(FileExistsError, match="not a pipeline"):
        check_target(folder, overwrite=True)
    own = [folder / name for name in (".git/HEAD", "notes.txt", "vocab/notes.txt")]
    for path in own:
        path.parent.mkdir(exist_ok=True)
        path.write_text("mine")
    for lang in ("en", "de"):
        save_pipeline(spacy.blank(lang), folder)
    assert spacy.load(folder).lang == "de"
    assert [path.read_text() for path in own] == ["mine"] * 3


def test_a_file_that_appears_during_the_work_is_kept(tmp_path):
    with pytest.raises(FileExistsError), staged(path := tmp_path / "new", overwrite=False) as draft:
        draft.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs" and not list(tmp_path.glob(".*"))


def test_one_run_writes_at_a_time(reegat, trained_dir):
    with FileLock(".out.jsonl.lock"):
        for words in (["convert", "d"], ["extract", "texts.jsonl", "-m", trained_dir]):
            assert "Another run is writing" in reegat(*words, "-o", "out.jsonl", fails=True)
    os.mkdir("model")
    with FileLock("model/.unfinished-training.lock"):
        assert "Another run is writing model" in reegat("train", "d", "-o", "model", fails=True)
    assert not os.path.exists("out.jsonl")


def test_a_run_that_mostly_fails_leaves_the_output(reegat, trained_dir, tmp_path):
    words = ["extract", "texts.jsonl", "-m", trained_dir, "--overwrite", "-o", "out.jsonl"]
    assert "out.jsonl is not written" in reegat(*words, "--text-field", "body", fails=True)
    assert sorted(os.listdir()) == ["d", "texts.jsonl"]
    (output := tmp_path / "out.jsonl").write_text("earlier")
    assert "2 of 2 records failed" in reegat(*words, "--text-field", "body", fails=True)
    (tmp_path / "texts.jsonl").write_text(TEXTS + "{}\n" * 3)
    assert "other results are in out.jsonl.partial" in reegat(*words, fails=True)
    assert output.read_text() == "earlier"


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_resuming_mixes_nothing(reegat, trained_dir, tmp_path, monkeypatch, name):
    nlp = spacy.load(trained_dir)
    nlp.to_disk("model")
    words = ["extract", "texts.jsonl", "-m", "model", "-o", name]
    with monkeypatch.context() as patch:
        patch.setattr(journal.Journal, "finish", lambda *_: sys.exit("killed"))
        reegat(*words, fails=True)
    (output := tmp_path / name).write_text('{"text": "theirs"}')
    reegat(*words, "--resume", fails=True)
    assert output.read_text() == '{"text": "theirs"}'
    output.unlink()
    weights = (tmp_path / "model/ner/model").read_bytes()
    nlp.get_pipe("ner").shim.module.output.bias.data += 1
    nlp.to_disk("model")
    assert "another model of this name" in reegat(*words, "--resume", fails=True)
    (tmp_path / "model/ner/model").write_bytes(weights)
    reegat(*words, "--resume")
    assert "Globex" in output.read_text("utf-8")


def test_training_reads_neither_its_own_output_nor_the_dev_data(trained_dir, tmp_path):
    os.symlink(trained_dir.parent, "d/model")
    write([toy.record("Bob of Acme.", (0, "works_for", 1))], dev := tmp_path / "d/dev.jsonl")
    sets = read_datasets(tmp_path / "d", dev, spacy.blank("en"), negatives=False)
    assert list(map(len, sets)) == [len(toy.corpus()), 1]


def test_mistakes_get_a_message(reegat, capsys):
    os.symlink("loop.jsonl", "loop.jsonl")
    assert "symbolic links" in reegat("convert", "d", "-o", "loop.jsonl", fails=True)
    assert "no such file" in reegat("convert", "loop.jsonl", "-o", "a.jsonl", fails=True)
    assert "Did you mean --epochs?" in reegat("train", "d", "-o", "m", "--epoch", 3, fails=True)
    assert "no encoding 'x'" in reegat("convert", "d", "-o", "a.csv", "--encoding", "x", fails=True)


def test_a_gpu_is_chosen_before_loading(reegat, monkeypatch):
    def require_gpu(gpu_id):
        raise ValueError(f"No GPU {gpu_id}")

    monkeypatch.setattr("spacy_reegat.pipeline.gpu.require_gpu", require_gpu)
    message = reegat("extract", "texts.jsonl", "-m", "missing", "--gpu-id", 3, fails=True)
    assert "No GPU 3" in message and "CuPy" in message


def test_all_cores_are_those_that_the_process_may_use(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {1, 5, 6}, raising=False)
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    with Workers(None, -1) as workers:
        assert workers.count == 3


def test_labels_reach_any_terminal_as_plain_text(monkeypatch):
    write([toy.record("Ada of Acme.", (0, "\x1b[31mбосс\x1b]0;x\x07\x9b\rz", 1))], "odd.jsonl")
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(shown := io.BytesIO(), "cp1252"))
    monkeypatch.setattr(sys, "argv", ["reegat", "convert", "odd.jsonl", "-o", "out.jsonl"])
    with pytest.raises(SystemExit, match="0"):
        main()
    sys.stdout.flush()
    assert rb"\u0431" in shown.getvalue()
    assert all(line.isprintable() for line in shown.getvalue().decode().split(os.linesep))
    monkeypatch.setattr(sys, "argv", ["reegat", "convert", "\x1b[2J", "-o", "new.jsonl"])
    with pytest.raises(SystemExit, match=r"Error: \ufffd\[2J"):
        main()


def test_what_is_written_is_json_and_may_be_long(tmp_path):
    write(Record("NaN", meta={"n": float("nan"), "m": [float("-inf")]}), "a.jsonl")
    item = json.loads((tmp_path / "a.jsonl").read_text())
    assert (item["text"], item["meta"]) == ("NaN", {"n": None, "m": [None]})
    text = ("a" * 99 + " ") * 10_001 + "Ada Acme"
    entities = [Entity(1_000_100, 1_000_103, "PER"), Entity(1_000_104, 1_000_108, "ORG")]
    write(record := Record(text, entities, [Link(0, 1, "works_for")]), "big.spacy")
    assert list(read_records("big.spacy")) == [record]
