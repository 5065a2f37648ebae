"""`reegat train --from`: what a new model takes from a trained one, and what it does not forget."""

import random
import shutil
from dataclasses import replace
from functools import partial
from itertools import pairwise, product
from pathlib import Path

import pytest
import spacy
import srsly
import toy
from test_resume import stop_after
from toy import triples

from spacy_reegat.data import Entity
from spacy_reegat.output import write
from spacy_reegat.training.config import Options
from spacy_reegat.training.start.choice import prefers_ready_made
from spacy_reegat.training.start.run import Start
from spacy_reegat.training.start.source import Source
from spacy_reegat.training.swaps import NameSwapper
from spacy_reegat.training.train import train
from spacy_reegat.training.trust import caution, f1_interval

STORED = Path(__file__).parent / "stored/v1"
PAIRS = list(product(toy.NAMES[:3], toy.NAMES[3:6]))
FOES = [toy.record(f"{a} sued {b} in Oslo.", (0, "foe", 1)) for a, b in PAIRS[::2]]
ODD_TYPES = {"PER": "Gene", "ORG": "Drug"}
HIRED = "Globex of Lima hired Bob."
BY_PRONOUN = "Cleo is in. Globex is in. He joined the firm."


@pytest.fixture
def go_on(tmp_path, monkeypatch):
    """Trains for some steps, with toy sentences in place of the package's. Returns model-last."""
    texts = [BY_PRONOUN, *(record.text for record in toy.corpus()[:16] if record.relations)]
    (tmp_path / "samples.txt").write_text("\n".join(texts))
    monkeypatch.setattr("spacy_reegat.training.start.records.files", lambda _: tmp_path)

    def run(start, records, steps=1, *, rate=0.0, schema=None, overrides=None, **options):
        write(records, data := tmp_path / "data.jsonl", overwrite=True)
        if schema:
            (tmp_path / "schema.yml").write_text(schema)
            options["schema"] = tmp_path / "schema.yml"
        overrides = (overrides or {}) | {
            "training.optimizer.learn_rate.initial_rate": rate,
            "training.max_steps": steps,
            "training.eval_frequency": steps,
            "training.dropout": 0.0,
        }
        options |= {"negatives": False, "tune_threshold": False, "overrides": overrides}
        best = train(
            data,
            tmp_path / "out",
            options=Options(start=start and str(start), **options),
            resume=True,
        )
        return spacy.load(best.with_name("model-last"))

    return run


def renamed(records, labels=None, types=None):
    labels, types = labels or {}, types or {}
    return [
        replace(
            r,
            relations=[replace(x, label=labels.get(x.label, x.label)) for x in r.relations],
            entities=[replace(e, label=types.get(e.label, e.label)) for e in r.entities],
        )
        for r in records
    ]


def test_before_any_step_labels_work_by_name_by_like_and_by_text(
    go_on, complete_dir, capsys, monkeypatch
):
    monkeypatch.setattr("spacy_reegat.training.start.weights.fit_to_data", lambda *_: None)
    records = renamed(toy.corpus(), {"works_for": "staff", "based_in": "Based In"}, {"PER": "Peop"})
    records.append(toy.record("Acme sued Bob.", (0, "sued", 1)))
    nlp = go_on(
        complete_dir, renamed(records, types={"PER": "Peop"}), schema="staff: {like: works_for}"
    )
    assert nlp.get_pipe("reegat_rel").labels == ("Based In", "staff", "sued")
    assert nlp.get_pipe("ner").labels == ("LOC", "ORG", "Peop")
    assert triples(nlp(HIRED)) == [("Globex", "Based In", "Lima"), ("Bob", "staff", "Globex")]
    assert triples(nlp("Ada sued Acme in Oslo.")) == [("Ada", "sued", "Acme")]
    doc = nlp(BY_PRONOUN)
    assert [span.id_ for span in doc.spans["references"]] == ["Cleo", "Globex"]
    printed = capsys.readouterr().out
    assert "'staff' starts from 'works_for'" in printed and "'sued' starts from its text" in printed


@pytest.mark.parametrize("source", ["complete_dir", "trained_dir"])
def test_a_label_is_added_from_five_examples_and_nothing_is_forgotten(go_on, source, request):
    path = request.getfixturevalue(source)
    nlp = go_on(path, FOES, 60, rate=0.003, keep_labels=True)
    old, texts = spacy.load(path), [r.text for r in toy.corpus() if r.relations]
    texts += [BY_PRONOUN] * (source == "complete_dir")
    assert nlp.get_pipe("reegat_rel").labels == (*old.get_pipe("reegat_rel").labels, "foe")
    assert triples(nlp("Ada sued Globex in Oslo.")) == [("Ada", "foe", "Globex")]
    for before, after in zip(old.pipe(texts), nlp.pipe(texts)):
        assert triples(after) == triples(before)
        assert [e.label_ for e in after.ents] == [e.label_ for e in before.ents]


