import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_reegat.data.tokens import tokenize

NLP = spacy.blank("en")
PARTS = st.tuples(st.sampled_from(["😀", "=", "_", " ", "\n", "Ada", "."]), st.integers(1, 140))


@given(st.lists(PARTS, max_size=6))
def test_the_text_stays_whole_and_no_sentence_is_marked(parts):
    text = "".join(symbol * count for symbol, count in parts)
    doc = tokenize(NLP, text)
    assert doc.text == text
    assert not any(token.is_sent_start for token in doc[1:])


def test_spacy_never_gets_a_long_run_of_symbols(monkeypatch):
    text, seen = f"Ada {'😀' * 1000} isn't here.", []
    expected, make_doc = NLP.make_doc(text), NLP.make_doc
    monkeypatch.setattr(NLP, "make_doc", lambda part: seen.append(part) or make_doc(part))
    doc = tokenize(NLP, text)
    assert [(t.text, t.norm_) for t in doc] == [(t.text, t.norm_) for t in expected]
    assert max(part.count("😀") for part in seen) == 64
