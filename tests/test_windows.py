"""Candidates, windows and word pieces."""

from itertools import permutations
from unittest.mock import patch

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_reegat.layers.batching import batch_by_length
from spacy_reegat.pairs import windows
from spacy_reegat.pairs.candidates import Mentions, Reach, nearby_pairs

NLP = spacy.blank("en")


@st.composite
def mentions(draw):
    starts = [
        True,
        *draw(st.lists(st.integers(0, 7).map(lambda n: n == 0), min_size=1, max_size=60)),
    ]
    doc = Doc(NLP.vocab, words=["w"] * len(starts), sent_starts=starts)
    ranges = draw(st.lists(st.tuples(st.integers(0, len(doc) - 1), st.integers(1, 4)), max_size=12))
    return Mentions(doc, [doc[start : start + length] for start, length in ranges])


@given(mentions(), st.integers(0, 2), st.integers(0, 30))
def test_candidates_are_the_pairs_within_reach(found, gap, distance):
    expected = [
        [h, t]
        for (h, head), (t, tail) in permutations(enumerate(found.spans), 2)
        if max(head.start - tail.end, tail.start - head.end) <= distance
        and abs(found.sentence[h] - found.sentence[t]) <= gap
    ]
    assert sorted(nearby_pairs(found, Reach(gap, distance)).tolist()) == expected


@given(mentions(), st.integers(0, 2), st.integers(4, 30))
def test_each_pair_is_inside_exactly_one_window(found, gap, size):
    pairs = nearby_pairs(found, Reach(gap, 20, reflexive=True))
    with patch.multiple(windows, MAX_WORDS=size, _MARGIN=2):
        made = list(windows.make_windows(found, pairs, join_sentences=gap > 0))
    assert sorted(pair for w in made for pair in w.pairs.tolist()) == sorted(pairs.tolist())
    for window in made:
        assert window.start <= found.start[window.pairs].min()
        assert found.end[window.pairs].max() <= window.end
        assert gap or len(window.token_bounds()) == 2


def test_too_many_pairs_are_refused():
    doc = Doc(NLP.vocab, words=["w"] * 120)
    found = Mentions(doc, [doc[i:j] for i in range(120) for j in range(i + 1, 121)])
    with pytest.raises(ValueError, match="over the limit"):
        nearby_pairs(found, Reach(0, 200))


@given(st.lists(st.integers(1, 300), max_size=40))
def test_batches_hold_everything_within_their_size(lengths):
    lengths = np.array(lengths, dtype=np.int64)
    batches = list(batch_by_length(lengths, 256))
    assert sorted(i for batch in batches for i in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * lengths[b].max() <= 256 for b in batches)
