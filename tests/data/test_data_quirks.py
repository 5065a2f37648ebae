"""What is particular to each format."""

import json

import pytest
import spacy
from spacy.tokens import DocBin, Span

from spacy_reegat import Relation
from spacy_reegat.data import DataError, Report, read_records

TEXT = "Ada met Lin at Acme."
TUTORIAL_KEY = ("._.", "rel", None, None)


@pytest.fixture
def report():
    return Report()


@pytest.fixture
def read(tmp_path, report):
    def read(content, name="export"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / name).write_bytes(text.encode())
        return list(read_records(tmp_path / name, report=report))

    return read


def words(record):
    return [record.text[entity.start : entity.end] for entity in record.entities]


def facts(record):
    return [(words(record)[r.head], r.label, words(record)[r.tail]) for r in record.relations]


def notes(report):
    return {reason.partition(":")[0]: count for reason, count in report.notes.items()}


def region(name, start, end, text, labels=("PER",)):
    value = {"start": start, "end": end, "text": text, "labels": labels}
    return {"id": name, "type": "labels", "value": value}


def annotation(labels=("met",), direction="right", **fields):
    link = {"type": "relation", "from_id": "a", "to_id": "b", "direction": direction}
    result = [link | {"labels": labels}, region("a", 0, 3, "Ada"), region("b", 8, 11, "Lin")]
    return {"result": result, **fields}


def task(*annotations, **data):
    return {"data": data or {"text": TEXT}, "annotations": annotations}


@pytest.mark.parametrize(
    ("labels", "direction", "expected"),
    [
        (["met"], "left", [("Lin", "met", "Ada")]),
        (["met"], "bi", [("Ada", "met", "Lin"), ("Lin", "met", "Ada")]),
        (["met", "knows"], "right", [("Ada", "knows", "Lin"), ("Ada", "met", "Lin")]),
        ([], "right", [("Ada", "RELATED", "Lin")]),
        (["no_relation"], "right", []),
    ],
)
def test_label_studio_directions_and_labels(read, labels, direction, expected):
    assert facts(read([task(annotation(labels, direction))])[0]) == expected


def test_label_studio_keeps_one_annotation_a_task(read, report):
    old, new = annotation(["old"], updated_at="2024"), annotation(["new"], updated_at="2025")
    cancelled = annotation(["cancelled"], updated_at="2026", was_cancelled=True)
    truth = annotation(["truth"], updated_at="2020", ground_truth=True)
    predicted = task() | {"predictions": [annotation()]}
    records = read([task(new, old, cancelled), task(truth, new), task(cancelled), predicted])
    assert [record.relations[0].label for record in records] == ["new", "truth"]
    assert notes(report) == {
        "further annotation of a task": 3,
        "cancelled task": 1,
        "task with predictions but no annotation": 1,
    }


def test_label_studio_finds_the_text_under_any_key(read):
    (record,) = read([task(annotation(), source="a rather long name of a newspaper", body=TEXT)])
    assert (record.text, list(record.meta)) == (TEXT, ["source"])


def test_label_studio_task_with_no_regions_has_the_field_of_the_others(read):
    address = "https://example.org/Ada/Lin/a-long-address"
    empty = task({"result": []}, url=address, title="A long, long title", body="Hm.")
    records = read([empty, task(annotation(), url=address, title="Ada, Lin", body=TEXT)])
    assert [record.text for record in records] == ["Hm.", TEXT]
    with pytest.raises(DataError, match="which of the fields .* --column text=FIELD"):
        read([empty])


@pytest.mark.parametrize(
    ("text", "start"),
    [("🎉🎉 Ada Lin", 3), ("🎉🎉 Ada Lin", 5), ("a\r\nb\r\nAda Lin", 4), ("🎉🎉\r\nAda\nLin", 5)],
)
def test_quotes_settle_how_emoji_and_crlf_were_counted(read, text, start):
    quote = text[-7:].replace("\n", "\\n")
    (record,) = read([task({"result": [region("a", start, start + 7, quote)]}, text=text)])
    assert words(record) == [text[-7:]]


@pytest.mark.parametrize("start", [6, 4, 2], ids=["utf-16", "code-points", "graphemes"])
def test_doccano_offsets_after_emoji(read, start):
    span = {"id": 1, "start_offset": start, "end_offset": start + 7, "label": "PER"}
    assert words(read({"text": "👩‍🔬 Adaline Lovelace", "entities": [span]})[0]) == ["Adaline"]


