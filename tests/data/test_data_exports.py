"""Downloads of several files, the formats that come in variants, and the options of reading."""

import json
import zipfile
from pathlib import Path

import pytest

from spacy_reegat.cli.convert import convert
from spacy_reegat.data import DataError, Report, read_records

FIXTURES = Path(__file__).parent / "fixtures"


def facts(records):
    found = []
    for record in records:
        words = [record.text[entity.start : entity.end] for entity in record.entities]
        found += [(words[r.head], r.label, words[r.tail]) for r in record.relations]
    return found


def saved(path, text):
    path.write_text(text, "utf-8")
    return path


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def test_doccanos_download_gives_each_text_once(tmp_path):
    first, second = map(json.loads, (FIXTURES / "doccano.jsonl").read_text("utf-8").splitlines())
    idle = {"entities": [], "relations": []}
    members = {
        "admin.jsonl": [first | idle, second | idle],
        "bo.jsonl": [first | {"relations": []}, second],
        "cy.jsonl": [first, second | idle],
    }
    files = {name: "\n".join(map(json.dumps, items)) for name, items in members.items()}
    report = Report()
    records = list(read_records(zipped(tmp_path / "a.zip", files), report=report))
    assert records == list(read_records(FIXTURES / "doccano.jsonl"))
    assert sorted(report.notes.values()) == [1, 3]


def test_inceptions_curated_document_wins(tmp_path):
    full = (FIXTURES / "webanno.tsv").read_text("utf-8")
    curated = full.replace("worked\\_for\t2-1", "_\t_")
    files = {"annotation/a.txt/bo.tsv": full, "curation/a.txt/CURATION_USER.tsv": curated}
    (record,) = read_records(zipped(tmp_path / "a.zip", files))
    assert (record.id, len(record.relations)) == ("a.txt", 2)


def test_zips_that_are_not_read(tmp_path, monkeypatch):
    with pytest.raises(DataError, match="a.xlsx: this is an Excel workbook"):
        list(read_records(zipped(tmp_path / "a.xlsx", {"xl/workbook.xml": ""})))
    table = (FIXTURES / "csv.csv").read_text("utf-8")
    path = zipped(tmp_path / "a.zip", {"a.csv": table})
    saved(tmp_path / "a.csv", table)
    assert list(read_records(tmp_path)) == list(read_records(path))
    monkeypatch.setattr("spacy_reegat.data.archive.MAX_BYTES", 10)
    with pytest.raises(DataError, match="the zip holds more than 10 bytes"):
        list(read_records(path))


def test_webanno_layers_stacked_entities_and_parts_of_tokens(tmp_path):
    built_in = "de.tudarmstadt.ukp.dkpro.core.api"
    lines = [
        "#FORMAT=WebAnno TSV 3.3",
        f"#T_SP={built_in}.POS|PosValue",
        f"#T_SP={built_in}.NamedEntity|identifier|value",
        f"#T_RL=custom.Tie|note|label|BT_{built_in}.NamedEntity",
        "#Sentence.id=one",
        "#Text=🎉Oslo-born a\\_b",
        "#Text=Oslo Bank",
        "1-1\t0-11\t🎉Oslo-born\tX\t_\t_\t_\t_\t_",
        "1-1.1\t2-6\tOslo\t_\tQ585\tLOC\t*\tborn\\|in\t1-2",
        "1-2\t12-15\ta\\_b\tX\t*\tPER\t_\t_\t_",
        "1-3\t16-20\tOslo\tX\t*[1]|*[2]\tORG[1]|LOC[2]\t*|*\tof|in\t1-2[0_1]|1-3[1_2]",
        "1-4\t21-25\tBank\tX\t*[1]\tORG[1]\t_\t_\t_",
    ]
    report = Report()
    (record,) = read_records(saved(tmp_path / "a.tsv", "\n".join(lines)), report=report)
    assert record.text == "🎉Oslo-born a_b\nOslo Bank"
    assert facts([record]) == [
        ("a_b", "born|in", "Oslo"),
        ("a_b", "of", "Oslo Bank"),
        ("Oslo Bank", "in", "Oslo"),
    ]
    assert [e.label + e.kb_id for e in record.entities] == ["LOCQ585", "PER", "ORG", "LOC"]
    assert "layer 'POS': left out" in report.notes


