"""References, entities and labels as text, learned from a toy corpus by one tiny pipeline."""

import pytest
import spacy
import toy
from spacy.tokens import DocBin, Span
from toy import triples

from spacy_reegat.doc.relation import REFERENCE
from spacy_reegat.pairs.candidates import Mentions
from spacy_reegat.pairs.clusters import RELATIVE_PRONOUNS, Clusters
from spacy_reegat.pairs.decoding import Choice, for_each_mention

TEXT = "Cleo is in. Globex is in. He joined the firm."


@pytest.fixture
def saved(complete_dir):
    return complete_dir


def load(path, schema=None, **settings):
    nlp = spacy.load(path, config={f"components.reegat_rel.{k}": v for k, v in settings.items()})
    if schema is not None:
        nlp.get_pipe("reegat_rel").schema = schema
    return nlp


def test_a_fact_moves_to_the_names_and_keeps_its_sentence(saved):
    doc = load(saved)(TEXT)
    (relation,) = doc._.relations
    assert triples(doc) == [("Cleo", "works_for", "Globex")]
    assert relation.evidence.text == "He joined the firm."
    assert [(e.text, e.id_) for e in doc.ents] == [("Cleo", "Cleo"), ("Globex", "Globex")]
    assert [(s.text, s.id_) for s in doc.spans["references"]] == [
        ("He", "Cleo"),
        ("the firm", "Globex"),
    ]


def test_references_can_be_kept_or_left_alone(saved):
    (kept,) = load(saved, references="keep")(TEXT)._.relations
    assert (kept.head.text, kept.head.id_, kept.tail.text) == ("He", "Cleo", "the firm")
    doc = load(saved, references="off")(TEXT)
    assert not doc._.relations and not doc.ents[0].id
    assert triples(load(saved)("He joined the firm.")) == []


def test_a_model_without_references_refuses_the_setting(trained_dir):
    with pytest.raises(ValueError, match="cannot take references = 'keep'"):
        load(trained_dir, references="keep")


def test_an_id_that_an_entity_came_with_stays(saved):
    nlp = load(saved)
    ruler = nlp.add_pipe("entity_ruler", before="ner")
    ruler.add_patterns([{"label": "PER", "pattern": "Cleo", "id": "staff-7"}])
    assert nlp(TEXT)._.relations[0].head.id_ == "staff-7"


@pytest.mark.parametrize("space", ["  ", "\u00a0", "\t", " \r\n"])
def test_layout_changes_nothing(saved, space):
    nlp = load(saved)
    (clean,), (messy,) = (nlp(t)._.relations for t in (TEXT, TEXT.replace("the ", f"the{space}")))
    assert (messy.head.text, messy.tail.text) == (clean.head.text, clean.tail.text)
    assert messy.score == pytest.approx(clean.score, abs=1e-5)


def test_a_schema_gives_exactly_its_labels_and_is_saved(saved, tmp_path, monkeypatch):
    schema = {"staff_of": {"like": "works_for"}, "sued": "sued"}
    nlp = load(saved, schema=schema)
    assert nlp.get_pipe("reegat_rel").labels == ("staff_of", "sued")
    nlp.to_disk(tmp_path)
    monkeypatch.setattr("spacy_reegat.pipeline.labels.build_encoder", None)
    again = spacy.load(tmp_path)
    assert triples(again("Globex of Lima hired Bob.")) == [("Bob", "staff_of", "Globex")]
    assert triples(again("Ada sued Acme in Oslo.")) == [("Ada", "sued", "Acme")]


def test_a_schema_in_the_config_survives_saving_whatever_its_names(fitted, tmp_path):
    schema = {"per:employee.of": {"like": "works_for", "description": "for $5"}, "based_in": None}
    config, nlp = {**fitted.get_pipe_config("reegat_rel"), "schema": schema}, spacy.blank("en")
    pipe = nlp.add_pipe(config.pop("factory"), config=config)
    pipe.from_bytes(fitted.get_pipe("reegat_rel").to_bytes())
    nlp.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("reegat_rel").schema == {**schema, "based_in": {}}


def test_a_schema_sets_types_and_thresholds(saved):
    text = "Globex of Lima hired Bob."
    schema = {"works_for": {"threshold": 0}, "based_in": None}
    assert ("Bob", "works_for", "Acme") in triples(load(saved, schema=schema)("Bob sued Acme."))
    schema = {"works_for": None, "based_in": {"tail": "PERSON"}}
    assert triples(load(saved, schema=schema)(text)) == [("Bob", "works_for", "Globex")]


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ({"x": {"descripton": "y"}}, "unknown key 'descripton'. Did you mean 'description'"),
        ({"x": {"like": "works_fr"}}, "not a trained label. Did you mean 'works_for'"),
        ({"x": {"head": ["OGR"]}}, "entity type 'OGR'"),
        ({"x": {"threshold": 2}}, "from 0 to 1"),
        ([], "list of labels"),
    ],
)
def test_a_wrong_schema_is_named(saved, schema, message):
    with pytest.raises(ValueError, match=message):
        load(saved, schema=schema)


def test_a_model_that_reads_no_label_texts_takes_only_its_own(trained_dir):
    with pytest.raises(ValueError, match="cannot take the new label 'sued'"):
        load(trained_dir, schema=["works_for", "sued"])
    nlp = load(trained_dir, schema={"staff_of": {"like": "works_for"}})
    assert triples(nlp("Globex of Lima hired Bob.")) == [("Bob", "staff_of", "Globex")]


