import csv
import errno
import gzip

import networkx
import pytest
import rdflib
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st
from output_samples import MARKUP, awkward, curies, record
from rdflib import RDF, RDFS, Literal, Namespace

from spacy_reegat.data import Entity, Link, Record, read_records, record_to_doc
from spacy_reegat.output import to_networkx, write
from spacy_reegat.output.evidence import one_line, quoted_relations
from spacy_reegat.output.writing import WRITERS

WD = Namespace("http://www.wikidata.org/entity/")
WDT = Namespace("http://www.wikidata.org/prop/direct/")
OWN = Namespace("urn:reegat:")


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def assert_same_graph(path, records):
    expected, found = to_networkx(records), networkx.read_graphml(path, force_multigraph=True)
    assert dict(found.nodes(data=True)) == dict(expected.nodes(data=True))
    assert found.number_of_edges() == expected.number_of_edges()
    for head, tail, edge in found.edges(data=True):
        lists = {key: edge.get(key, "").splitlines() for key in ("sentences", "documents")}
        assert edge | lists == expected.edges[head, tail, edge["label"]]


def test_mentions_merge_by_kb_id_else_by_text_and_type():
    nlp = spacy.blank("en")
    records = [*curies(), record("Paris smiled.", [("Paris", "PER")])]
    graph = to_networkx(record_to_doc(item, nlp) for item in records)
    assert dict(graph.nodes(data="count")) == {
        "Q7186": 2,
        "Pierre (PER)": 2,
        "Paris (LOC)": 1,
        "Paris (PER)": 1,
    }
    assert graph.number_of_edges() == 3
    assert graph.edges["Q7186", "Pierre (PER)", "spouse"] == {
        "label": "spouse",
        "count": 2,
        "score": 0.75,
        "sentences": ["Marie Curie married Pierre.", "Curie wed Pierre; he taught in Paris."],
        "documents": ["a", "2"],
    }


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


def test_turtle_has_wikidata_names_and_evidence(tmp_path):
    write([*curies(), awkward()], tmp_path / "g.ttl")
    graph = rdflib.Graph().parse(tmp_path / "g.ttl")
    pierre = graph.value(WD.Q7186, WDT.P26)
    assert graph.value(pierre, RDFS.label) == Literal("Pierre")
    assert (pierre, OWN["relation:taught%20in"], OWN["entity:LOC:Paris"]) in graph
    statement = graph.value(None, RDF.subject, WD.Q7186)
    assert [graph.value(statement, OWN[key]).toPython() for key in ("count", "score")] == [2, 0.75]
    assert Literal("Marie Curie married Pierre.") in graph.objects(statement, OWN.sentence)
    assert (None, RDFS.label, Literal(MARKUP)) in graph


WORDS = st.text(min_size=1, max_size=8).filter(one_line)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(WORDS, WORDS, WORDS, WORDS, st.sampled_from(["", "http://", "Q"]), WORDS)
def test_any_text_reads_back_from_both_graph_formats(tmp_path_factory, a, b, kind, label, pre, kb):
    entities = [Entity(0, len(a), kind), Entity(len(a), len(a + b), kind, pre + kb)]
    item, folder = Record(a + b, entities, [Link(0, 1, label)], id=kb), tmp_path_factory.mktemp("g")
    write(item, folder / "g.graphml")
    assert_same_graph(folder / "g.graphml", item)
    write(item, folder / "g.ttl")
    labels = rdflib.Graph().parse(folder / "g.ttl").objects(None, RDFS.label)
    assert set(map(str, labels)) == set(map(one_line, (a, b, label)))


def test_neo4j_files_refer_to_each_other(tmp_path):
    write([*curies(), awkward()], tmp_path / "g.neo4j")
    nodes = {row[":ID"]: row for row in rows(tmp_path / "g.neo4j/nodes.csv")}
    first, *_, last = rows(tmp_path / "g.neo4j/relationships.csv")
    head = nodes[first[":START_ID"]]
    assert (head["name"], head[":LABEL"], head["kb_id"]) == ("Marie Curie", "Entity\tPER", "Q7186")
    assert (first[":TYPE"], first["count:long"], first["score:double"]) == ("spouse", "2", "0.75")
    assert first["sentences:string[]"].split("\t")[1] == "Curie wed Pierre; he taught in Paris."
    assert first["documents:string[]"] == "a\t2"
    assert nodes[last[":START_ID"]]["name"] == " =1+1"
    assert nodes[last[":END_ID"]]["name"] == MARKUP


def test_csv_has_a_row_for_each_relation_and_no_formulas(tmp_path):
    write([*curies(), awkward()], tmp_path / "t.csv")
    first, *others, last = rows(tmp_path / "t.csv")
    assert len(others) == 3
    assert list(first.values()) == [
        *["a", "Marie Curie", "PER", "spouse", "Pierre", "PER", "0.5"],
        *["Marie Curie married Pierre.", "11", "22", "31", "37", "Q7186", "", '{"year": 1895}'],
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


@pytest.mark.parametrize("ending", WRITERS)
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
