"""Layout, tokens and sentences."""

import pickle
import textwrap

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from messy import LAYOUTS, SENTENCES, TEXT

from spacy_reegat.doc.layout import clean
from spacy_reegat.doc.sentences import paragraph_bounds, sentence_bounds
from spacy_reegat.doc.visible import visible

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy-reegat.Tokenizer.v1"}}}
NLP, STOCK = spacy.blank("en", config=CONFIG), spacy.blank("en")


def words(doc):
    return [token.norm_ for token, shown in zip(doc, visible(doc)) if shown]


def parts(doc, bounds=sentence_bounds):
    edges = bounds(doc)
    return [clean(doc[a:b].text).text.strip() for a, b in zip(edges, edges[1:])]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layout_changes_neither_words_nor_sentences(layout):
    text = LAYOUTS[layout](TEXT)
    doc = NLP(text)
    assert doc.text == text != TEXT
    assert words(doc) == [token.norm_ for token in NLP(TEXT)]
    assert parts(doc) == SENTENCES


def test_wrapping_at_any_width_keeps_the_sentences():
    for width in range(12, 130):
        assert parts(NLP(textwrap.fill(TEXT, width))) == SENTENCES, width


@given(st.lists(st.sampled_from([*"ab .-*_`[]2\n\r\xa0\xad\u200b\u0301\u0958#", "[2]", "Inc."])))
def test_any_text_keeps_its_characters_and_has_a_word_in_each_sentence(pieces):
    text = "".join(pieces)
    doc = NLP(text)
    assert doc.text == text
    bounds, shown = sentence_bounds(doc), visible(doc)
    assert len(bounds) <= 2 or all(shown[a:b].any() for a, b in zip(bounds, bounds[1:]))


@pytest.mark.parametrize(
    "expected",
    [
        "Wire|)|--|Acme",
        "(|NYSE|:|ABC|)",
        "1888|–|1976",
        "1512|-|1574",
        "Oslo|/|London",
        "U.S.|-|based",
        "Ruiz|—|who",
        "Acme|'s|—|and",
        "Curie|.|[2]",
        "Inc.|[3]|[4]",
        "**|Acme|**|'s",
        "https://example.org/a--b",
    ],
)
def test_names_are_parted_from_what_is_glued_to_them(expected):
    assert "|".join(token.text for token in NLP(expected.replace("|", ""))) == expected


@pytest.mark.parametrize("text", ["2*3", "snake_case", "[t]he [1998] case", "می\u200cرود", "``Hi"])
def test_what_only_looks_like_layout_is_read(text):
    assert clean(text).text == text


def test_layout_is_found_under_the_stock_tokenizer():
    assert words(STOCK("**Ada** left [12] \u200b early")) == ["ada", "left", "early"]


def test_the_tokenizer_is_saved_and_pickled(tmp_path):
    NLP.to_disk(tmp_path)
    for tokenizer in (spacy.load(tmp_path).tokenizer, pickle.loads(pickle.dumps(NLP.tokenizer))):
        assert [t.text for t in tokenizer("Wire)--Acme[2]")] == ["Wire", ")", "--", "Acme", "[2]"]


def test_a_language_without_rules_keeps_its_tokenizer():
    assert len(spacy.blank("zh", config=CONFIG)("北京大学")) == 4


@pytest.mark.parametrize("nlp", [NLP, STOCK])
@pytest.mark.parametrize(
    "marked",
    [
        "Ada left. |Yahoo! is big\n\n|Bob came",
        "She moved to the U.S. |He joined the U.S. Army.",
        "Ingrid Solheim founded Nordvik\nEnergy in 2009.",
        "Early life\n|Marta Ruiz was born in Vigo.",
        "Halden Paper buys Pell Mills for $2bn\n|The deal is done.",
        "Halden Paper Buys Pell Mills\n|Marta Ruiz said so.",
        "The board:\n|- Marta Ruiz of Halden\n|- Ola Berg\n|- others",
        "Steps\n|1. Call Ruiz\n|2. Call Berg",
        "Ada Lovelace\n|Alan Turing\n|Grace Hopper",
        "# News of the week\n|**Ada** left.",
        "DR. RUIZ LEFT ACME INC. IN MAY. |BERG STAYED.",
        "dr. ruiz left acme inc. in may. |berg stayed.",
        'He said " Go . " |Then he left .',
    ],
)
def test_sentences(nlp, marked):
    doc = nlp(marked.replace("|", ""))
    bounds = sentence_bounds(doc)
    assert "|".join(doc[a:b].text_with_ws for a, b in zip(bounds, bounds[1:])) == marked
    assert not doc.has_annotation("SENT_START")


def test_paragraphs_end_at_blank_lines():
    doc = NLP("\n\nA b.\r\nC d.\r\n \r\nE f.\n\n\n\nG\n\n")
    assert parts(doc, paragraph_bounds) == ["A b. C d.", "E f.", "G"]


def test_the_component_sets_sentences_only_where_there_are_none():
    split = NLP.create_pipe("reegat_sents")
    assert [s.text for s in split(NLP(TEXT)).sents] == SENTENCES
    assert [len(list(split(NLP(text)).sents)) for text in ("", "One", "One two")] == [0, 1, 1]
    own, named = NLP("A b. C d"), NLP("Wham! Records left. So")
    own[1].is_sent_start = True
    named.ents = [named.char_span(0, 13, "ORG")]
    assert [s.start for s in split(own).sents] == [0, 1]
    assert [s.start for s in split(named).sents] == [0, 5]