def test_a_sourced_pipe_brings_its_encoder_and_saves_it(saved, tmp_path):
    nlp = spacy.blank("en")
    nlp.add_pipe("reegat_rel", source=load(saved))
    nlp.to_disk(tmp_path)
    copy = spacy.util.load_model_from_config(nlp.config).from_bytes(nlp.to_bytes())
    for each in (nlp, spacy.load(tmp_path), copy):
        assert triples(each(toy.doc(each, TEXT))) == [("Cleo", "works_for", "Globex")]
    assert not (saved / "reegat_rel/encoder").exists()


def test_the_pipe_reads_a_restored_doc_and_not_another_models_tensor(saved):
    nlp = load(saved)
    data = DocBin(store_user_data=True, docs=[nlp(TEXT)]).to_bytes()
    (restored,) = DocBin().from_bytes(data).get_docs(nlp.vocab)
    foreign = nlp(TEXT)
    foreign.tensor = foreign.tensor * 0
    for doc in (restored, foreign):
        assert triples(nlp.get_pipe("reegat_rel")(doc)) == [("Cleo", "works_for", "Globex")]
    assert not foreign.tensor.any()


def test_the_finder_keeps_what_was_set_before_it(saved):
    nlp = load(saved)
    doc = nlp.make_doc("Ada joined Acme.")
    doc.set_ents([Span(doc, 1, 3, "DEAL")], default="missing")
    assert [(e.text, e.label_) for e in nlp(doc).ents] == [("Ada", "PER"), ("joined Acme", "DEAL")]


def test_a_name_that_is_once_mistyped_stays_with_its_entity():
    doc = spacy.blank("en")("Carlos Ghosn , Ghosn , Ghosn , Ghosn")
    types = [(0, 2, "PER"), (3, 4, "PER"), (5, 6, "ORG"), (7, 8, "PER")]
    clusters = Clusters(Mentions(doc, [Span(doc, *row) for row in types]))
    assert {span.id_ for span in clusters.identified()} == {"Carlos Ghosn"}


@pytest.mark.parametrize(
    ("name", "references", "wanted"),
    [
        ("Ann Lund", "she her", "PER"),
        ("Ann Lund", "she", "ORG"),
        ("Ann Lund", "it its", "ORG"),
        ("Lund Bank", "she her", "ORG"),
    ],
)
def test_a_firm_that_is_called_she_gets_a_persons_labels(name, references, wanted):
    doc = spacy.blank("en")(f"{name} said {references}")
    spans = [Span(doc, 0, 2, "ORG"), *(Span(doc, i, i + 1, REFERENCE) for i in range(3, len(doc)))]
    clusters = Clusters(Mentions(doc, spans))
    clusters.link((clusters.antecedents[1] == 0).astype("float32"))
    assert set(clusters.types) == {wanted}
    assert clusters.identified()[0].label_ == "ORG"


def test_a_nationality_and_a_ticker_get_the_id_of_their_entity():
    doc = spacy.blank("en")("**Pell** (XQ) is Swiss, Switzerland says")
    words = {"Pell": "ORG", "XQ": "ORG", "Swiss": "NORP", "Switzerland": "GPE"}
    spans = [Span(doc, t.i, t.i + 1, words[t.text]) for t in doc if t.text in words]
    ids = [span.id_ for span in Clusters(Mentions(doc, spans)).identified()]
    assert ids == ["Pell", "Pell", "Switzerland", "Switzerland"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("Ada , who left", "Ada"), ("Ada whose son left", "Ada"), ("Ada met a man who left", "")],
)
def test_a_relative_pronoun_belongs_to_the_name_that_it_follows(text, wanted):
    doc = spacy.blank("en")(f"{text} The Who")
    names = [Span(doc, 0, 1, "PER"), Span(doc, len(doc) - 2, len(doc), "ORG")]
    clusters = Clusters(Mentions(doc, names).with_words(RELATIVE_PRONOUNS, REFERENCE))
    clusters.link((clusters.antecedents[1] == 2).astype("float32"))
    assert [span.id_ for span in clusters.identified() if span.label_ == REFERENCE] == [wanted]


def test_a_kept_fact_holds_for_each_mention_in_its_sentence_even_without_a_name():
    doc = spacy.blank("en")("He left Acme and his job. He smiled.")
    spans = [Span(doc, 2, 3, "ORG"), *(Span(doc, i, i + 1, REFERENCE) for i in (0, 4, 7))]
    clusters = Clusters(Mentions(doc, spans))
    clusters.link((clusters.antecedents[1] == 0).astype("float32"))
    choices = for_each_mention([Choice(0, 1, 0, 0.9)], clusters)
    assert set(choices) == {Choice(0, 1, 0, 0.9), Choice(2, 1, 0, 0.9)}


@pytest.mark.parametrize(("mutual", "count"), [(None, 1), (True, 2)])
def test_a_new_label_holds_in_its_likelier_direction(saved, mutual, count):
    schema = {"sued": {"description": "sued", "threshold": 0, "mutual": mutual}}
    found = triples(load(saved, schema=schema, mutual=True)("Ada sued Acme."))
    assert len(found) == count and ("Ada", "sued", "Acme") in found
