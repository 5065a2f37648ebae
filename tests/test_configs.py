"""The shipped configs, and spaCy's own commands on them."""

import json
from importlib.metadata import distribution
from importlib.resources import files

import pytest
import spacy
import toy
from spacy.cli._util import app
from spacy.training.initialize import init_nlp
from spacy.training.loop import train
from typer.testing import CliRunner

from spacy_reegat.training.config import Options, apply_overrides, make_config, shipped_config

CONFIGS = sorted(p.stem for p in files("spacy_reegat.configs").glob("*.cfg"))


def tiny(name, encoder, data):
    path = files("spacy_reegat.configs") / f"{name}.cfg"
    options = Options(config=path, encoder=None if name == "cnn" else str(encoder))
    config = make_config(options, nested=False)
    steps = {"training.max_steps": 10, "training.eval_frequency": 10}
    return apply_overrides(config, {"paths.train": str(data), "paths.dev": str(data), **steps})


def spacy_command(*arguments):
    result = CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


def test_entry_points_resolve():
    for entry in distribution("spacy-reegat").entry_points:
        assert callable(entry.load())
        if entry.name.startswith("spacy-reegat."):
            assert (
                spacy.registry.get(entry.group.removeprefix("spacy_"), entry.name) is entry.load()
            )


@pytest.mark.parametrize("name", CONFIGS)
def test_each_config_trains_saves_and_loads(name, encoder, toy_file, tmp_path):
    nlp = init_nlp(tiny(name, encoder, toy_file))
    batch = toy.examples(nlp, toy.corpus())
    before = nlp.update(batch, sgd=False)["reegat_rel"]
    train(nlp, tmp_path)
    assert nlp.update(batch, sgd=False)["reegat_rel"] < before
    loaded = spacy.load(tmp_path / "model-last")
    assert loaded.get_pipe("reegat_rel").labels == ("based_in", "works_for")
    found = []
    for pipeline in (nlp, loaded):
        pipeline.get_pipe("reegat_rel").threshold = 0.0
        example = toy.examples(pipeline, [toy.record("Ada joined Acme.")])[0]
        doc = pipeline(example.predicted, disable=["ner", "spancat"])
        found.append([r.score for r in doc._.relations])
    assert len(found[0]) == 1
    assert found[0] == pytest.approx(found[1])


@pytest.mark.filterwarnings("ignore::ResourceWarning")  # spacy package leaves files open
def test_init_labels_and_package(encoder, toy_file, trained_dir, tmp_path):
    tiny("minilm", encoder, toy_file).to_disk(tmp_path / "config.cfg", interpolate=False)
    spacy_command("init", "labels", tmp_path / "config.cfg", tmp_path / "labels")
    labels = tmp_path / "labels" / "reegat_rel.json"
    assert json.loads(labels.read_text()) == ["based_in", "works_for"]

    labels.write_text('["works_for", "extra", "based_in"]')
    config = tiny("minilm", encoder, toy_file)
    reader = {"@readers": "spacy.read_labels.v1", "path": str(labels)}
    config["initialize"] = {"components": {"reegat_rel": {"labels": reader}}}
    assert init_nlp(config).get_pipe("reegat_rel").labels == ("works_for", "extra", "based_in")

    spacy_command("package", trained_dir, tmp_path, "--name", "toy", "--build", "none")
    meta = json.loads(next(tmp_path.glob("en_toy-*/meta.json")).read_text())
    assert any(name.replace("_", "-").startswith("spacy-reegat") for name in meta["requirements"])


def test_a_sourced_and_frozen_pipeline_stays_as_it_is(trained_dir, toy_file):
    config = shipped_config("shared")
    config["components"] = {name: {"source": str(trained_dir)} for name in config["components"]}
    frozen = {"training.frozen_components": ["tok2vec", "ner"]}
    frozen["training.annotating_components"] = ["tok2vec"]
    steps = {"training.max_steps": 3, "paths.train": str(toy_file), "paths.dev": str(toy_file)}
    nlp, source = init_nlp(apply_overrides(config, frozen | steps)), spacy.load(trained_dir)
    train(nlp)
    changed = [
        n for n, p in nlp.pipeline if p.model.to_bytes() != source.get_pipe(n).model.to_bytes()
    ]
    assert changed == ["reegat_rel"]