def test_doccano_is_recognised_after_an_unannotated_record(read, report):
    span = {"id": 1, "start_offset": 0, "end_offset": 2, "label": "PER"}
    records = read([{"text": "Hm.", "entities": []}, {"text": TEXT, "entities": [span]}])
    assert [words(record) for record in records] == [[], ["Ad"]]
    assert set(notes(report)) == {
        "doc with no annotations",
        "entity that starts or ends inside a word",
    }


def test_prodigy_keeps_the_last_accepted_answer(read, report):
    def answer(label, answer):
        spans = [{"start": 0, "end": 3, "token_end": 0, "label": "PER"}]
        link = {"head": 0, "child": 2, "child_span": {"start": 8, "end": 11, "label": None}}
        links = [link | {"label": label}]
        return {"text": TEXT, "spans": spans, "relations": links, "answer": answer}

    (record,) = read([answer("old", "accept"), answer("new", "accept"), answer("bad", "ignore")])
    assert facts(record) == [("Ada", "new", "Lin")]
    assert [entity.label for entity in record.entities] == ["PER", "ENTITY"]
    assert notes(report)["task with the answer 'ignore'"] == 1
    assert notes(report)["earlier annotation of a repeated text"] == 1
    only_spans = {"text": TEXT, "spans": [], "answer": "accept"}
    assert read([answer("new", "accept"), only_spans]) == [record]
    assert read([answer("new", "accept"), only_spans | {"answer": "reject"}]) == [record]
    assert read([answer("new", "accept"), answer("new", "reject")]) == []
    assert read([only_spans])[0].judged_labels == []


def test_prodigy_argument_with_a_stale_label_is_the_listed_span(read):
    ada, lin = {"start": 0, "end": 3, "label": "PER"}, {"start": 8, "end": 11, "label": "PER"}
    link = {"head_span": ada, "child_span": lin | {"label": "LOC"}, "label": "met"}
    (record,) = read([{"text": TEXT, "spans": [ada, lin], "relations": [link]}])
    assert (words(record), facts(record)) == (["Ada", "Lin"], [("Ada", "met", "Lin")])


@pytest.mark.parametrize(("bom", "shift"), [("", 0), ("\ufeff", 0), ("\ufeff", 1)])
def test_brat_offsets_with_a_byte_order_mark(read, tmp_path, bom, shift):
    (tmp_path / "a.txt").write_text(bom + "Ada met ex- and new bosses", "utf-8")
    lines = "T1\tPER {} {}\tAda\nT2\tPER {} {};{} {}\tex-bosses"
    (record,) = read(lines.format(*(offset + shift for offset in (0, 3, 8, 11, 20, 26))), "a.ann")
    assert words(record) == ["Ada", "ex- and new bosses"]


def test_treebank_brackets_become_brackets(read):
    row = {"token": ["Ada", "-LRB-", "Acme", "-RRB-"], "relation": "of"}
    (record,) = read([row | {"subj_start": 0, "subj_end": 0, "obj_start": 2, "obj_end": 2}])
    assert (record.text, facts(record)) == ("Ada ( Acme )", [("Ada", "of", "Acme")])


@pytest.mark.parametrize(
    ("string", "text", "found"),
    [
        ("US", "They told us", None),
        ("IT", "It broke", None),
        ("AIDS", "Hearing aids", None),
        ("Ada", "Adam left", None),
        ("US", "they sued the us", "us"),
        ("ACME", "At Acme", "Acme"),
        ("O'Neil", "Ask O’Neil", "O’Neil"),
        ("Malmö", "In Malmo", "Malmo"),
        ("Malmo", "In Malmo\u0308", "Malmo\u0308"),
        ("Lodz-West", "ﬁne ŁÓDŹ–West", "ŁÓDŹ–West"),
    ],
)
def test_table_matches_whole_words_through_spelling(read, string, text, found):
    rows = ["text,head,tail,label", *[f"{text} or bo or cy,bo,cy,{n}" for n in "ab"]]
    (record,) = read("\n".join([*rows, f"{text} or bo or cy,{string},bo,r"]))
    assert [head for head, label, _ in facts(record) if label == "r"] == [found] * bool(found)


def test_an_entitys_type_is_its_label(read):
    (record,) = read({"text": TEXT, "entities": [{"start": 0, "end": 3, "type": "PER"}]})
    assert record.entities[0].label == "PER"


