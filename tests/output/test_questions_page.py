"""The page that goes from articles to answers, run on the ready-made pipeline."""

import re
import shlex
from pathlib import Path

import pandas
from test_docs import ROOT, blocks
from typer.testing import CliRunner

from spacy_reegat.cli import app

ARTICLES = {
    "a.html": "<p><b>Ingrid Solheim</b> is the Prime Minister of <b>Norway</b>.",
    "b.md": "[Nordvik Energy](nordvik.md) is a company based in **Bergen**.",
    "c.txt": "Nordvik Energy Inc. bought Pell Mills in 2019.",
}


def test_the_page_answers_its_questions(tmp_path, monkeypatch, capsys):
    def answers():
        names, printed = {}, []
        for code in blocks(page, "python"):
            exec(code, names)
            printed.append(capsys.readouterr().out)
        return printed[1:]

    page = ROOT / "docs/questions.md"
    monkeypatch.chdir(tmp_path)
    Path("articles").mkdir()
    for name, text in ARTICLES.items():
        Path("articles", name).write_text(text)
    for command in re.findall("^reegat (.*)", blocks(page, "sh")[0], re.M):
        assert CliRunner().invoke(app, shlex.split(command), catch_exceptions=False).exit_code == 0
    leads, _, based = answers()
    assert leads.count("Ingrid Solheim leads Norway") == 1
    assert re.search(r"Nordvik Energy Inc\.? is based in Bergen, says articles/b.md", based)
    assert 'id="network"' in Path("graph.html").read_text("utf-8")

    # Not every ready-made model knows this label.
    facts = pandas.read_parquet("facts.parquet")
    facts.assign(label="acquired", head="Halden", tail="Pell").to_parquet("facts.parquet")
    assert answers()[1].startswith("Halden bought Pell: “")
