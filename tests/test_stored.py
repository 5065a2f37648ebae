"""What users stored must open in every release. The files in stored/ are never rewritten."""

from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin
from toy import triples

from spacy_reegat.data import Entity, Link, read_records
from spacy_reegat.gold import get_judged, get_level, get_unjudged

STORED = Path(__file__).parent / "stored" / "v1"


@pytest.mark.parametrize("name", ["pipeline", "pipeline-int8"])
def test_a_saved_pipeline(name):
    doc = spacy.load(STORED / name)("Acme of Oslo hired Ada. Bob sued Globex in Lima.")
    assert triples(doc) == [("Acme", "based_in", "Oslo"), ("Ada", "works_for", "Acme")]
    assert [r.score for r in doc._.relations] == pytest.approx([0.93, 1.0], abs=0.02)


def test_a_saved_pipeline_with_references_and_a_new_label():
    """Its pretrained encoder is nowhere to be had, so the label's vector must be the saved one."""
    nlp = spacy.load(STORED.with_name("v2") / "pipeline")
    (joined,) = nlp("Ada is in. Acme is in. He joined the firm.")._.relations
    assert (joined.head.text, joined.label, joined.tail.text) == ("Ada", "employer", "Acme")
    assert joined.evidence.text == "He joined the firm."
    assert triples(nlp("Ada sued Acme in Oslo.")) == [("Ada", "sued", "Acme")]


def test_a_saved_record_with_references_and_partial_judgments():
    (record,) = read_records(STORED.with_name("v3") / "docs.jsonl")
    assert record.entities[2] == Entity(14, 17, "_REF", cluster="Ada")
    assert record.relations == [Link(2, 1, "works_for", 0.75, evidence=(14, 28))]
    assert (record.level, record.unjudged) == ("sentence", [(1, 0)])
    assert (record.judged_labels, record.judged_types) == (["works_for"], ["ORG", "PER", "_REF"])


def test_saved_docs_and_records():
    first, second = DocBin().from_disk(STORED / "docs.spacy").get_docs(spacy.blank("en").vocab)
    (relation,) = first._.relations
    assert triples(first) == [("Ada", "works_for", "Acme")]
    assert (relation.score, relation.head.label_, relation.head.kb_id_) == (0.75, "PER", "Q7259")
    assert [(head.text, tail.text) for head, tail in get_judged(first)] == [("Acme", "Ada")]
    assert (get_level(second), second._.relations[0].head.id_) == ("entity", "a")
    records = list(read_records(STORED / "docs.jsonl"))
    assert records == list(read_records(STORED / "docs.spacy"))
    assert (records[0].id, records[0].meta) == ("one", {"source": "model-labelled"})


@pytest.mark.parametrize("version", ["v2", "v3"])
def test_saved_docs_with_evidence(version):
    path = STORED.with_name(version) / "docs.spacy"
    (doc,) = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    met, works = doc._.relations
    assert triples(doc) == [("Ada", "met", "Acme"), ("Ada", "works_for", "Acme")]
    assert (met.evidence, works.evidence.text) == (None, "She joined it.")
    assert (works.score, works.head.id_) == (0.75, "Ada")
    assert [(head.text, tail.text) for head, tail in get_unjudged(doc)] == [("Acme", "Ada")]
