import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_reegat.cli.convert import convert
from spacy_reegat.data import DataError, Entity, Link, Record
from spacy_reegat.output import to_networkx, write


def document(line, links=(), id=None):
    """From mentions such as "Ruiz/PER", "she/_REF/cluster" or "Ruiz/PER/cluster/kb_id"."""
    item = Record("", relations=[Link(*link) for link in links], id=id)
    for mention in line.split("; "):
        text, label, cluster, kb_id = [*mention.split("/"), "", ""][:4]
        start, item.text = len(item.text), f"{item.text}{text}; "
        item.entities.append(Entity(start, start + len(text), label, kb_id, cluster))
    return item


def corpus(lines):
    return [document(line, id=number) for number, line in enumerate(lines.split(" | "))]


def counts(lines, **options):
    graph = to_networkx(corpus(lines), keep_all=True, **options)
    return "; ".join(f"{key}={count}" for key, count in sorted(graph.nodes(data="count")))


MERGES = {
    "Marta Ruiz/PER; Ruiz/PER | MARTA\nRUIZ/PER | Dr Marta Ruiz/PER": "Marta Ruiz (PER)=4",
    "Marta Ruiz/PER; Ruiz/PER | Ruiz/PER | Ruiz/PER": "Marta Ruiz (PER)=2; Ruiz (PER)=1; "
    "Ruiz (PER) 2=1",
    "Marta Ruiz/PER; Ruiz/PER; Ruiz/ORG | Marta Ruiz/ORG": "Marta Ruiz (PER)=4",
    "Marta Ruiz\n\nMarta Ruiz/PER | Marta Ruiz/PERSON": "Marta Ruiz (PER)=2",
    "Henry Pell/PER; Pell/PER; Pell Motor/ORG; Pell/ORG": "Henry Pell (PER)=2; Pell Motor (ORG)=2",
    "Vigo/LOC; Vigo United/ORG; Vigo/ORG | Vigo/ORG": "Vigo (LOC)=1; Vigo United (ORG)=2; "
    "Vigo (ORG)=1",
    "Pell Air/ORG; Pell/ORG | Pell Air/ORG | Pell/ORG": "Pell Air (ORG)=4",
    "Pell Group/ORG; Pell/ORG | Pell/ORG | Pell/LOC": "Pell Group (ORG)=3; Pell (LOC)=1",
    "Great Air Post/ORG; GAP/ORG | Gap Inc./ORG": "Great Air Post (ORG)=2; Gap Inc. (ORG)=1",
    "Ola Berg/PER | Ola Berg Ltd/ORG": "Ola Berg (PER)=1; Ola Berg Ltd (ORG)=1",
    "Société Lund/ORG | Socie\u0301te\u0301 Lund S.A./ORG": "Société Lund S.A. (ORG)=2",
    "N.J./LOC | New Jersey/LOC | NJ/LOC | NJ/ORG": "New Jersey (LOC)=3; NJ (ORG)=1",
    "French/LOC | French/NORP | French/MISC": "France (LOC)=2; French (MISC)=1",
    "Nordic Paper Union/ORG; NPU/ORG | NPU/ORG; NPU/ORG; NPU/ORG": "Nordic Paper Union (ORG)=5",
    "Pell Mills/ORG; Pell/ORG | Pell Air/ORG; Pell/ORG | Pell/ORG": "Pell (ORG)=1; "
    "Pell Air (ORG)=2; Pell Mills (ORG)=2",
    "Pell Labs/ORG; Pell/ORG | Pell/ORG; Pell/ORG; Pell/ORG": "Pell (ORG)=3; Pell Labs (ORG)=2",
    "Foreign Ministry/ORG | Foreign Ministry/ORG": "Foreign Ministry (ORG)=1; "
    "Foreign Ministry (ORG) 2=1",
    "May 7, 2009/TIME; Monday/TIME | 7 May 2009/TIME; Monday/TIME": "7 May 2009 (TIME)=2; "
    "Monday (TIME)=1; Monday (TIME) 2=1",
    "lung cancer/Disease; cancer/Disease | Cancer/Disease; cancer/Sign": "Cancer (Disease)=2; "
    "cancer (Sign)=1; lung cancer (Disease)=1",
    "Ola Berg/PER/1; Berg/PER/2; Berg/PER/2": "Ola Berg (PER)=1; Berg (PER)=2",
    "Ola Berg/PER/1; the old painter/_REF/1 | Ann Lund/PER/1": "Ann Lund (PER)=1; Ola Berg (PER)=2",
    "the firm/_REF/1; it/_REF/1 | the firm/_REF/1": "the firm (_REF)=2; the firm (_REF) 2=1",
    "Ola Berg/PER//Q1; Berg/PER | O. Berg/PER//Q1 | Ola Berg/PER//NIL": "Q1=4",
    "Vigo/LOC/1/Q1; Vigo/LOC/1/Q2 | Vigo/LOC": "Q1=1; Q2=1; Vigo (LOC)=1",
}


