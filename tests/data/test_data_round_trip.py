"""Records, Docs and files give one another back."""

from functools import cache
from itertools import pairwise

import pytest
import spacy
import srsly
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_reegat import Relation, get_relations, set_relations
from spacy_reegat.data import (
    DataError,
    Entity,
    Link,
    Record,
    Report,
    doc_to_record,
    read_records,
    record_from_json,
    record_to_doc,
    record_to_json,
)
from spacy_reegat.data.offsets import trim
from spacy_reegat.gold import SPANS_KEY
from spacy_reegat.output import write
from spacy_reegat.output.records import write_jsonl, write_spacy

NLP = spacy.blank("en")
NAMES = st.sampled_from(["", "ORG", "a b", "名", "ID", "7", "_REF", "$x<"])


@pytest.fixture(scope="module", autouse=True)
def one_tokenizer():
    """Making one for each example would be most of these tests' time."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(spacy, "blank", cache(spacy.blank))
        yield


@st.composite
def lines(draw):
    text = draw(st.text(st.sampled_from("ab.'  \n\r\t\xa0\u2028\x00é字🎉"), max_size=25))
    offset = st.integers(0, len(text))
    spans = draw(st.lists(st.tuples(offset, offset).map(sorted), max_size=6))
    optional = {"label": NAMES, "kb_id": NAMES, "cluster": NAMES}
    fields = st.fixed_dictionaries({}, optional=optional)
    item = {"text": text, "entities": [{"start": s, "end": e, **draw(fields)} for s, e in spans]}
    cuts = st.sets(offset).map(lambda cuts: sorted({0, len(text), *cuts}))
    ranges = cuts.map(lambda cuts: [list(pair) for pair in pairwise(cuts)])
    values = st.none() | st.integers() | st.text(max_size=3) | st.lists(st.booleans(), max_size=2)
    optional = {
        "id": st.integers() | NAMES,
        "meta": st.dictionaries(NAMES, values, max_size=2),
        "level": st.sampled_from(["entity", "sentence"]),
        "judged_labels": st.lists(NAMES, max_size=2),
        "judged_types": st.lists(NAMES, max_size=2),
        "tokens": ranges,
        "sentences": ranges,
    }
    if spans:
        index = st.integers(0, len(spans) - 1)
        link = {"head": index, "tail": index, "label": NAMES | st.just("NA")}
        marked = [trim(text, *span) for span in spans]
        evidence = st.sampled_from([None, *(list(s) for s in marked if s[0] < s[1])])
        links = st.fixed_dictionaries(
            link, optional={"score": st.floats(0, 1), "evidence": evidence}
        )
        item["relations"] = draw(st.lists(links, max_size=5))
        pairs = st.lists(st.lists(index, min_size=2, max_size=2), max_size=3)
        optional |= {"judged": pairs, "unjudged": pairs}
    return item | draw(st.fixed_dictionaries({}, optional=optional))


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(lines(), min_size=1, max_size=15))
def test_any_record_survives_jsonl_to_spacy_to_jsonl(tmp_path_factory, items):
    folder = tmp_path_factory.mktemp("round")
    records = [record_from_json(item) for item in items]
    write_jsonl(records, folder / "a.jsonl")
    write_spacy(read_records(folder / "a.jsonl"), folder / "b.spacy", lang="xx")
    write_jsonl(read_records(folder / "b.spacy"), folder / "c.jsonl")
    assert (folder / "c.jsonl").read_bytes() == (folder / "a.jsonl").read_bytes()
    assert list(read_records(folder / "c.jsonl")) == records


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(lines())
def test_a_doc_has_the_words_that_were_marked(item):
    record = record_from_json(item)
    doc = record_to_doc(record, NLP)
    marked = {item["text"][e["start"] : e["end"]].strip() for e in item["entities"]} - {""}
    assert doc.text == item["text"]
    assert {span.text for span in doc.spans[SPANS_KEY]} == marked
    assert doc_to_record(doc) == record


@pytest.mark.parametrize("tool", ["label-studio", "doccano", "prodigy", "brat"])
@settings(derandomize=True, deadline=None, max_examples=12, database=None)
@given(st.lists(lines(), min_size=1, max_size=8))
def test_tasks_for_a_tool_read_back_unchanged(tmp_path_factory, tool, items):
    path = tmp_path_factory.mktemp("tasks") / ("a.json" if tool == "label-studio" else "a.jsonl")
    records = [record_from_json(item | {"id": number}) for number, item in enumerate(items)]
    write(records, path, to=tool, lang="xx")
    assert list(read_records(path, report=Report(strict=True))) == records


def test_nested_entities_are_in_the_group_and_the_longest_in_ents():
    spans = [{"start": 0, "end": 4, "label": "LOC"}, {"start": 0, "end": 16, "label": "ORG"}]
    item = {"text": "Yorkshire Water  shut. So", "entities": spans, "sentences": [[0, 22]]}
    doc = record_to_doc(record_from_json(item), NLP)
    assert [span.text for span in doc.spans[SPANS_KEY]] == ["York", "Yorkshire Water"]
    assert [token.ent_iob_ for token in doc] == ["B", "I", "I", "O", "O", "O", "O"]
    assert [token.is_sent_start for token in doc] == [True, *[False] * 5, True]


def test_a_users_doc_gains_the_arguments_that_are_not_entities():
    doc = NLP("Ada joined Acme")
    doc.ents = [doc.char_span(0, 3, "PER")]
    set_relations(doc, [Relation(doc[0:1], doc[2:3], "works_for", 1.0)])
    record = doc_to_record(doc)
    assert record.entities == [Entity(0, 3, "PER"), Entity(11, 15, "ENTITY")]
    assert record.relations == [Link(0, 1, "works_for", 1.0)]
    assert set(record_to_json(record)) == {"text", "entities", "relations"}
    assert len(get_relations(record_to_doc(record, NLP))) == 1


def test_text_past_the_pipelines_limit_is_refused():
    record = record_from_json({"text": "a" * (NLP.max_length + 1)}, "big.jsonl, line 4")
    with pytest.raises(DataError, match="big.jsonl, line 4: .* limit"):
        record_to_doc(record, NLP)


def test_a_docbin_looks_for_msgpack_extensions_once(tmp_path, monkeypatch):
    searches = []
    monkeypatch.setattr("catalogue.Registry.get_entry_points", lambda r: searches.append(r) or {})
    write([Record("Ada slept.")] * 20, tmp_path / "a.spacy")
    assert len(list(read_records(tmp_path / "a.spacy"))) == 20
    assert searches.count(srsly.msgpack_encoders) == searches.count(srsly.msgpack_decoders) == 1
    srsly.msgpack_dumps(0)
    assert searches.count(srsly.msgpack_encoders) == 2
