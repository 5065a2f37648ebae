"""A stopped training run goes on as if nothing had happened, and harms no finished model."""

import os
import random
import signal
import subprocess
import sys
from dataclasses import replace

import pytest
import spacy
import toy
from spacy import registry

from spacy_reegat import write
from spacy_reegat.data import Entity, Link, Record, read_records
from spacy_reegat.pipeline.corpus import make_example
from spacy_reegat.training import loop
from spacy_reegat.training.config import Options, shipped_config
from spacy_reegat.training.train import train

SMALL = {
    "training.max_steps": 14,
    "training.eval_frequency": 4,
    "training.batcher.words": 60,
    "components.reegat_rel.model.width": 16,
    "components.reegat_rel.model.head.hidden_width": 16,
}
EPOCHS = []


@registry.readers("test.Varied.v1")
def varied(path: str):
    """Another half of the data for each epoch."""

    def read(nlp):
        EPOCHS.append(path)
        for record in read_records(path):
            if random.random() < 0.5:
                yield make_example(nlp, record, entities=False, raw_text=False)

    return read


@pytest.fixture(scope="module")
def options(encoder, tmp_path_factory):
    config = shipped_config("shared")
    config["corpora"]["train"] = {"@readers": "test.Varied.v1", "path": "${paths.train}"}
    config.to_disk(path := tmp_path_factory.mktemp("config") / "own.cfg", interpolate=False)
    return Options(encoder=str(encoder), config=path, overrides=SMALL)


@pytest.fixture(scope="module")
def whole(toy_file, options, tmp_path_factory):
    return train(toy_file, tmp_path_factory.mktemp("whole"), options=options, resume=True).parent


def models(folder):
    files = [*folder.glob("model-*/*/model"), folder / "model-best/meta.json"]
    return {str(file.relative_to(folder)): file.read_bytes() for file in files}


def stop_after(monkeypatch, steps):
    save = loop.save_checkpoint

    def save_and_stop(path, progress, *more):
        if progress.steps == steps:
            save(path, progress, *more)
            raise KeyboardInterrupt

    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", (0, 0))
    monkeypatch.setattr(loop, "save_checkpoint", save_and_stop)


def stopped(steps, *arguments, **settings):
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, steps)
        train(*arguments, **settings)


def test_a_run_that_stops_often_ends_with_the_same_weights(toy_file, options, whole, tmp_path):
    for steps in (2, 9, 15):
        stopped(steps, toy_file, tmp_path, options=options, resume=True)
        assert (tmp_path / "model-best").exists() == (steps > 4)
    assert spacy.load(tmp_path / "model-best").get_pipe("reegat_rel").labels
    with pytest.raises(FileExistsError, match="unfinished run"):
        train(toy_file, tmp_path, options=options)
    with pytest.raises(ValueError, match="had other settings"):
        train(toy_file, tmp_path, options=replace(options, tune_threshold=False), resume=True)
    write(toy.corpus()[::-1], other := tmp_path / ".other.jsonl")
    with pytest.raises(ValueError, match="had other data"):
        train(other, tmp_path, options=options, resume=True)
    other.unlink()
    train(toy_file, tmp_path, options=options, resume=True)
    assert len(models(whole)) > 4 and models(tmp_path) == models(whole)
    assert sorted(os.listdir(tmp_path)) == ["model-best", "model-last", "prepared-data"]
    config = spacy.load(tmp_path / "model-best").config
    assert config["corpora"]["train"]["@readers"] == "test.Varied.v1"


def test_a_finished_run_is_left_as_it_is(toy_file, options, whole):
    EPOCHS.clear()
    assert train(toy_file, whole, options=options, resume=True) == whole / "model-best"
    assert not EPOCHS
    with pytest.raises(ValueError, match="had other settings"):
        train(toy_file, whole, options=replace(options, architecture="hagcn"), resume=True)


def test_an_earlier_model_stays_until_the_new_one_is_finished(toy_file, options, tmp_path):
    train(toy_file, tmp_path, options=options)
    (tmp_path / "model-best/README.md").write_text("mine")
    before = models(tmp_path)
    short = Options(options.encoder, ner=False, overrides=SMALL | {"training.max_steps": 7})
    stopped(6, toy_file, tmp_path, options=short, overwrite=True)
    assert models(tmp_path) == before
    best = spacy.load(train(toy_file, tmp_path, options=short, resume=True))
    assert best.pipe_names == ["reegat_rel"] and len(models(tmp_path)) == 3
    assert best.config["paths"]["dev"] == str(tmp_path / "prepared-data/dev.jsonl")
    assert (tmp_path / "model-best/README.md").read_text() == "mine"
    with pytest.raises(ValueError, match="is inside the output"):
        train(tmp_path / "prepared-data/train.jsonl", tmp_path, overwrite=True)


KILLED = """
import os, signal, sys, torch
torch.set_num_threads(1)  # as in the run that it is compared with
from pathlib import Path
import test_resume as t

def save_and_die(path, progress, *more, save=t.loop.save_checkpoint):
    if progress.steps > 5:
        os.fsync = lambda _: os.kill(os.getpid(), signal.SIGKILL)
    save(path, progress, *more)

t.loop.save_checkpoint = save_and_die
data, output, encoder, config = map(Path, sys.argv[1:])
t.train(data, output, options=t.Options(str(encoder), config=config, overrides=t.SMALL))
"""


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_run_that_is_killed_while_it_saves_goes_on(toy_file, options, whole, tmp_path):
    words = [sys.executable, "-c", KILLED, toy_file, tmp_path, options.encoder, options.config]
    paths = os.pathsep.join(sys.path)
    assert (
        subprocess.run(words, env=os.environ | {"PYTHONPATH": paths}).returncode == -signal.SIGKILL
    )
    train(toy_file, tmp_path, options=options, resume=True)
    assert models(tmp_path) == models(whole)
    assert sorted(os.listdir(tmp_path)) == ["model-best", "model-last", "prepared-data"]


def test_a_config_keeps_the_language_and_a_tokenizer_that_cannot_fit_is_named(tmp_path):
    entities = [Entity(0, 2, "PER"), Entity(3, 5, "ORG")]
    write(
        [Record("李明在华为工作。", entities, [Link(0, 1, "任职")])], data := tmp_path / "zh.jsonl"
    )
    shipped_config("cnn").to_disk(config := tmp_path / "cnn.cfg", interpolate=False)
    options = Options(config=config, overrides={"training.max_steps": 1})
    with pytest.warns(
        UserWarning, match="'en' cannot express 100% of the entities, such as '李明'"
    ):
        train(data, tmp_path / "en", options=options)
    assert (
        spacy.load(train(data, tmp_path / "zh", options=replace(options, lang="zh"))).lang == "zh"
    )


@pytest.mark.parametrize("damage", ["cut", "changed"])
def test_a_damaged_checkpoint_is_refused(damage, toy_file, options, tmp_path):
    stopped(2, toy_file, tmp_path, options=options, resume=True)
    file = tmp_path / "unfinished-training/checkpoint"
    data = file.read_bytes()
    half = len(data) // 2
    file.write_bytes(data[:half] if damage == "cut" else data[:half] + b"12345" + data[half + 5 :])
    with pytest.raises(ValueError, match="checkpoint is damaged"):
        train(toy_file, tmp_path, options=options, resume=True)
