"""The ready-made recipe from its config to the exported pipeline, on a tiny encoder."""

from contextvars import copy_context
from itertools import islice

import spacy
import srsly
import torch

from scripts.ready_made import mixture, recipe
from scripts.ready_made.labelled import read_stories
from scripts.ready_made.labels import TRAINED
from spacy_reegat.training.loop import EPOCH


def test_the_recipe_trains_and_exports(encoder, tmp_path, monkeypatch):
    stories = list(islice(read_stories(), 2))
    parts = {name: stories if name == "written" else [] for name in mixture._SHARES}
    parts["labelled"] = stories
    small = mixture.Mixture(parts, stories, {**TRAINED, "sued": "the head sued the tail"})
    monkeypatch.setattr(mixture, "_LABELS_PER_DOCUMENT", 1)
    for module in (mixture, recipe):
        monkeypatch.setattr(module, "read_mixture", lambda _: small)
    monkeypatch.setattr(recipe, "read_texts", lambda _: {})
    monkeypatch.setattr(recipe, "read_labelled", lambda _: [])
    monkeypatch.setattr(recipe, "_EVALUATIONS", 1)
    tiny = {"components.tok2vec.model.name": str(encoder), "components.tok2vec.model.width": 32}
    monkeypatch.setattr(recipe, "load_config", lambda path: spacy.util.load_config(path, tiny))

    last = recipe.fit(tmp_path, tmp_path / "work", steps=2)
    recipe.export(last, tmp_path, tmp_path / "shipped")

    shipped = spacy.load(tmp_path / "shipped", config={"components.reegat_rel.threshold": 0.0})
    assert shipped.get_pipe("reegat_rel").labels == tuple(TRAINED)
    before, after = (srsly.read_json(p / "reegat_rel/cfg") for p in (last, tmp_path / "shipped"))
    assert "sued" in before["descriptions"] and "sued" not in after["descriptions"]
    assert "text_offset" in after
    trained = spacy.load(last).get_pipe("reegat_rel").shim.module.head
    refitted = shipped.get_pipe("reegat_rel").shim.module.head
    assert not trained.text.restore.weight.equal(torch.eye(32))
    assert refitted.text.pair.weight.std() < trained.text.pair.weight.std() / 2
    sizes = [(p / "reegat_rel/model").stat().st_size for p in (last, tmp_path / "shipped")]
    assert sizes[1] < sizes[0] / 2
    doc = shipped.make_doc("Ada joined Acme.")
    doc.ents = [doc.char_span(0, 3, "PER"), doc.char_span(11, 15, "ORG")]
    assert "employer" in {relation.label for relation in shipped(doc)._.relations}


def test_the_late_part_joins_in_its_epoch(monkeypatch):
    story = next(read_stories())
    small = mixture.Mixture({"labelled": [story], "stories": []}, [], {})
    monkeypatch.setattr(mixture, "read_mixture", lambda _: small)
    monkeypatch.setattr(mixture, "_read_late", lambda _: [story, story])
    monkeypatch.setattr(mixture, "_LABELS_PER_DOCUMENT", 0)
    read = mixture.make_reader("")

    def count(epoch):
        EPOCH.set(epoch)
        return len(list(read(spacy.blank("en"))))

    assert [copy_context().run(count, epoch) for epoch in (2, 3)] == [1, 4]
