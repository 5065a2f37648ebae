import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_reegat.doc.names import group_names, name_key

KINDS = {"P": "PER", "O": "ORG", "L": "LOC", "T": "TIME", "N": "NUM", "M": "MISC", "?": ""}


@pytest.mark.parametrize(
    "case",
    [
        "0P Marta Elena Ruiz; 0P RUIZ's; 0P Dr. Marta Ruiz; 0P Marta; 0P M. Ruiz",
        "0P Ruiz; 0P Marta Ruíz",
        "0P Marta Ruiz; 1P Pablo Ruiz; 0P Ruiz; 1P Pablo",
        "0P Ola Berg; 1P Marta Ruiz; 1P Ruiz; 2P Pablo Ruiz; 2P Ruiz",
        "0P Tom H. W. Lund; 1P Tom W. Lund Jr.; 2P Tom K. Lund; 0P Tom Lund",
        "0P Ola W. Berg; 1P Ola H. W. Berg",
        "0P William Lund; 0P Bill Lund; 1P Will Berg",
        "0O Halden Paper ASA; 0O Halden; 0O the Halden  Paper; 1L Halden; 2O Halden Paper Canada",
        "0O University of Leeds; 1O Leeds; 2L Leeds",
        "0O University of Southern Vigo; 1O University of Vigo",
        "0P Henry Pell; 1O Pell Motor Co.; 0P Pell; 1O Pell",
        "0O Pell Inc.; 1O Pell Records",
        "0O Bureau of Mines and Roads; 0O B.M.R.; 1O Nordic Exchange Agency; 1O NEXA",
        "0L Norway; 0L Norwegian; 1M Norwegian; 2L U.S.; 2L the United States; 2L Americans",
        "0L Mexico City; 1L Mexico; 2L New York; 3L York; 4L River Tay; 4L Tay",
        "0T May 2009; 1T 2009; 2T May; 1T 2009; 3N 1.5; 4N 15; 5N 1,5",
        "0? Marta Ruiz; 1? Halden Paper ASA; 0? Ruiz; 1? Halden; 2? 2009; 3? May 2009",
    ],
)
def test_groups(case):
    mentions = case.split("; ")
    got = group_names([(mention[3:], KINDS[mention[1]]) for mention in mentions])
    assert got == [int(mention[0]) for mention in mentions]


@pytest.mark.parametrize(
    ("kind", "key", "texts"),
    [
        (
            "ORG",
            "pell and sons",
            ["Pell & Sons, Inc.", "the PELL and\nSons Co., Ltd.'s", "Pell & Sons!"],
        ),
        ("ORG", "société lund", [unicodedata.normalize("NFD", "Société Lund S.A.")]),
        ("PER", "ja berg", ["J. A. Berg", "Dr J.A. Berg"]),
        ("LOC", "netherlands", ["The Netherlands", "Dutch"]),
        ("NUM", "-1.5", ["-1.5"]),
    ],
)
def test_keys(kind, key, texts):
    assert {name_key(text, kind) for text in texts} == {key}


WORDS = st.sampled_from(["", "A", "B.", "AB", "the", "of", "Jr", "Inc", "Pell", "'s", "*", "7"])
TEXTS = st.lists(WORDS, max_size=4).map(" ".join)


@given(st.lists(st.tuples(TEXTS, st.sampled_from(list(KINDS.values()))), max_size=12))
def test_any_names_get_groups_in_order(names):
    groups = group_names(names)
    assert len(groups) == len(names)
    assert list(dict.fromkeys(groups)) == list(range(len(set(groups))))


def test_time_is_linear_when_all_share_a_surname():
    def seconds(count):
        names = [(name, "PER") for i in range(count) for name in (f"Annax{i}a Berg", "Berg")]
        began = time.process_time()
        group_names(names)
        return time.process_time() - began

    assert seconds(1600) < 24 * seconds(200)
