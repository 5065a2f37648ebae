"""The commands of docs/own-relations.md, on a tiny stand-in for the ready-made pipeline."""

import csv
import shlex
import shutil
from pathlib import Path

import spacy
import toy
from test_docs import ROOT, blocks

from spacy_reegat.data import read_records

PAGE = ROOT / "docs/own-relations.md"


def correct(path):
    """Say that each suit's first two entities are related."""
    with open(path, encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        if row["text"].startswith(f"{row['head']} sued {row['tail']}"):
            row["label"] = "sued"
    with open(path, "w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(rows)


def test_the_whole_loop_runs(reegat, complete_dir, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cfg = shutil.copytree(complete_dir, tmp_path / "stand-in") / "reegat_rel/cfg"
    names = cfg.read_text().replace("works_for", "employer")
    cfg.write_text(names.replace("based_in", "headquarters_location"))
    monkeypatch.setattr("spacy_reegat.pipeline.ready_made.PATH", cfg.parents[1])
    for folder, records in (("articles", toy.corpus()[:12]), ("held-out", toy.corpus()[12:16])):
        Path(folder).mkdir()
        Path(folder, "a.txt").write_text(" ".join(record.text for record in records))
    Path("schema.yml").write_text(blocks(PAGE, "yaml")[0])
    for line in "".join(blocks(PAGE, "sh")).splitlines():
        _, *words = shlex.split(line)
        printed = reegat(*words, *["--training.max_steps", "1"] * (words[0] == "train"))
        if words[-1].endswith(".csv") and words[0] == "extract":
            correct(words[-1])
    assert "sued" in printed
    assert len(list(read_records("correct-me.csv"))) == len(list(read_records("tasks.json"))) == 4
    (better,) = read_records("better-facts.jsonl")
    assert {link.label for link in better.relations} >= {"employer", "based_in"}
    wider = spacy.load("wider-model/model-best").get_pipe("reegat_rel")
    assert wider.labels == ("employer", "headquarters_location", "based_in", "sued")
