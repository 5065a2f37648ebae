import csv
import errno
import gzip
import sys
from xml.etree import ElementTree

import networkx
import pandas
import pytest
import rdflib
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from output_samples import MARKUP, awkward, curies, record, referring
from rdflib import RDF, RDFS, SKOS, XSD, Literal, Namespace

from spacy_reegat.data import Entity, Link, Record, read_records, record_to_doc
from spacy_reegat.output import check_output, render, to_dataframe, to_networkx, write
from spacy_reegat.output.evidence import one_line, quoted_relations
from spacy_reegat.output.table import print_table
from spacy_reegat.output.writing import GRAPH_WRITERS, WRITERS

WD = Namespace("http://www.wikidata.org/entity/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
OWN = Namespace("urn:reegat:")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_same_graph(path, records):
    expected, found = to_networkx(records), networkx.read_graphml(path, force_multigraph=True)
    nodes = {k: n | {"aliases": n["aliases"].splitlines()} for k, n in found.nodes(data=True)}
    assert nodes == dict(expected.nodes(data=True))
    assert found.number_of_edges() == expected.number_of_edges()
    for head, tail, edge in found.edges(data=True):
        lists = {key: edge.get(key, "").splitlines() for key in ("sentences", "documents")}
        assert edge | lists == expected.edges[head, tail, edge["label"]]


def test_a_graph_counts_mentions_and_sentences():
    nlp = spacy.blank("en")
    graph = to_networkx(record_to_doc(item, nlp) for item in curies())
    assert dict(graph.nodes(data="count")) == {
        "Q7186": 2,
        "Pierre Curie (PER)": 2,
        "Paris (LOC)": 1,
    }
    assert graph.number_of_edges() == 2
    assert graph.edges["Q7186", "Pierre Curie (PER)", "spouse"] == {
        "label": "spouse",
        "count": 2,
        "score": 0.75,
        "sentences": [
            "Marie Curie married Pierre Curie.",
            "Curie wed Pierre Curie; he taught in Paris.",
        ],
        "documents": ["a", "2"],
    }


@pytest.mark.parametrize("ending", [".csv", ".graphml", ".ttl", ".neo4j/relationships.csv"])
def test_every_writer_quotes_the_evidence(tmp_path, ending):
    write(referring(), tmp_path / f"out{ending}".partition("/")[0])
    text = (tmp_path / f"out{ending}").read_text("utf-8")
    assert "She was born in Vigo." in text and "Marta Ruiz spoke" not in text


def test_a_terminal_shows_evidence_under_its_rows(capsys):
    print_table([referring()])
    header, row, quote = capsys.readouterr().out.splitlines()
    assert header.index("Tail") == row.index("Vigo")
    assert quote.strip() == "“She was born in Vigo.”"


def test_parquet_is_the_data_frame(tmp_path):
    records = [*curies(), referring(), awkward()]
    write(records, tmp_path / "facts.parquet")
    facts = pandas.read_parquet(tmp_path / "facts.parquet")
    pandas.testing.assert_frame_equal(facts, to_dataframe(records))
    assert facts.iloc[0].tolist()[:11] == [
        *["Marie Curie", "spouse", "Pierre Curie", 0.75, 2],
        *["Curie wed Pierre Curie; he taught in Paris.", "2", "PER", "PER"],
        *["Q7186", "Pierre Curie (PER)"],
    ]
    assert facts["evidence"][2] == "She was born in Vigo." and facts["head"][3] == "=1+1"
    assert list(to_dataframe([]).columns) == list(facts.columns)


def test_a_missing_extra_is_named_before_the_work(tmp_path, monkeypatch):
    for module in ("pyarrow.parquet", "bokeh", "bokeh.resources"):
        monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(ImportError, match="Parquet needs pyarrow, which is in the 'graph' extra"):
        check_output(tmp_path / "facts.parquet")
    with pytest.raises(ImportError, match="needs bokeh"):
        render(curies(), network=True)
    assert "The network view needs bokeh" in render(curies())


def test_long_evidence_is_quoted_round_the_mention_in_it():
    text = "X came. " + "a " * 900 + "Y" + " b" * 900
    item = record(text, [("X", "P"), ("Y", "P")], [(0, 1, "r", 1, (8, len(text)))])
    [(_, quote)] = quoted_relations(item)
    assert quote == "…" + "a " * 150 + "Y" + " b" * 150 + "…"


def test_quotes_mark_what_they_leave_out():
    apart = record("Ada came. It rained. Bob left.", [("Ada", "P"), ("Bob", "P")], [(1, 0, "r")])
    assert [quote for _, quote in quoted_relations(apart)] == ["Ada came. … Bob left."]
    endless = record("a " * 900 + "X Y" + " b" * 900, [("X", "P"), ("Y", "P")], [(0, 1, "r")])
    [(_, quote)] = quoted_relations(endless)
    assert quote == "…" + "a " * 150 + "X Y" + " b" * 150 + "…"


def test_graphml_is_the_networkx_graph(tmp_path):
    records = [*curies(), awkward()]
    write(records, tmp_path / "g.graphml")
    assert_same_graph(tmp_path / "g.graphml", records)
    edges = ElementTree.parse(tmp_path / "g.graphml").iterfind(".//{*}edge")
    assert [edge.get("label") for edge in edges] == ["spouse", "taught in", "+" + MARKUP]


def test_turtle_has_wikidata_names_and_evidence(tmp_path):
    write([*curies(), awkward()], tmp_path / "g.ttl")
    graph = rdflib.Graph().parse(tmp_path / "g.ttl")
    pierre = graph.value(WD.Q7186, WDT.P26)
    assert graph.value(pierre, RDFS.label) == Literal("Pierre Curie")
    assert (pierre, OWN["relation:taught%20in"], OWN["entity:LOC:Paris"]) in graph
    statement = graph.value(None, RDF.subject, WD.Q7186)
    assert [graph.value(statement, OWN[key]).toPython() for key in ("count", "score")] == [2, 0.75]
    assert Literal("Marie Curie married Pierre Curie.") in graph.objects(statement, OWN.sentence)
    assert (None, RDFS.label, Literal(MARKUP)) in graph
    assert graph.value(WD.Q7186, SKOS.altLabel) == Literal("Curie")


@pytest.mark.parametrize(
    ("written", "value", "kind"),
    [
        ("7th of November 1867", "1867-11-07", XSD.date),
        ("Nov. 7, 1867", "1867-11-07", XSD.date),
        ("1867-11-07", "1867-11-07", XSD.date),
        ("Sept 1867", "1867-09", XSD.gYearMonth),
        ("1867", "1867", XSD.gYear),
        *((vague, None, None) for vague in ("late 1867", "31 June 1867", "01/02/1867", "1,867")),
    ],
)
def test_turtle_gives_date_properties_typed_literals(tmp_path, written, value, kind):
    entities = [("Ada", "PER", "Q1"), (written, "TIME"), ("Oslo", "LOC", "Q2")]
    links = [(0, 1, "date_of_birth"), (0, 2, "P19")]
    write(record(f"Ada, {written}, Oslo", entities, links), tmp_path / "g.ttl")
    graph = rdflib.Graph().parse(tmp_path / "g.ttl")
    assert graph.value(WD.Q1, WDT.P19) == WD.Q2
    assert graph.value(WD.Q1, WDT.P569) == (value and Literal(value, datatype=kind))
    assert ((WD.Q1, OWN["relation:date_of_birth"], None) in graph) == (value is None)


def test_namesakes_stay_apart_in_every_format(tmp_path):
    entities = [("Ruiz", "PER"), ("Vigo", "LOC")]
    records = [record("Ruiz of Vigo", entities, [(0, 1, "residence")])] * 2
    write(records, tmp_path / "g.graphml")
    assert len(networkx.read_graphml(tmp_path / "g.graphml")) == 3
    write(records, tmp_path / "g.ttl")
    assert len(set(rdflib.Graph().parse(tmp_path / "g.ttl").subjects(WDT.P551))) == 2


WORDS = st.text(min_size=1, max_size=8).filter(one_line)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(WORDS, WORDS, WORDS, WORDS, st.sampled_from(["", "http://", "Q"]), WORDS)
def test_any_text_reads_back_from_both_graph_formats(tmp_path_factory, a, b, kind, label, pre, kb):
    entities = [Entity(0, len(a), kind), Entity(len(a), len(a + b), kind, pre + kb)]
    item, folder = Record(a + b, entities, [Link(0, 1, label)], id=kb), tmp_path_factory.mktemp("g")
    write(item, folder / "g.graphml")
    assert_same_graph(folder / "g.graphml", item)
    write(item, folder / "g.ttl", keep_all=True)
    labels = rdflib.Graph().parse(folder / "g.ttl").objects(None, RDFS.label)
    assert set(map(str, labels)) == {
        *dict(to_networkx(item, keep_all=True).nodes(data="label")).values(),
        one_line(label),
    }


def test_neo4j_files_refer_to_each_other(tmp_path):
    write([*curies(), awkward()], tmp_path / "g.neo4j")
    nodes = {row[":ID"]: row for row in rows(tmp_path / "g.neo4j/nodes.csv")}
    first, *_, last = rows(tmp_path / "g.neo4j/relationships.csv")
    head = nodes[first[":START_ID"]]
    assert (head["name"], head[":LABEL"], head["kb_id"]) == ("Marie Curie", "Entity\tPER", "Q7186")
    assert (first[":TYPE"], first["count:long"], first["score:double"]) == ("spouse", "2", "0.75")
    assert (
        first["sentences:string[]"].split("\t")[1] == "Curie wed Pierre Curie; he taught in Paris."
    )
    assert first["documents:string[]"] == "a\t2"
    assert nodes[last[":START_ID"]]["name"] == " =1+1"
    assert nodes[last[":END_ID"]]["name"] == MARKUP
    assert head["aliases:string[]"] == "Curie"


@pytest.mark.parametrize(
    ("name", "guard"),
    [("-5,000", ""), ("+3%", ""), ("@pell, Inc.", ""), ("-SUM(A1)", " "), ("+cmd|'x'!A0", " ")],
)
def test_neo4j_guards_only_what_a_spreadsheet_would_call(tmp_path, name, guard):
    item = record(f"Pell: {name}", [("Pell", "ORG"), (name, "NUM")], [(0, 1, "profit")])
    write(item, tmp_path / "g.neo4j")
    assert rows(tmp_path / "g.neo4j/nodes.csv")[1]["name"] == guard + name


def test_csv_has_a_row_for_each_relation_and_no_formulas(tmp_path):
    write([*curies(), awkward()], tmp_path / "t.csv")
    first, *others, last = rows(tmp_path / "t.csv")
    assert len(others) == 3
    assert list(first.values()) == [
        *["a", "Marie Curie", "PER", "spouse", "Pierre Curie", "PER", "0.5"],
        *[
            "Marie Curie married Pierre Curie.",
            "11",
            "22",
            "31",
            "43",
            "Q7186",
            "",
            '{"year": 1895}',
        ],
    ]
    assert (last["head"], last["tail"], last["label"]) == ("'=1+1", MARKUP, "'+" + MARKUP)
    assert not any(cell.startswith(tuple("=+-@\t\r")) for cell in last.values())


@pytest.mark.parametrize("name", ["out.jsonl", "OUT.JSONL.gz", "out.spacy", "out.csv"])
def test_the_readers_take_what_was_written(tmp_path, name):
    path, nlp = tmp_path / "new" / name, spacy.blank("en")
    write([record_to_doc(item, nlp) for item in curies()], path)
    found = list(read_records(path))
    assert [[link.label for link in item.relations] for item in found] == [
        ["spouse", "spouse"],
        ["spouse", "taught in"],
    ]
    if name.endswith(".gz"):
        assert gzip.decompress(path.read_bytes()).count(b"\n") == 2


@pytest.mark.parametrize("ending", [*WRITERS, *GRAPH_WRITERS])
def test_existing_output_survives_refusal_and_failure(tmp_path, ending):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    def failing():
        yield awkward()
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / f"out{ending}"
    write(curies(), path)
    before = contents()
    with pytest.raises(FileExistsError, match="--overwrite"):
        write([], path)
    with pytest.raises(OSError, match=f"out{ending}: No space left on device. Free some"):
        write(failing(), path, overwrite=True)
    assert contents() == before
    write([], path, overwrite=True)
    assert contents().keys() == before.keys() and contents() != before


def test_wrong_arguments_are_explained(tmp_path):
    with pytest.raises(ValueError, match=r"must end in one of \.jsonl"):
        write([], tmp_path / "out.xlsx")
    with pytest.raises(TypeError, match=r"not str\. Call nlp"):
        write(["text"], tmp_path / "out.csv")
    (tmp_path / "folder.csv").mkdir()
    with pytest.raises(ValueError, match="is a folder"):
        write([], tmp_path / "folder.csv", overwrite=True)