@pytest.mark.parametrize("lines", MERGES)
def test_one_node_for_one_thing(lines):
    found = counts(lines)
    assert sorted(found.split("; ")) == sorted(MERGES[lines].split("; "))


def test_a_node_has_its_fullest_name_its_aliases_and_its_commonest_type():
    lines = "Pell/LOC/1; PELL MILLS/ORG/1; **Pell Mills**/ORG/1; Pell/ORG/1; the big firm/_REF/1"
    assert dict(to_networkx(corpus(lines), keep_all=True).nodes(data=True)) == {
        "Pell Mills (ORG)": {
            **{"label": "Pell Mills", "type": "ORG", "count": 5},
            "aliases": ["Pell", "PELL MILLS"],
        }
    }


def test_merging_never_swallows_a_fact_between_namesakes():
    items = [
        document("Henry Pell/PER; Pell/ORG; Pell/PER", [(1, 0, "founded_by")]),
        document("Ola Berg/PER; Ola Berg/ORG", [(1, 0, "founded_by")]),
        document("Lund Paper/ORG; Lund/ORG", [(0, 1, "parent_organization")]),
    ]
    assert list(to_networkx(items).edges()) == [
        ("Pell (ORG)", "Henry Pell (PER)"),
        ("Ola Berg (ORG)", "Ola Berg (PER)"),
        ("Lund Paper (ORG)", "Lund (ORG)"),
    ]


@pytest.mark.parametrize(
    ("labels", "kept"),
    [
        (("subsidiary", "parent_organization"), ("B", "A", "parent_organization")),
        (("P355", "P749"), ("B", "A", "P749")),
        (("spouse", "spouse"), ("A", "B", "spouse")),
        (("child", "mother"), ("B", "A", "mother")),
    ],
)
def test_a_fact_and_its_inverse_are_one_edge(labels, kept):
    links = [(0, 1, labels[0], 0.9), (1, 0, labels[1], 0.6), (0, 2, "loop")]
    item = document("A/X//A; B/X//B; A/X//A; C/X//C", links)
    graph = to_networkx(item)
    assert (list(graph), list(graph.edges)) == (["A", "B"], [kept])
    assert (graph.edges[kept]["count"], graph.edges[kept]["score"]) == (1, 0.9)
    everything = to_networkx(item, keep_all=True)
    assert (len(everything), everything.number_of_edges()) == (3, 3)


def test_a_graph_has_one_label_of_a_pair_and_no_label_that_was_not_found():
    def labels(*links):
        return [label for *_, label in to_networkx(document("A/X; B/X; C/X", links)).edges]

    assert labels((0, 1, "has_part"), (1, 2, "part_of")) == ["part_of", "part_of"]
    assert labels((0, 1, "has_part")) == ["has_part"]


