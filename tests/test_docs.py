"""The manual's Python examples run, and its links lead somewhere."""

import re
import shutil
from pathlib import Path

import pytest
import spacy

import spacy_reegat
from spacy_reegat.layers.encoder import build_encoder
from spacy_reegat.pipeline import labels

ROOT = Path(__file__).parents[1]
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if blocks(p, "python") and p.stem != "questions"],
    ids=lambda p: p.name,
)
def test_examples_run(page, trained_dir, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    # The pretrained encoder that reads new labels is on the hub, so the trained one stands in.
    monkeypatch.setattr(labels, "build_encoder", lambda *_, **__: build_encoder("ready-made"))
    shutil.copytree(trained_dir, "model/model-best")
    Path("labels.csv").write_text("".join(blocks(page, "csv")))
    nlp, text = spacy.load(trained_dir), "Ada joined Acme."
    names = {"spacy_reegat": spacy_reegat, "nlp": nlp, "text": text, "texts": [text]}
    names["docs"] = [nlp(text)]
    capsys.readouterr()
    for code in blocks(page, "python"):
        if "import ray" not in code:  # tests/output runs that one on a local Ray
            exec(code, names)
    printed = capsys.readouterr().out
    assert printed or not any("print(" in code for code in blocks(page, "python"))
    for shown in blocks(page, "text"):
        assert re.sub(r"\d\.\d\d", "", shown) in re.sub(r"\d\.\d\d", "", printed)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in LINK.findall(page.read_text("utf-8")):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]
