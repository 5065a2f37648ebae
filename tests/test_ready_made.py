"""The pipeline that ships in the package. These check behaviour; the model card has the scores."""

import gc
import pickle
import weakref

import pytest
import spacy
import torch
import toy
from spacy.scorer import PRFScore
from spacy.training import Example
from toy import triples

import spacy_reegat
from spacy_reegat.output.wikidata import PROPERTIES
from spacy_reegat.pipeline.ready_made import PATH
from spacy_reegat.training.config import Options, make_config

TEXT = "Ingrid Solheim works for the Nordvik Energy Group."
FOUND = [("Ingrid Solheim", "employer", "Nordvik Energy Group")]


def on_rules(firm="Nordvik Energy Group", types=("PERSON", "ORG"), **config):
    nlp = spacy.blank("en")
    patterns = [{"label": t, "pattern": p} for t, p in zip(types, ("Ingrid Solheim", firm))]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    nlp.add_pipe("reegat_rel", config=config)
    return nlp


@pytest.fixture(scope="module")
def added():
    return on_rules()


def test_load_finds_entities_and_relations():
    nlp = spacy_reegat.load()
    assert triples(nlp(TEXT)) == FOUND
    assert triples(nlp("Did Ingrid Solheim ever meet Tomas Berg?")) == []
    assert sum(file.stat().st_size for file in PATH.rglob("*")) < 30e6


def test_docs_of_many_sizes_need_few_kernels(monkeypatch):
    nlp, shapes, stock = spacy_reegat.load(), set(), torch.nn.functional.gelu
    monkeypatch.setattr(torch.nn.functional, "gelu", lambda x: shapes.add(x.shape) or stock(x))
    for count in range(32, 64):
        assert triples(nlp("Ada Lund is old. She works for Acme. " * count))
    assert 0 < len(shapes) < 64


def test_add_pipe_ignores_the_label_scheme_and_the_article(added):
    assert set(added.get_pipe("reegat_rel").labels) > set(PROPERTIES)
    assert triples(added(TEXT)) == FOUND
    (other,) = on_rules("the Nordvik Energy Group", ("X", "Y"))(TEXT)._.relations
    assert other.score == pytest.approx(added(TEXT)._.relations[0].score)


def test_an_unused_pipe_can_be_saved_and_sent_to_workers(tmp_path):
    on_rules().to_disk(tmp_path)
    assert triples(spacy.load(tmp_path)(TEXT)) == FOUND
    assert triples(pickle.loads(pickle.dumps(on_rules()))(TEXT)) == FOUND
    assert [triples(doc) for doc in on_rules().pipe([TEXT] * 2, n_process=2)] == [FOUND] * 2


def test_initializing_leaves_the_ready_made_weights(encoder, monkeypatch):
    nlp = on_rules()
    nlp(TEXT)
    pipe = nlp.get_pipe("reegat_rel")
    layer = pipe.model.get_ref("tok2vec")
    monkeypatch.setitem(layer.shims[0].settings, "name", str(encoder))
    pipe.initialize(lambda: toy.examples(nlp, toy.corpus()))
    assert pipe.labels == ("based_in", "works_for")
    assert layer.get_dim("nO") == 32 and pipe.reach.max_sentence_gap == 0


def test_another_model_means_untrained():
    with pytest.raises(ValueError, match="untrained"):
        on_rules(model={"width": 128})(TEXT)


def test_it_stays_ready_made_through_a_known_label_a_failed_start_and_a_batch_size(added):
    nlp = on_rules(model={"tok2vec": {"batch_pieces": 256}})
    pipe = nlp.get_pipe("reegat_rel")
    assert pipe.add_label("employer") == 0
    with pytest.raises(ValueError, match="Unknown relation label"):
        pipe.initialize(lambda: toy.examples(nlp, toy.corpus()), labels=["other"])
    assert toy.triples(nlp(TEXT)) == toy.triples(added(TEXT)) != []


def test_training_can_start_from_it_with_new_labels(added):
    config = make_config(Options(encoder="ready-made", ner=False), nested=False)
    nlp = spacy.util.load_model_from_config(config, auto_fill=True)
    nlp.initialize(lambda: toy.examples(nlp, toy.corpus()))
    added(TEXT)
    new, source = (p.get_pipe("reegat_rel").model.shims[0].module for p in (nlp, added))
    assert new.head.output.out_features == 2
    assert new.head.features.mix.weight.equal(source.head.features.mix.weight)


def test_emoji_are_no_part_of_a_name_unless_the_user_says_so():
    nlp = spacy_reegat.load()
    assert nlp("😀😀😀 ❤️ ★").ents == ()
    assert triples(nlp(f"{TEXT[:-1]} 🎉🎉")) == FOUND
    doc = nlp.make_doc("Ada joined Acme 🎉")
    doc.set_ents([doc.char_span(11, 17, "ORG")], default="missing")
    assert "Acme 🎉" in [entity.text for entity in nlp(doc).ents]


@pytest.fixture(scope="module")
def loaded():
    return spacy_reegat.load()


@pytest.mark.parametrize("gap", [" ", "\n\n"])
def test_neighbouring_sentences_do_not_share_their_facts(loaded, gap):
    doc = loaded(f"Marie Curie was born in Warsaw.{gap}Albert Einstein was born in Ulm.")
    born = [
        ("Marie Curie", "place_of_birth", "Warsaw"),
        ("Albert Einstein", "place_of_birth", "Ulm"),
    ]
    assert triples(doc) == born and len(list(doc.sents)) == 2


