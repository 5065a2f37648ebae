"""Tasks for annotation tools: what each tool gets, and what comes back after corrections."""

import json
from xml.etree import ElementTree

import pytest

from spacy_reegat.cli.convert import convert
from spacy_reegat.cli.extract import extract
from spacy_reegat.data import Entity, Link, Record, read_records
from spacy_reegat.output import Labels, write

TEXT = "🎉 Ada\nByron joined Acme."
ADA, ACME = Entity(2, 11, "PER", "Q7259", "a"), Entity(19, 23, "ORG")
RECORD = Record(TEXT, [ADA, ACME], [Link(0, 1, "works for", 0.6)], "n1", {"year": 1843}, judged=[])
CORRECTED = Record(TEXT, [ADA, ACME], [Link(1, 0, "works for")], "n1", {"year": 1843})


def task_for(tool, path, **options):
    write(RECORD, path, to=tool, **options)
    return json.loads(path.read_text("utf-8"))


def read_export(path, task):
    path.write_text(json.dumps(task))
    return list(read_records(path))


def test_label_studio(tmp_path):
    labels = Labels(["LOC"], ['$text "<b>'])
    (task,) = task_for("label-studio", tmp_path / "a.json", labels=labels)
    view = ElementTree.parse(tmp_path / "a.config.xml").getroot()
    assert [x.get("value") for x in view.iter("Label")] == ["LOC", "ORG", "PER"]
    assert [x.get("value") for x in view.iter("Relation")] == ['_text "<b>', "works for"]
    assert read_export(tmp_path / "b.json", task | {"id": 9, "annotations": []}) == []
    result = task["predictions"][0]["result"]
    result[-1]["direction"] = "left"
    export = task | {"id": 9, "annotations": [{"result": result}]}
    assert read_export(tmp_path / "b.json", export) == [CORRECTED]


def test_doccano(tmp_path):
    task = task_for("doccano", tmp_path / "a.jsonl")
    assert [(e["start_offset"], e["end_offset"]) for e in task["entities"]] == [(3, 12), (20, 24)]
    task["relations"][0] |= {"from_id": 1, "to_id": 0}
    assert read_export(tmp_path / "b.jsonl", task | {"id": 9, "Comments": []}) == [CORRECTED]


def test_prodigy(tmp_path):
    task = task_for("prodigy", tmp_path / "a.jsonl")
    (link,), tokens = task["relations"], task["tokens"]
    assert [tokens[link[role]]["text"] for role in ("head", "child")] == ["Byron", "Acme"]
    assert [tokens[span["token_start"]]["start"] for span in task["spans"]] == [2, 19]
    link |= {"head_span": link["child_span"], "child_span": link["head_span"]}
    assert read_export(tmp_path / "b.jsonl", task | {"answer": "accept"}) == [CORRECTED]


def test_brat(tmp_path):
    write(RECORD, tmp_path, to="brat", labels=Labels([], ["works_for"]))
    lines = (tmp_path / "000001.ann").read_text("utf-8")
    assert lines.startswith("T1\tPER 2 5;6 11\tAda Byron\n")
    assert lines.endswith("R1\tworks_for_2 Arg1:T1 Arg2:T2\n")
    assert "\nworks_for_2\tArg1:<ENTITY>" in (tmp_path / "annotation.conf").read_text()
    (tmp_path / "000001.ann").write_text(lines.replace("T1 Arg2:T2", "T2 Arg2:T1"))
    assert list(read_records(tmp_path)) == [CORRECTED]


def test_no_file_is_lost_or_mixed_in(tmp_path):
    write([RECORD, RECORD], tmp_path / "brat", to="brat")
    with pytest.raises(FileExistsError, match="other documents, such as 000002.ann"):
        write(CORRECTED, tmp_path / "brat", to="brat", overwrite=True)
    assert list(read_records(tmp_path / "brat")) == [RECORD, RECORD]
    (tmp_path / "a.config.xml").write_text("mine")
    with pytest.raises(FileExistsError, match="a.config.xml already exists"):
        convert([tmp_path / "brat"], tmp_path / "a.json", to="label-studio")
    with pytest.raises(FileExistsError, match="a.config.xml already exists"):
        extract(["Ada left."], tmp_path / "a.json", to="label-studio")
    with pytest.raises(ValueError, match="must end in .jsonl"):
        write(RECORD, tmp_path / "a.csv", to="doccano")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.config.xml", "brat"]


@pytest.mark.parametrize(("tool", "name"), [("label-studio", "a.json"), ("doccano", "a.jsonl")])
def test_extract_offers_all_the_pipelines_labels(trained_dir, tmp_path, tool, name):
    extract(["Ada joined Acme."], tmp_path / name, to=tool, model=str(trained_dir))
    extract(["Ada joined Acme."], tmp_path / "plain.jsonl", model=str(trained_dir))
    assert list(read_records(tmp_path / name)) == list(read_records(tmp_path / "plain.jsonl"))
    assert ("reegat" in (tmp_path / name).read_text()) and not list(tmp_path.glob("*.partial"))
    if tool == "label-studio":
        config = (tmp_path / "a.config.xml").read_text()
        assert '"based_in"' in config and '"LOC"' in config


def test_a_sheet_keeps_a_heading_apart_from_the_text_that_it_is_related_to(tmp_path):
    text = "Ada Byron\nI work at\nAcme."
    entities = [Entity(0, 9, "PER"), Entity(20, 24, "ORG")]
    record = Record(text, entities, [Link(0, 1, "employer")], sentences=[(0, 9), (10, 25)])
    write([record], tmp_path / "t.csv", to="csv")
    (read,) = read_records(tmp_path / "t.csv")
    assert read.text == "Ada Byron\n\nI work at Acme." and len(read.relations) == 1
