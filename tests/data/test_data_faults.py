"""A bad annotation costs only itself, and never becomes a negative."""

import json
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin

from spacy_reegat import Relation
from spacy_reegat.cli.convert import convert
from spacy_reegat.data import DataError, Report, read_records, record_from_json, record_to_doc
from spacy_reegat.gold import Gold, offsets

FIXTURES = Path(__file__).parent / "fixtures"
NLP = spacy.blank("en")
TEXT = "Ada met Lin at Acme in Oslo."
ENTITIES = [
    {"start": TEXT.index(name), "end": TEXT.index(name) + len(name), "label": label, "text": name}
    for name, label in [("Ada", "PER"), ("Lin", "PER"), ("Acme", "ORG"), ("Oslo", "LOC")]
]
GOOD = {"text": TEXT, "entities": ENTITIES, "relations": [{"head": 2, "tail": 3, "label": "in"}]}


def save(folder, *items):
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, items)))
    return folder / "a.jsonl"


def with_relation(**link):
    return GOOD | {"relations": [*GOOD["relations"], link]}


def is_negative(record, head, tail, label):
    gold = Gold(record_to_doc(record, NLP))
    fact = offsets(gold.entities[head]), offsets(gold.entities[tail]), label
    return gold.judges(fact) and fact not in gold.facts


@pytest.mark.parametrize(
    "link",
    [
        {"head": 0, "tail": 9, "label": "met"},
        {"head": None, "tail": 1, "label": "met"},
        {"head": [0], "tail": True, "label": "met"},
        {"head": 0, "tail": 1, "label": 5},
        {"head": 0, "tail": 1},
        {"head": 0, "tail": 1, "label": "met", "score": 7},
        {"head": 0, "tail": 1, "label": "met", "evidence": [5, 99]},
    ],
)
def test_a_bad_relation_leaves_its_pair_unjudged(tmp_path, link):
    report = Report()
    (record,) = read_records(save(tmp_path, with_relation(**link)), report=report)
    assert [(r.label, r.score) for r in record.relations] == [("in", None)]
    assert not is_negative(record, 0, 1, "met")
    assert is_negative(record, 3, 2, "in")
    assert record.judged_types is None
    assert report.notes == {"bad relation: left out": 1}
    assert "a.jsonl, line 1: " in report.summary()


def test_a_bad_entity_leaves_its_type_and_its_partners_unjudged(tmp_path):
    item = with_relation(head=0, tail=1, label="met") | {"judged": [[0, 1], [0, 2], [3, 2]]}
    item["entities"] = [ENTITIES[0], ENTITIES[1] | {"start": 9}, *ENTITIES[2:]]
    record, _ = read_records(save(tmp_path, item, GOOD))
    assert [(r.head, r.tail) for r in record.relations] == [(1, 2)]
    assert (record.judged, record.unjudged) == ([(0, 1), (2, 1)], [(0, 1), (0, 2)])
    assert record.judged_types == ["LOC", "ORG"]
    assert record.judged_labels == ["in"]
    assert record_to_doc(record, NLP)[2].ent_iob_ == ""


def test_one_stale_entity_does_not_hide_how_the_others_count(tmp_path):
    moved = [e | {"start": e["start"] + 3, "end": e["end"] + 3} for e in ENTITIES]
    item = GOOD | {"text": f"🎉 {TEXT}", "entities": [*moved, ENTITIES[0] | {"text": "Bo"}]}
    (record,) = read_records(save(tmp_path, item))
    assert [record.text[e.start : e.end] for e in record.entities] == ["Ada", "Lin", "Acme", "Oslo"]


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("brat/doc.ann", "Arg2:T2", "Arg2:T99"),
        ("brat/doc.ann", "T1\t", "N1\tReference T99 Wiki:1\t\nT9\t"),
        ("csv.csv", "Borel,", "Nobody,"),
        ("doccano.jsonl", '"start_offset": 0', '"start_offset": 900'),
        ("docred.json", '"sent_id": 0', '"sent_id": 9'),
        ("dygie.jsonl", "[0, 1,", "[0, 99,"),
        ("fewrel.json", "[[0, 1]]", "[[0, 99]]"),
        ("label-studio.json", '"start": 0', '"start": 1'),
        ("opennre.txt", "[0, 2]", "[0, 99]"),
        ("prodigy.jsonl", '"end": 9', '"end": "9"'),
        ("pubtator.txt", "\t0\t9\t", "\t1\t9\t"),
        ("semeval.txt", "</e1>", ""),
        ("spert.json", '"start": 0', '"start": 50'),
        ("tacred.json", '"subj_start": 0', '"subj_start": 50'),
        ("ubiai.txt", '"child": 3', '"child": 4'),
        ("webanno.tsv", "1-4\t\n", "1-3\t\n"),
        ("chemprot/dev_entities.tsv", "\t6\t15", "\t7\t15"),
        ("interaction-xml.xml", '"0-8"', '"0-80"'),
        ("interaction-xml.xml", "</document>", ""),
        ("crossre.json", "[0, 1, 3, 3,", "[0, 1, 3,"),
        ("glirel.jsonl", '"position": [0, 1]', '"position": [0, 2]'),
        ("webnlg.json", '["Lin"', '["Nobody"'),
    ],
)
def test_every_reader_goes_on_after_a_fault_unless_strict(tmp_path, name, old, new):
    folder = shutil.copytree(FIXTURES, tmp_path / "all")
    content = (folder / name).read_text("utf-8")
    assert old in content
    (folder / name).write_text(content.replace(old, new, 1), "utf-8")
    whole, report = Report(), Report()
    list(read_records(FIXTURES, report=whole))
    list(read_records(folder, report=report))
    assert report.relations.total() >= whole.relations.total() - 3
    bad = [reason for reason in report.notes if reason.startswith("bad ")]
    assert name in report.places[bad[0]][0]
    with pytest.raises(DataError, match=f"(?s)strict reading takes none.*{name}"):
        list(read_records(folder, report=Report(strict=True)))


