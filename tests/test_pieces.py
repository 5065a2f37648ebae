"""Word pieces and their windows."""

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from messy import LAYOUTS, TEXT
from spacy.tokens import Doc
from tokenizers import Tokenizer, models, pre_tokenizers

from spacy_reegat.doc.sentences import sentence_bounds
from spacy_reegat.doc.visible import visible
from spacy_reegat.layers.encoder import build_encoder
from spacy_reegat.layers.pieces import Passage, Piecer

NLP = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": "spacy-reegat.Tokenizer.v1"}}})


@pytest.fixture(scope="module")
def piecer(byte_encoder):
    return Piecer((byte_encoder / "tokenizer.json").read_text(), max_pieces=12)


def word_pieces(piecer, passage):
    pieces = piecer([passage])
    assert max(map(len, pieces.windows)) <= 12
    ids = np.concatenate(pieces.windows)[pieces.word_pieces, 0]
    return [piecer.tokenizer.decode(w.tolist()) for w in np.split(ids, pieces.word_offsets[1:])]


@given(st.lists(st.text("ab.<s>é😀", min_size=1, max_size=30), min_size=1, max_size=8))
def test_every_word_keeps_all_its_pieces(piecer, words):
    doc = Doc(NLP.vocab, words=words)
    got = word_pieces(piecer, Passage(doc, sentence_bounds(doc)))
    assert [word.strip() for word in got] == words


def test_dropout_masks_its_share_of_the_pieces(piecer):
    doc = NLP("abc " * 500)
    np.random.seed(0)
    pieces = piecer([Passage(doc, sentence_bounds(doc))], dropout=0.2)
    ids = np.concatenate([window[1:-1, 0] for window in pieces.windows])
    assert (ids == piecer.tokenizer.token_to_id("<mask>")).mean() == pytest.approx(0.2, abs=0.03)


def test_brackets_belong_to_the_entity(piecer):
    doc = Doc(NLP.vocab, words=list("abcd"), spaces=[False] * 4)
    got = word_pieces(piecer, Passage(doc, np.array([0, 4]), [(0, 2), (2, 3)]))
    assert [word.replace(" ", "") for word in got] == ["[a", "b]", "[c]", "d"]


@given(st.lists(st.integers(1, 30), min_size=1, max_size=8), st.integers(8, 40))
def test_each_word_has_context_on_both_sides(byte_encoder, sentences, room):
    piecer = Piecer((byte_encoder / "tokenizer.json").read_text(), max_pieces=room + 2)
    count = sum(sentences)
    doc = Doc(NLP.vocab, words=["a"] * count, spaces=[False] * count)
    pieces = piecer([Passage(doc, np.cumsum([0, *sentences]))])
    edges = np.cumsum([0, *map(len, pieces.windows)])
    assert np.diff(edges).max() <= room + 2
    for word, position in enumerate(pieces.word_pieces):
        window = np.searchsorted(edges, position, side="right") - 1
        assert position - edges[window] - 1 >= min(word, room // 8)
        assert edges[window + 1] - position - 2 >= min(count - word - 1, room // 8)


@pytest.mark.parametrize("fixture", ["encoder", "byte_encoder"])
def test_layout_changes_no_vector_and_has_a_neighbours(fixture, request):
    model = build_encoder(str(request.getfixturevalue(fixture))).initialize()
    (expected,) = model.predict([NLP(TEXT)])
    for name, layout in LAYOUTS.items():
        doc = NLP(layout(TEXT))
        (vectors,) = model.predict([doc])
        np.testing.assert_array_equal(vectors[visible(doc)], expected, err_msg=name)
        assert vectors.any(axis=1).all()
    assert [len(v) for v in model.predict([NLP(" \n"), NLP(""), NLP("[2]")])] == [1, 0, 1]


def test_special_tokens_in_a_text_stay_text_under_a_unigram_tokenizer():
    special = ["<s>", "</s>", "<unk>", "<mask>"]
    vocab = [(piece, -1.0) for piece in [*special, *"▁<>/[]amsk", "[MASK]"]]
    tokenizer = Tokenizer(models.Unigram(vocab, unk_id=2))
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.add_special_tokens(special)
    piecer, doc = Piecer(tokenizer.to_str(), max_pieces=40), NLP("a</s> <mask>")
    (window,) = piecer([Passage(doc, sentence_bounds(doc))]).windows
    assert [vocab[i][0] for i in window[:, 0]] == list("▁a</s>▁<mask>")
    assert vocab[piecer.mask][0] == "<mask>"  # MPNet has "[MASK]" too, as an ordinary piece