def test_brat_events_fragments_and_identities(read, report, tmp_path):
    (tmp_path / "a.txt").write_text("Ada picked Lin up at Acme.")
    lines = ["R1\tplace Arg2:T4 Arg1:E1\t", "T1\tPER 0 3\tAda", "T2\tact 4 10;15 17\tpicked up"]
    lines += ["T3\tPER 11 14\tLin", "T4\tbig firm 2 21 25\tAcme", "E1\tact:T2 agent:T1"]
    lines += ["N1\tReference T4 Wiki:7\tAcme", "*\tAlias T1 T3", "A1\tPast E1", "#1\tNote T1\thm"]
    (record,) = read("\n".join(lines), "a.ann")
    assert facts(record) == [("picked Lin up", "place", "Acme")]
    assert [entity.cluster for entity in record.entities] == ["T1", "", "T1", ""]
    assert (record.entities[3].label, record.entities[3].kb_id) == ("big firm 2", "Wiki:7")
    assert notes(report) == {
        "discontinuous entity": 1,
        "argument of an event": 1,
        "equivalence": 1,
        "attribute or note": 2,
    }
    assert list(read_records(tmp_path / "a.txt")) == list(read_records(tmp_path)) == [record]


def test_pubtator_composite_and_absent_concepts(read, report):
    lines = ["5|t|Zinc, V6E", "5|a|eye or ear pain", "5\t0\t4\tZinc\tChemical\tC1"]
    lines += ["5\t6\t9\tV6E\tSequenceVariant\tp|SUB|V|6|E", "5\t21\t25\tpain\tDisease\t-1\t"]
    lines += ["5\t10\t25\teye or ear pain\tDisease\tD1|D2\teye pain|ear pain"]
    (record,) = read("\n".join([*lines, "5\tCID\tC1\tD2", "5\tCID\tC9\tD1"]))
    assert [e.cluster for e in record.entities] == ["C1", "p|SUB|V|6|E", "", "D1", "D2"]
    assert [(link.head, link.tail) for link in record.relations] == [(0, 4)]
    assert notes(report) == {"bad relation": 1}


def test_white_space_tokens_keep_their_positions(read):
    row = {"token": ["Ada", "\n ", "", "met", "Lin"], "h": {"pos": [0, 2]}, "t": {"pos": [4, 5]}}
    related, unrelated = read([row | {"relation": "met(e2,e1)"}, row | {"relation": "NA"}])
    assert (facts(related), related.judged) == ([("Lin", "met", "Ada")], [(0, 1), (1, 0)])
    assert (facts(unrelated), unrelated.judged) == ([], [(0, 1)])


def test_webnlg_takes_every_whole_token_occurrence(read):
    triples = [["York", "in", "York"]]
    (record,) = read([{"text": "York , Yorkshire , York-born , York", "triple_list": triples}])
    assert [(e.start, e.cluster) for e in record.entities] == [(0, "York"), (31, "York")]
    assert facts(record) == [("York", "in", "York")]
    assert record.sentences is None  # or a model would learn that no relation crosses a sentence


@pytest.mark.parametrize("separator", [",", ";", "\t", ", "])
def test_table_as_people_save_it(read, separator):
    rows = [["My labels"], [], ["Subject", "RELATION", "Object", "Sentence", "Head type"]]
    rows += [["ada", "met", "Lin ", TEXT, "PER"], [""] * 5, ["Lin", "", "Acme", f'"{TEXT} "']]
    (record,) = read("\r\n".join(separator.join(row) for row in rows))
    assert (words(record), facts(record)) == (["Ada", "Lin", "Acme"], [("Ada", "met", "Lin")])
    assert [entity.label for entity in record.entities] == ["PER", "ENTITY", "ENTITY"]


def test_table_strings_that_stand_twice_or_not_at_all(read, report):
    rows = [
        "Ada left York for New York and Ada stayed,Ada,left,York",
        "阿达加入了华为,阿达,in,华为",
    ]
    rows += [rows[0].replace("left,York", f"in,{city}") for city in ("New York", "Rome")]
    english, chinese = read("\n".join(["text,head,label,tail", *rows]))
    assert (words(english), english.level) == (["Ada", "York", "New York", "Ada"], "entity")
    assert (facts(chinese), chinese.level) == ([("阿达", "in", "华为")], "mention")
    assert notes(report) == {"bad row": 1}


def test_table_offsets_pick_one_occurrence(read):
    (record,) = read(
        "text,head,tail,label,head_start,head_end\nAda and Ada met Lin,Ada,Lin,met,8,11"
    )
    assert [entity.start for entity in record.entities] == [8, 16]


def tutorial_file(path, relations, **options):
    doc = spacy.blank("en")("Ada Byron met Lin")
    doc.ents = [doc.char_span(0, 9, "PER"), doc.char_span(14, 17, "PER")]
    doc.user_data[TUTORIAL_KEY] = relations
    DocBin(docs=[doc], **options).to_disk(path)
    return path