def test_kept_types_are_added_to_a_table_and_no_type_is_shut_out(go_on, complete_dir, capsys):
    table = toy.record("Bob sued Acme in Oslo.", (0, "foe", 1))
    table.entities = [Entity(e.start, e.end, "ENTITY") for e in table.entities[:2]]
    odd = toy.record("Ada joined Oslo.", (0, "works_for", 1))
    nlp = go_on(complete_dir, [table, odd], keep_labels=True, schema="sued: sued")
    assert "The tail of 'works_for' may now also be: LOC" in capsys.readouterr().out
    pipe = nlp.get_pipe("reegat_rel")
    assert pipe.cfg["descriptions"]["works_for"]["tail"] == ["ORG", "LOC"]
    assert set(nlp.get_pipe("ner").labels) == {"PER", "ORG", "LOC"}
    assert ("Ada", "sued", "Acme") in triples(nlp("Ada sued Acme in Oslo."))
    (first, *_) = srsly.read_jsonl(nlp.path.parent / "prepared-data/train.jsonl")
    assert [entity["label"] for entity in first["entities"]] == ["PER", "ORG", "LOC"]
    assert first["judged_labels"] == ["foe", "works_for"]


def test_a_released_pipeline_goes_on_and_gains_a_type(go_on):
    old = spacy.load(STORED / "pipeline")
    nlp = go_on(STORED / "pipeline", renamed(FOES, types={"ORG": "CLUB"}), keep_labels=True)
    assert set(nlp.get_pipe("ner").labels) == {*old.get_pipe("ner").labels, "CLUB"}
    assert set(triples(nlp(HIRED))) >= set(triples(old(HIRED))) != set()


def test_a_stock_ner_that_cannot_lose_its_types_is_replaced(go_on):
    nlp = go_on(STORED / "pipeline", renamed(FOES, types={"ORG": "CLUB"}))
    assert nlp.get_pipe("ner").labels == ("CLUB", "LOC", "PER")


def test_without_ner_the_encoder_moves_into_the_pipe(go_on, complete_dir):
    nlp = go_on(complete_dir, toy.corpus(), ner=False)
    assert nlp.pipe_names == ["reegat_rel"]
    assert triples(nlp(toy.doc(nlp, "Ada joined Acme."))) == [("Ada", "works_for", "Acme")]


def test_encoder_ready_made_is_from_ready_made(go_on, complete_dir, monkeypatch):
    monkeypatch.setattr("spacy_reegat.pipeline.ready_made.PATH", complete_dir)
    assert len(triples(go_on(None, toy.corpus(), encoder="ready-made")(HIRED))) == 2


def test_little_english_data_starts_from_the_ready_made_weights_but_gains_no_references(
    go_on, complete_dir, monkeypatch, capsys
):
    monkeypatch.setattr("spacy_reegat.pipeline.ready_made.PATH", complete_dir)
    nlp = go_on(None, renamed(toy.corpus(), {"works_for": "R1", "based_in": "R2"}))
    assert "Starting from the ready-made weights" in capsys.readouterr().out
    # No step has changed a weight, and these names say nothing: the rows were fitted to the data.
    assert triples(nlp(HIRED)) == [("Globex", "R2", "Lima"), ("Bob", "R1", "Globex")]
    assert "references" not in nlp(BY_PRONOUN).spans
    assert nlp.get_pipe("ner").threshold == 0.2


@pytest.mark.parametrize(("types", "epochs"), [({"PER": "Person"}, 12), (ODD_TYPES, 40)])
def test_new_kinds_of_entity_get_the_longer_run(complete_dir, monkeypatch, types, epochs):
    monkeypatch.setattr("spacy_reegat.pipeline.ready_made.PATH", complete_dir)
    start = Start(Source(Options()), renamed(toy.corpus(), types=types), [], words=200)
    assert start.most_epochs == epochs


@pytest.mark.parametrize(
    "options",
    [
        {"encoder": "roberta-base"},
        {"lang": "de"},
        {"architecture": "hagcn"},
        {"config": Path("my.cfg")},
        {"overrides": {"components.reegat_rel.model.mark_entities": True}},
        {"overrides": {"nlp.lang": "de"}},
    ],
)
def test_a_model_that_the_options_shape_and_much_data_get_the_plain_start(options):
    usual = Options(ner=False, overrides={"components.reegat_rel.max_sentence_gap": 1})
    assert prefers_ready_made(usual, 20_000) and not prefers_ready_made(usual, 20_001)
    assert not prefers_ready_made(Options(**options), 100)


