"""`reegat convert`, and the examples in the formats page."""

import json
import re
from pathlib import Path

import pytest

from spacy_reegat.cli.convert import convert
from spacy_reegat.data import DataError, read_records, record_from_json, record_to_json

FIXTURES = Path(__file__).parent / "fixtures"
PAGE = Path(__file__).parents[2] / "docs" / "formats.md"


def test_convert_joins_inputs_and_says_what_it_read(tmp_path, capsys):
    (tmp_path / "a.csv").write_text("text,head,tail,label\nAl joined Bo,Al,Bo,Works_For")
    inputs = [FIXTURES / "semeval.txt", FIXTURES / "brat", tmp_path / "a.csv"]
    convert(inputs, tmp_path / "out.spacy")
    summary = capsys.readouterr().out
    assert "Read 6 docs, 15 entities and 7 relations (semeval, brat, csv)." in summary
    assert re.search(r"2  works_for\n", summary)
    assert "'works_for' and 'Works_For' differ only in case" in summary
    assert re.search(r"1  pair labelled 'Other'.*\n.*semeval.txt, line 13", summary)
    assert len(list(read_records(tmp_path / "out.spacy"))) == 6


def test_no_relations_is_an_error_that_keeps_the_old_output(tmp_path):
    source, output = tmp_path / "in.jsonl", tmp_path / "out.jsonl"
    source.write_text('{"text": "Ada met Lin."}')
    output.write_text("old")
    with pytest.raises(DataError, match="in.jsonl: there are no relations in 1 doc"):
        convert([source], output, overwrite=True)
    assert output.read_text() == "old"
    convert([source], output, overwrite=True, allow_no_relations=True)
    assert json.loads(output.read_text())["text"] == "Ada met Lin."


def test_unknown_language_is_named(tmp_path):
    with pytest.raises(ValueError, match="the language 'klingon'"):
        convert([FIXTURES / "brat"], tmp_path / "out.spacy", lang="klingon")


def test_the_packages_own_csv_reads_back(tmp_path):
    spans = [{"start": 4, "end": 6, "label": "PER"}, {"start": 11, "end": 14, "kb_id": "Q1"}]
    item = {"text": "Hi. @a met Lin.", "entities": spans, "sentences": [[0, 3], [4, 15]]}
    item["relations"] = [{"head": 0, "tail": 1, "label": "met"}]
    (tmp_path / "in.jsonl").write_text(json.dumps(item))
    convert([tmp_path / "in.jsonl"], tmp_path / "out.csv")
    (record,) = read_records(tmp_path / "out.csv")
    assert record.text == "@a met Lin."
    assert [(e.start, e.label, e.kb_id) for e in record.entities] == [
        (0, "PER", ""),
        (7, "ENTITY", "Q1"),
    ]


def test_examples_in_the_formats_page(tmp_path, monkeypatch, capsys):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    item = json.loads(blocks["json"])
    assert record_to_json(record_from_json(item)) == item
    monkeypatch.chdir(tmp_path)
    Path("labels.csv").write_text(blocks["csv"])
    convert([Path("labels.csv")], Path("train.jsonl"))
    assert capsys.readouterr().out == blocks["console"].partition("\n")[2]
    exec(blocks["python"], {})
    assert "Relation('Ada' -works_for-> 'Acme', 1.00)" in capsys.readouterr().out