def test_facts_move_from_references_to_names(loaded):
    doc = loaded(
        "Marta Ruiz leads Halden Paper. She was born in Vigo. The company bought Pell Mills."
    )
    assert {
        ("Marta Ruiz", "place_of_birth", "Vigo"),
        ("Halden Paper", "acquired", "Pell Mills"),
    } <= set(triples(doc))
    assert doc._.relations[-1].evidence.text == "The company bought Pell Mills."


@pytest.mark.parametrize(
    "messy",
    [
        "Ingrid Solheim, a chemist who grew up by the sea, founded Nordvik\r\nEnergy in 2009.",
        "Ingrid\u00a0Solheim, a chemist who grew  up by the sea, founded Nordvik\tEnergy in 2009.",
        "**Ingrid Solheim**, a chem\u00adist who grew up by the sea,[1] founded Nordvik Energy "
        "in 2009.[2]",
    ],
)
def test_layout_changes_no_fact(loaded, messy):
    def facts(text):
        found = loaded(text)._.relations
        return {(r.head.id_, r.label, r.tail.id_): pytest.approx(r.score, abs=1e-4) for r in found}

    clean = facts(
        "Ingrid Solheim, a chemist who grew up by the sea, founded Nordvik Energy in 2009."
    )
    assert ("Nordvik Energy", "founded_by", "Ingrid Solheim") in clean and facts(messy) == clean


def test_a_dropped_doc_is_freed_at_once(loaded, added):
    gc.disable()
    try:
        assert [weakref.ref(nlp(TEXT))() for nlp in (loaded, added)] == [None, None]
    finally:
        gc.enable()


@pytest.mark.parametrize("group", [8192, 11])
def test_a_docs_facts_do_not_depend_on_its_batch(loaded, group, monkeypatch):
    monkeypatch.setattr("spacy_reegat.pipeline.listening._TOKENS_PER_GROUP", group)
    texts = [TEXT, "It rained.", "", f"{TEXT} She was born in Vigo.", "He left it."]
    for text, together in zip(texts, loaded.pipe(texts)):
        alone = loaded(text)
        assert triples(alone) == triples(together)
        scores = [[relation.score for relation in doc._.relations] for doc in (alone, together)]
        assert scores[0] == pytest.approx(scores[1], abs=1e-5)


def test_it_can_be_trained_further_and_saved(tmp_path):
    nlp = spacy_reegat.load()
    before, optimizer = nlp(TEXT), nlp.resume_training()
    nlp.update([Example(nlp.make_doc(TEXT), before)], sgd=optimizer)
    nlp.to_disk(tmp_path)
    assert abs(nlp(TEXT).tensor - before.tensor).max() > 0.01
    assert (spacy.load(tmp_path)(TEXT).tensor == nlp(TEXT).tensor).all()


def test_a_headline_is_no_part_of_the_first_name(loaded):
    doc = loaded("A Profile Of Nordvik Energy\nIngrid Solheim founded the firm in 2009.")
    assert [entity.text for entity in doc.ents][-2:] == ["Ingrid Solheim", "2009"]


WRITTEN = {
    "Odile Marchand founded Brevane Optics in 1998. The firm is based in Lyon.": [
        ("Brevane Optics", "founded_by", "Odile Marchand"),
        ("Brevane Optics", "inception", "1998"),
        ("Brevane Optics", "headquarters_location", "Lyon"),
    ],
    "Tobias Quennell was born in Leeds in 1961. He studied at Durham University.": [
        ("Tobias Quennell", "place_of_birth", "Leeds"),
        ("Tobias Quennell", "date_of_birth", "1961"),
        ("Tobias Quennell", "educated_at", "Durham University"),
    ],
    "Shares of Corvath Freight rose after it acquired Lindmoor Shipping for $40 million.": [
        ("Corvath Freight", "acquired", "Lindmoor Shipping")
    ],
    '"We are hiring," said Priya Venkatram, chief executive of Saltmere Foods.': [
        ("Saltmere Foods", "chief_executive_officer", "Priya Venkatram")
    ],
    "Ansel Okonjo, an engineer at Tarvek Motors, lives in Hamburg.": [
        ("Ansel Okonjo", "employer", "Tarvek Motors"),
        ("Ansel Okonjo", "residence", "Hamburg"),
    ],
    "The painter Liesel Varga died in Graz in 2004.": [
        ("Liesel Varga", "place_of_death", "Graz"),
        ("Liesel Varga", "date_of_death", "2004"),
    ],
    "Denver-based Hollin Robotics is a subsidiary of Ostrava Dynamics.": [
        ("Hollin Robotics", "headquarters_location", "Denver"),
        ("Hollin Robotics", "parent_organization", "Ostrava Dynamics"),
    ],
    "Mateo Ferrand works for Quillon Bank, while Hana Sorley works for Dunmarr Steel.": [
        ("Mateo Ferrand", "employer", "Quillon Bank"),
        ("Hana Sorley", "employer", "Dunmarr Steel"),
    ],
    "Pellam Audio was bought by Norrick Media last spring.": [
        ("Norrick Media", "acquired", "Pellam Audio")
    ],
    "Greta Lindqvar criticised Ambrel Chemicals in a speech in Geneva.": [],
    "Rain delayed flights in Lisbon and Madrid on Tuesday, said Joel Marwick.": [],
    "Ravi Castellan has never heard of Yarrow Textiles.": [],
}


def test_a_floor_under_its_accuracy(loaded):
    """It is far below what the weights reach: it catches broken ones, and is no score."""
    labels = {label for facts in WRITTEN.values() for _, label, _ in facts}
    score = PRFScore()
    for doc, facts in zip(loaded.pipe(WRITTEN), WRITTEN.values()):
        score.score_set({fact for fact in triples(doc) if fact[1] in labels}, set(facts))
    assert score.precision > 0.65 and score.recall > 0.65