def test_over_a_quarter_is_refused_with_every_fault(tmp_path):
    assert len(list(read_records(save(tmp_path, GOOD, GOOD, GOOD, {"text": 1})))) == 3
    with pytest.raises(DataError, match=r"2 of 5 docs are bad.*\n.*line 1: .*\n.*line 5: "):
        list(read_records(save(tmp_path, {"entities": []} | GOOD | {"text": 1}, *[GOOD] * 3, {})))
    with pytest.raises(DataError, match="5 of 10 annotations are bad, which is over a quarter"):
        list(read_records(save(tmp_path, GOOD, GOOD | {"text": "Edited. " + TEXT})))


def test_a_strict_conversion_writes_nothing(tmp_path):
    path = save(tmp_path, with_relation(head=0, tail=9, label="met"))
    with pytest.raises(DataError, match="1 of 6 annotations is bad"):
        convert([path], tmp_path / "out.jsonl", strict=True)
    assert not (tmp_path / "out.jsonl").exists()


def test_one_record_on_its_own_is_strict():
    with pytest.raises(DataError, match="^here: the relation 'met' refers to the entity 9"):
        record_from_json(with_relation(head=0, tail=9, label="met"), "here")


@pytest.mark.parametrize("row", [f"{TEXT},Ada,Lin,met,by,chance", ",Ada,Lin,met"])
def test_a_broken_row_leaves_its_text_unjudged(tmp_path, row):
    rows = ["text,head,tail,label", f"{TEXT},Ada,Acme,at", f"{TEXT},Lin,Acme,at", row]
    (tmp_path / "a.csv").write_text("\n".join(rows))
    (record,) = read_records(tmp_path / "a.csv")
    assert len(record.relations) == 2 and not is_negative(record, 0, 1, "met")


def saved_docs(path, *annotations):
    docs = [NLP("Ada met Lin") for _ in annotations]
    for doc, annotate in zip(docs, annotations):
        doc.ents = [doc.char_span(0, 3, "PER"), doc.char_span(8, 11, "PER")]
        annotate(doc)
    DocBin(store_user_data=True, docs=docs).to_disk(path)
    return list(read_records(path))


def related(doc):
    doc._.relations = [Relation(*doc.ents, "met")]


def unrelated(doc):
    doc._.relations = []


def test_a_doc_whose_relations_were_never_set_is_unjudged(tmp_path):
    records = saved_docs(tmp_path / "a.spacy", lambda doc: None, related, unrelated)
    assert [is_negative(record, 1, 0, "met") for record in records] == [False, True, True]


def test_version_1_had_no_mark_for_no_relations(tmp_path):
    stored = DocBin().from_disk(FIXTURES.parents[1] / "stored" / "v1" / "docs.spacy")
    first = next(stored.get_docs(NLP.vocab))
    first.user_data = {k: v for k, v in first.user_data.items() if "/relations/" in k[1]}
    plain = NLP("Ada met Lin")
    plain.ents = [plain.char_span(0, 3, "PER"), plain.char_span(8, 11, "PER")]
    DocBin(store_user_data=True, docs=[first, plain]).to_disk(tmp_path / "a.spacy")
    first, second = read_records(tmp_path / "a.spacy")
    assert first.relations and is_negative(second, 0, 1, "met")


def test_the_tutorials_docs_are_judged_but_for_a_dangling_relation(tmp_path):
    def annotate(doc):
        doc.user_data["._.", "rel", None, None] = {(0, 2): {"met": 1.0}, (2, 1): {"met": 1.0}}

    (record,) = saved_docs(tmp_path / "a.spacy", annotate)
    assert (record.judged_labels, record.unjudged) == (None, [(1, 0)])
