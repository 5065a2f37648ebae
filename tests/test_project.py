import hashlib
import shlex
from pathlib import Path

import pytest
import srsly
from weasel.util import load_project_config

from scripts.corpora import fetch, prepare_corpus
from spacy_reegat.data import read_records
from spacy_reegat.training.config import Options, apply_overrides, make_config

ROOT = Path(__file__).parents[1]


def test_a_download_is_kept_only_with_the_right_checksum(tmp_path):
    (tmp_path / "remote.txt").write_text("data")
    entry = {"path": "a/b.txt", "url": (tmp_path / "remote.txt").as_uri(), "sha256": "0" * 64}
    with pytest.raises(ValueError, match="checksum"):
        fetch(entry, folder=tmp_path / "downloads")
    assert not list((tmp_path / "downloads/a").iterdir())
    entry["sha256"] = hashlib.sha256(b"data").hexdigest()
    assert fetch(entry, folder=tmp_path / "downloads").read_text() == "data"

    entry["url"] += ".gone"
    with pytest.raises(OSError, match="Could not download"):
        fetch(entry, folder=tmp_path / "other")
    assert fetch(entry, folder=tmp_path / "other", source=str(tmp_path / "downloads")).exists()


def test_the_sample_corpus_splits_in_three(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    folder = prepare_corpus("sample", folder=tmp_path)
    splits = [
        {r.text for r in read_records(folder / f"{s}.jsonl")} for s in ("train", "dev", "test")
    ]
    assert len(splits[0]) >= 400 and len(set.union(*splits)) == sum(map(len, splits))
    with pytest.raises(ValueError, match="Choose from: sample, semeval"):
        prepare_corpus("semevl")


@pytest.mark.parametrize("posix", [True, False], ids=["posix", "windows"])
@pytest.mark.parametrize("source", ["", "Ada's data"])
def test_the_source_folder_survives_the_shell_splitting(tmp_path, monkeypatch, source, posix):
    project = load_project_config(ROOT, overrides={"vars.source": source})
    assert project["workflows"]["train"] == ["corpus", "fit"]
    *_, option, value = shlex.split(project["commands"][0]["script"][0], posix=posix)
    monkeypatch.chdir(tmp_path)
    (path := Path(source or "downloads", "a.txt")).parent.mkdir()
    path.write_text("data")
    entry = {"path": "a.txt", "sha256": hashlib.sha256(b"data").hexdigest()}
    assert option == "--source" and fetch(entry, folder=Path("downloads"), source=value) == path


TABLES = srsly.read_yaml(ROOT / "benchmarks/tables.yml")


@pytest.mark.parametrize("row", TABLES["ablation"]["rows"])
def test_each_row_of_the_papers_ablations_trains(row, encoder, toy_file):
    import toy
    from spacy.cli._util import parse_config_overrides
    from spacy.training.initialize import init_nlp

    table = TABLES["ablation"]
    text = f"{table['options']} {table['rows'][row].get('options', '')}"
    words = text.replace("MODEL", "--components.reegat_rel.model").split()
    overrides = parse_config_overrides(
        [word for i, w in enumerate(words) if w.startswith("--comp") for word in words[i : i + 2]]
    )
    architecture = "hagcn" if "hagcn" in words else "reegat"
    options = Options(encoder=str(encoder), ner=False, architecture=architecture)
    config = make_config(options, nested=False)
    config["paths"].update(train=str(toy_file), dev=str(toy_file))
    nlp = init_nlp(apply_overrides(config, overrides))
    batch, optimizer = toy.examples(nlp, toy.corpus()), toy.Adam(0.0005, use_averages=False)
    before = nlp.update(batch, sgd=False)["reegat_rel"]
    graph = nlp.get_pipe("reegat_rel").shim.module.graph
    is_connected = any(p.grad is not None and p.grad.any() for p in graph.parameters())
    assert is_connected == ("graph.layers 0" not in text)
    losses = [nlp.update(batch, sgd=optimizer)["reegat_rel"] for _ in range(5)]
    assert losses[-1] < before