def test_rel_component_files(tmp_path):
    relations = {(0, 3): {"met": 1.0, "is": 0.0}, (3, 0): {"met": 0.0, "is": 0.0}}
    (record,) = read_records(tutorial_file(tmp_path / "a.spacy", relations, store_user_data=True))
    assert (facts(record), len(record.tokens)) == ([("Ada Byron", "met", "Lin")], 4)
    path = tutorial_file(tmp_path / "b.spacy", {(1, 3): {"met": 1.0}}, store_user_data=True)
    with pytest.raises(DataError, match="doc 1: .* token 1, where no entity starts"):
        list(read_records(path))


def test_docbin_without_user_data_names_the_cause(tmp_path, report):
    list(read_records(tutorial_file(tmp_path / "a.spacy", {}), report=report))
    with pytest.raises(DataError, match="no relations.*store_user_data=True"):
        report.require_relations()


ADA = {"text": TEXT, "entities": [{"start": 0, "end": 3}]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "the file is empty"),
        ("[]", "holds no records"),
        ("text,head,label\n", "needs a header with the columns text, head, tail, label"),
        ("text,head,tail,label\nAda, she said, met Lin,Ada,Lin,met", "line 2: .* 6 cells"),
        ('text,head,tail,label\n"Hi" said Ada,Ada,Hi,said', "line 2: .*double quote"),
        ("text,head,tail,label\n,Ada,Lin,met", "line 2: the row has no text"),
        ('1\t"<e1>Ada</e1> met <e2>Lin</e2>"', "line 1: no label follows"),
        ({"words": []}, r"has the fields \['words'\]"),
        ('{"text": ""}\n\n{"text": ', "line 3: this is not valid JSON"),
        ('{"text": ' + "[" * 100_000, "nested too deeply"),
        ('{"text": "", "meta": {"a": ' + "[" * 60 + "]" * 60 + "}}", "more than 50 deep"),
        ({"text": "a\ud83d"}, "half of a surrogate pair"),
        (ADA | {"version": 2}, "Upgrade spacy-reegat"),
        (ADA | {"tokens": [[0, 3]]}, "no token covers"),
        (ADA | {"relations": [{"head": 0, "tail": -1, "label": "r"}]}, "-1, which is missing"),
        ([ADA, {"text": "A", "entities": ADA["entities"]}], "record 2: .* offsets 0-3"),
        ([task({"result": [region("a", 1, 4, "Ada")]})], "'Ada' has offsets 1-4, .* is 'da '"),
        ([task({"result": annotation()["result"][:2]})], "entity 'b', which is missing"),
        ([{"text": TEXT, "label": [], "annotator": 1, "annotation_id": 1}], "JSON-MIN"),
        ([task(annotation(), text="https://example.org/a.txt")], "address .* in place of its text"),
        ([task({"result": [{"type": "hypertextlabels"}]}, html="<p>A</p>")], "a HyperText tag"),
        ([task({"result": [{"type": "paragraphlabels"}]}, turns=[{}])], "a Paragraphs tag"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_bad_input_names_the_file_and_the_cause(read, content, message):
    with pytest.raises(DataError, match=f"(?s)export.*{message}"):
        read(content)


def test_unreadable_files(tmp_path, monkeypatch):
    path = tmp_path / "a.csv"
    path.write_bytes("text,head,tail,label\nZoë".encode("cp1252"))
    with pytest.raises(DataError, match="line 2: this is not UTF-8"):
        list(read_records(path))
    with pytest.raises(DataError, match="no format 'excel'"):
        list(read_records(path, format="excel"))
    monkeypatch.setattr("spacy_reegat.data.source.MAX_BYTES", 10)
    with pytest.raises(DataError, match="more than 10 bytes"):
        list(read_records(path))


def test_a_span_group_of_any_name_holds_entities(tmp_path):
    doc = spacy.blank("en")("Acme of Oslo hired Ada")
    doc.spans["sc"] = [Span(doc, 0, 3, "ORG"), Span(doc, 2, 3, "LOC"), Span(doc, 4, 5, "PER")]
    doc._.relations = [Relation(doc.spans["sc"][0], doc.spans["sc"][1], "based_in")]
    DocBin(store_user_data=True, docs=[doc]).to_disk(tmp_path / "a.spacy")
    report = Report()
    (record,) = read_records(tmp_path / "a.spacy", report=report)
    assert [entity.label for entity in record.entities] == ["ORG", "LOC", "PER"]
    assert "span group 'sc': read as entities" in report.summary()