def test_swapped_names_keep_their_types_and_all_else_stays():
    records = toy.corpus()
    odd = toy.record("Ada sued Acme in Oslo.", (0, "foe", 1))
    odd.entities[0] = replace(odd.entities[0], label="ENTITY")
    odd.entities.append(Entity(9, 21, "ORG"))
    swap, changed = NameSwapper(records), 0
    random.seed(0)
    for old in records * 3:
        new = swap(old)
        changed += new.text != old.text
        assert new.relations == old.relations and swap(odd) is odd
        assert all(new.text[e.start : e.end] in swap.names[e.label] for e in new.entities)
        for before, after in zip(pairwise(old.entities), pairwise(new.entities)):
            between = (r.text[a.end : b.start] for r, (a, b) in ((old, before), (new, after)))
            assert len(set(between)) == 1
    assert changed > len(records)


def test_a_dev_set_too_small_to_choose_scores_only_the_last_step(complete_dir, toy_file, tmp_path):
    best = train(toy_file, tmp_path, options=Options(start=str(complete_dir), epochs=2))
    training = spacy.util.load_config(best / "config.cfg")["training"]
    assert training["eval_frequency"] == training["max_steps"] > 1


def test_new_labels_start_without_the_pretrained_encoder(go_on, complete_dir, tmp_path):
    shutil.copytree(complete_dir, moved := tmp_path / "moved")
    cfg = srsly.read_json(moved / "reegat_rel/cfg")
    srsly.write_json(moved / "reegat_rel/cfg", cfg | {"text_encoder": "nobody/none"})
    with pytest.warns(UserWarning, match="Cannot get nobody/none"):
        assert go_on(moved, FOES).get_pipe("reegat_rel").labels == ("foe",)


def test_a_stopped_run_goes_on_exactly_and_needs_the_same_schema(go_on, complete_dir, tmp_path):
    run = partial(go_on, complete_dir, FOES, 3, rate=0.003, keep_labels=True)
    whole = run().get_pipe("reegat_rel").model.shims[0].to_bytes()
    shutil.rmtree(tmp_path / "out")
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        stop_after(patch, 2)
        run()
    with pytest.raises(ValueError, match="other settings"):
        run(schema="foe: {like: works_for}")
    assert run().get_pipe("reegat_rel").model.shims[0].to_bytes() == whole


def test_wrong_starts_are_refused(reegat, toy_file, complete_dir, tmp_path):
    def refused(*options, output=tmp_path / "out"):
        return reegat("train", toy_file, "-o", output, *options, fails=True)

    assert "is in int8, which cannot be trained" in refused("--from", STORED / "pipeline-int8")
    assert "--encoder a Hugging Face model" in refused("--from", toy_file.parent)
    assert "need --from MODEL" in refused("--keep-labels")
    assert "those of that model" in refused("--from", complete_dir, "--encoder", "x")
    (schema := tmp_path / "s.yml").write_text("x: {like: works_fr}")
    message = refused("--from", complete_dir, "--schema", schema)
    assert f"{schema}: " in message and "Did you mean 'works_for'" in message
    shutil.copytree(complete_dir, best := tmp_path / "model-best")
    assert "both an input and the output" in refused("--from", best, "--overwrite", output=tmp_path)


def test_a_small_dev_set_is_said_to_be_so():
    scores = {"rel_micro_p": 1.0, "rel_micro_r": 1.0, "rel_micro_f": 1.0}
    # Wilson's interval for 10 of 10 starts at 0.7225, and 2 * 0.7225 / 1.7225 is 0.839.
    assert "10 different relations, so its F1 of 100 could be 84 to 100" in caution(scores, 10)
    assert caution(scores, 100) is None
    assert "training data" in caution(scores, None)


def test_the_interval_holds_the_true_f1_about_95_times_in_100():
    rng, inside = random.Random(0), 0
    for _ in range(500):
        outcomes = rng.choices(["hit", "miss", "invention"], [5, 3, 2], k=25)
        hits, gold = outcomes.count("hit"), 25 - outcomes.count("invention")
        low, high = f1_interval(hits / (25 - outcomes.count("miss")), hits / gold, gold)
        inside += low <= 10 / 15 <= high
    assert 460 <= inside <= 490