@pytest.mark.parametrize("extra", [0, 1], ids=["last-character", "next-character"])
def test_protein_corpora(tmp_path, extra):
    sentence = f"""<sentence text="Ras binds Raf &amp; Myc.">
        <entity id="a" charOffset="0-{2 + extra}" text="Ras" type="protein"/>
        <entity id="b" charOffset="10-{12 + extra}" text="Raf"/>
        <entity id="c" charOffset="16-{18 + extra}" text="Myc"/>
        <interaction e1="a" e2="b" type="binds"/>
        <pair e1="a" e2="c" interaction="True"/><pair e1="b" e2="c" interaction="False"/>
    </sentence>"""
    corpus = f"<corpus>{f'<document>{sentence}</document>' * 2}</corpus>"
    expected = [("Ras", "binds", "Raf"), ("Ras", "interaction", "Myc")]
    assert facts(read_records(saved(tmp_path / "a.xml", corpus))) == expected * 2
    with pytest.raises(DataError, match="declares entities"):
        list(read_records(saved(tmp_path / "a.xml", f'<!DOCTYPE a [<!ENTITY b "c">]>{corpus}')))


def test_drugprots_file_names_beside_other_tables(tmp_path):
    for file in (FIXTURES / "chemprot").iterdir():
        saved(tmp_path / file.name.replace("abstracts", "abstracs"), file.read_text("utf-8"))
    saved(tmp_path / "dev_gold_standard.tsv", "1\tCPR:1\tArg1:T1\tArg2:T2")
    expected = list(read_records(FIXTURES / "chemprot"))
    assert (
        list(read_records(tmp_path)) == list(read_records(tmp_path, format="chemprot")) == expected
    )


def test_glirels_wikidata_ids_are_no_types(tmp_path):
    item = {"tokenized_text": ["Oslo"], "ner": [[0, 0, "Q585", "Oslo"]]}
    (record,) = read_records(saved(tmp_path / "a.jsonl", json.dumps(item)))
    assert [(e.label, e.kb_id) for e in record.entities] == [("ENTITY", "Q585")]


def test_columns_by_number_and_by_name(tmp_path):
    path = saved(tmp_path / "a.csv", "sentence|Entity 1|entity2|label\nAda met Lin|Ada|Lin|met")
    assert facts(read_records(path)) == [("Ada", "met", "Lin")]
    saved(path, "Satz;text;Wer;Wen;label\nAda met Lin;other;Ada;Lin;met")
    convert([path], tmp_path / "b.jsonl", column=["text=satz", "head=Wer", "tail=Wen"])
    assert facts(read_records(tmp_path / "b.jsonl")) == [("Ada", "met", "Lin")]
    with pytest.raises(DataError, match="the columns text, Who, tail, label"):
        list(read_records(path, columns={"head": "Who"}))
    with pytest.raises(DataError, match="No column can be 'who'"):
        list(read_records(path, columns={"who": "Wer"}))


def test_undirected_labels_hold_both_ways(tmp_path, capsys):
    convert([FIXTURES / "pubtator.txt"], tmp_path / "a.jsonl", undirected=["based_in,basd_in"])
    found = facts(read_records(tmp_path / "a.jsonl"))
    assert len(found) == 4 and ("Zürich", "based_in", "Acme") in found
    assert "undirected label 'basd_in', which no relation has" in capsys.readouterr().out
    assert len(facts(read_records(tmp_path / "a.jsonl", undirected=["all"]))) == 6