def test_aliases_merge_and_split(tmp_path):
    lines = "Pell Inc./ORG/1; it/_REF/1; Vigo/LOC//Q1 | Halden/ORG; Vigo/LOC//Q1 | Lund AB/ORG | "
    lines += "Lund Inc./ORG; Ruiz/PER | Marta Ruiz/PER; Ruiz/LOC/1"
    rows = "\ufeffMy names\r\nName;ALIAS;Document;type\r\nHalden;pell\r\n;;;\r\nLund AB;\r\n"
    (path := tmp_path / "a.csv").write_text(
        rows + "Vigo, Indiana;Vigo;1\r\nMarta Ruiz;Ruiz;;PER", "utf-8", newline=""
    )
    assert counts(lines, aliases=path).split("; ") == [
        *["Halden (ORG)=3", "Lund AB (ORG)=1", "Lund Inc. (ORG)=1", "Marta Ruiz (PER)=2"],
        *["Q1=1", "Ruiz (LOC)=1", "Vigo, Indiana (LOC)=1"],
    ]
    assert counts("Bo/PER | Bo/PER | Ola Berg/PER//Q1", aliases={"Ola Berg": ["Bo"]}) == "Q1=3"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("A,B", "a.csv: an alias file is a CSV with the columns name and alias"),
        ("name,alias,doc", "line 1: there is no column 'doc'"),
        ("name,alias\nA,C\nB,c", "line 3: 'c' is given to both 'A' and 'B'"),
        ("name,alias\nA,B\nB,C", "line 3: 'B' is both a name and an alias of 'A'"),
        ("name,alias\n,B", "line 2: the row has no name"),
    ],
)
def test_a_bad_alias_file_is_explained(tmp_path, rows, message):
    (tmp_path / "a.csv").write_text(rows)
    with pytest.raises(DataError, match=re.escape(message)):
        to_networkx([], aliases=tmp_path / "a.csv")


def test_the_command_takes_both_options_for_graphs_only(tmp_path):
    source, aliases = tmp_path / "in.jsonl", tmp_path / "a.csv"
    write(document("Pell/ORG; Vigo/LOC; Oslo/LOC", [(0, 1, "in")]), source)
    aliases.write_text("name,alias\nHalden,Pell")
    convert([source], tmp_path / "g.graphml", aliases=aliases, keep_all=True)
    ids = re.findall('node id="(.*?)"', (tmp_path / "g.graphml").read_text())
    assert ids == ["Halden (ORG)", "Vigo (LOC)", "Oslo (LOC)"]
    with pytest.raises(ValueError, match="shape a graph"):
        convert([source], tmp_path / "g.csv", aliases=aliases)


MENTIONS = st.tuples(
    st.sampled_from(["Pell", "Pell Group", "PG", "Ola Pell", "O. Pell", "French", "it", "*"]),
    st.sampled_from(["PER", "ORG", "LOC", "MISC", "TIME", "X", "_REF"]),
    st.sampled_from(["", "", "1", "2"]),
    st.sampled_from(["", "", "", "Q1", "Q2"]),
).map("/".join)


@given(st.lists(st.lists(MENTIONS, min_size=2, max_size=6), max_size=5), st.booleans())
def test_no_mention_or_relation_is_lost(lines, has_aliases):
    items = [document("; ".join(line), [(0, 1, f"r{i}")]) for i, line in enumerate(lines)]
    graph = to_networkx(items, keep_all=True, aliases={"Halden": ["PG"]} if has_aliases else None)
    assert sum(dict(graph.nodes(data="count")).values()) == sum(map(len, lines))
    assert graph.number_of_edges() == len(items)
    tidy = to_networkx(items)
    assert all(degree for _, degree in tidy.degree) and all(a != b for a, b, _ in tidy.edges)


def test_time_is_linear_when_all_share_a_short_name():
    def seconds(count):
        lines = (f"Pell Works{i}x/ORG; Pell/ORG; Ola{i}x Berg/PER" for i in range(count))
        items = [document(line, [(2, 1, "employer", 1, (0, 4))]) for line in lines]
        began = time.process_time()
        to_networkx([*items, document("Pell/ORG")])
        return time.process_time() - began

    assert seconds(2000) < 24 * seconds(250)


@pytest.mark.parametrize(
    ("outer", "inner", "nodes"),
    [("Union of Rail Workers", "RMT", 1), ("PLM", "Pell Mills", 1), ("Pell Mills", "NYSE", 2)],
)
def test_an_acronym_in_brackets_is_the_name_beside_it(outer, inner, nodes):
    start = len(outer) + 2
    entities = [Entity(0, len(outer), "ORG"), Entity(start, start + len(inner), "ORG")]
    assert len(to_networkx(Record(f"{outer} ({inner})", entities), keep_all=True)) == nodes


def test_a_predicted_fact_parts_a_name_from_the_one_in_its_brackets():
    entities, links = [Entity(0, 4, "ORG"), Entity(6, 8, "ORG")], [Link(0, 1, "owned_by", 0.9)]
    assert list(to_networkx(Record("Pell (XQ)", entities, links)).edges()) == [
        ("Pell (ORG)", "XQ (ORG)")
    ]
