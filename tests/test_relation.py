import copy
import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin, Span
from toy import triples

from spacy_reegat import Relation
from spacy_reegat.doc.relation import has_relations
from spacy_reegat.doc.store import table_keys

NLP = spacy.blank("en")


def related(text="Ada Lovelace joined Acme Corp today"):
    doc = NLP(text)
    head, tail = Span(doc, 0, 2, "PER", kb_id="Q7259"), Span(doc, 3, 5, "ORG", span_id="a")
    doc._.relations = [Relation(tail, head, "employs", 0.25), Relation(head, tail, "works_for")]
    return doc


def details(doc):
    return [
        (r.label, r.score, *((s.text, s.label_, s.kb_id_, s.id_) for s in (r.head, r.tail)))
        for r in doc._.relations
    ]


def through_doc_bin(doc):
    data = DocBin(store_user_data=True, docs=[doc]).to_bytes()
    return next(DocBin().from_bytes(data).get_docs(spacy.blank("en").vocab))


def test_relations_are_an_immutable_sequence_in_text_order():
    assert NLP("Nothing here")._.relations == ()
    relations = related()._.relations
    assert [r.label for r in relations] == ["works_for", "employs"]
    assert isinstance(relations, tuple)
    with pytest.raises(AttributeError):
        relations[0].label = "other"


@pytest.mark.parametrize(
    "trip",
    [
        through_doc_bin,
        lambda doc: Doc(spacy.blank("en").vocab).from_bytes(doc.to_bytes()),
        lambda doc: pickle.loads(pickle.dumps(doc)),
        lambda doc: doc.copy(),
        copy.deepcopy,
        lambda doc: Doc.from_docs([NLP("First this."), doc]),
        lambda doc: doc[:5].as_doc(copy_user_data=True),
    ],
)
def test_relations_survive(trip):
    moved = trip(related())
    assert details(moved) == details(related())
    assert all(r.head.doc is moved for r in moved._.relations)


def test_relations_survive_merged_tokens():
    doc = related()
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[0:2])
        retokenizer.merge(doc[3:5])
    assert details(doc) == details(related())
    assert len(doc._.relations[0].head) == 1


@given(st.data())
def test_slicing_and_joining_keeps_exactly_the_relations_inside(data):
    doc = Doc(NLP.vocab, words=[f"w{i}" for i in range(10)])
    index = st.integers(0, 9)
    pairs = data.draw(st.sets(st.tuples(index, index), max_size=8))
    doc._.relations = [Relation(doc[h : h + 1], doc[t : t + 1], "r") for h, t in pairs]
    start, last = sorted(data.draw(st.tuples(index, index)))
    other = Doc(NLP.vocab, words=[f"x{i}" for i in range(10)])
    other._.relations = [Relation(other[h : h + 1], other[t : t + 1], "r") for h, t in pairs]
    joined = Doc.from_docs([other, doc[start : last + 1].as_doc(copy_user_data=True), other])
    inside = [
        (f"w{h}", "r", f"w{t}") for h, t in sorted(pairs) if start <= min(h, t) <= max(h, t) <= last
    ]
    assert triples(joined) == triples(other) + inside + triples(other)


def test_slices_share_one_table_and_join_up_again():
    doc = NLP("Ada joined Acme. " * 50)
    doc._.relations = [Relation(doc[i : i + 1], doc[i + 2 : i + 3], "r") for i in range(0, 200, 4)]
    parts = [doc[i : i + 4].as_doc(copy_user_data=True) for i in range(0, 200, 4)]
    assert all(triples(part) == [("Ada", "r", "Acme")] for part in parts)
    assert len({id(value) for part in parts for value in part.user_data.values()}) == 2
    assert triples(Doc.from_docs(parts)) == triples(doc)


def test_setting_replaces_and_a_bad_value_changes_nothing():
    doc, other = related(), related()
    with pytest.raises(ValueError, match="spans of the doc"):
        doc._.relations = other._.relations
    with pytest.raises(TypeError, match="Relation"):
        doc._.relations = [(doc[0:1], doc[1:2], "x")]
    assert details(doc) == details(other)
    doc._.relations = []
    assert not table_keys(doc, "relations") and has_relations(doc) and not has_relations(NLP("a"))


def test_arguments_in_the_wrong_order_are_refused():
    doc = related()
    with pytest.raises(TypeError, match=r"Relation\(head, tail, label\)"):
        Relation(doc[0:1], "knows", doc[1:2])


def test_a_newer_store_is_refused():
    doc = related()
    (key,) = table_keys(doc, "relations")
    doc.user_data[key] = (99, *doc.user_data[key][1:])
    with pytest.raises(ValueError, match="Upgrade spacy-reegat"):
        triples(doc)
