import re
import time
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_reegat.doc.glosses import Context, read_context
from spacy_reegat.doc.layout import clean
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
        "0O Bureau of Mines and Roads; 0O B.M.R.; 1O Nordic Exchange Agency; 2O NEXA",
        "0L Norway; 0L Norwegian; 1M Norwegian; 2L U.S.; 2L the United States; 2L Americans",
        "0L Mexico City; 1L Mexico; 2L New York; 3L York; 4L River Tay; 4L Tay",
        "0T May 2009; 1T 2009; 2T May; 1T 2009; 3N 1.5; 4N 15; 5N 1,5",
        "0P Robert Lund; 0P Bob; 1P Arash 'Ash' Berg; 1P Ash",
        "0P Ola Lund; 1P Ann Berg-Lund; 2P Kai Ola Berg; 0P Lund",
        "0P Ola Lindqvist; 0P Ola Lindquist; 1P Mario Rossi; 2P Maria Rossi",
        "0P Ben James Lund Berg; 1P James Berg; 2L Tay; 3L Lake Tay",
        "0P Ola Hansson; 1P Ann Hanssen; 0P Hansson; 1P Hanssen",
        "0P Marta Ruiz; 0O Ruiz; 1P Ola Lund; 2O Lund Ltd",
        "0O University of Vigo; 0O Vigo University; 1O GreyPell Labs; 1O Grey Pell Labs",
        "0O Vigo Rugby Football Club; 0O Vigo RFC; 1O Pell & Lund; 1O P&L",
        "0O Pell Mills Ltd; 1O Pell Mills GmbH; 0O Pell Mills Limited; 0O Pell Mills",
        "0O Pell Air; 1O Pell Mills; 2O Pell",
        "0O Democrats; 0O Democratic; 1O Tories; 1O Conservative Party",
        "0L Idaho; 0L Idahoans; 0L ID; 1L Iran; 2L Iraq; 3L Gaza Strip; 3L Gaza",
        "0M Nordic Chess Cup; 0M Chess Cup; 1M Orbit 2; 2M Orbit; 3M Orbit 3",
        "0? Marta Ruiz; 1? Halden Paper ASA; 0? Ruiz; 1? Halden; 2? 2009; 3? May 2009",
    ],
)
def test_groups(case):
    mentions = case.split("; ")
    got = group_names([(mention[3:], KINDS[mention[1]]) for mention in mentions])
    assert got == [int(mention[0]) for mention in mentions]


@pytest.mark.parametrize(
    "case",
    [
        "The [0O Workers' Justice Party] ([0O AKT]) and [1O Pell] <[1O PLL.N]> agreed.",
        "[0O Pell Inc.] ([1O NYSE]: [0O XQ]; [2O TSX]: [0O XQT]) rose.",
        '**[0O Pell Mills]** ("[0O Millco]" or the "[0O Issuer]") rose.',
        "[0O Pell] ([1O NYSE]), [2O Lund] ([3O Berg], [4O Vigo Air]) and [5P Ola Ek] ([6O NRK])",
        "[0O Lund Air] ([1O XQ]) and [2O Berg Mills] ([1O XQ]) are units.",
        "[0P Ola Berg] ([1L Russian]: [0P Ола Берг]; born [0P Ola Lund], [2T 1950], [3L Oslo])",
        "[0P Ola Berg], 25, better known as [0P Zico], met [1P Ann Ek] ([2P Hamlet]).",
        "[0O Pell], formerly [0O Lund Mills], sued an [1L Irish]-born [2L American].",
        "[0O Pell] makes paper in [1L Vigo]. It was renamed [0O Novapel] last year.",
        "[0P Star Lund]\n\n[0P Ellen Berg] ([1T 1950]) was a singer.",
        "[0P Ann Lund]\n\n[1P Ola Berg] said no.",
        "[0O PELL] BUYS MILL\n\n[1L OSLO] - [0O Pell Paper Works] said so.",
        "[0O Pell] said that it would close [1O Pell Paper Works].",
        "The [0O Nordic Exchange Agency], or [0O NEXA], is in [1L Vigo], [2L Vigo Province].",
        "[0? Zentrol] ([1? Pell]) beat [2O Lund] (Source: [3O AP]), [4O Ek] (maker: [5O Berg]).",
        "[0O Pell Power], a subsidiary of [1O Pell], closed.",
        "After it sued [0O Pell Power], [0O Pell] said no.",
        "[0P Henry Pell] was poor. He founded [1O Pell].",
        "[0O Ola Berg] sells hats. [0O Ola Berg] is run by [1P Ola Berg].",
    ],
)
def test_groups_in_context(case):
    text, names, ranges, wanted = "", [], [], []
    for before, group, kind, name in re.findall(r"([^\[]*)(?:\[(\d)(.) (.*?)\])?", case):
        text += before + name
        if name:
            names.append((name, KINDS[kind]))
            ranges.append((len(text) - len(name), len(text)))
            wanted.append(int(group))
    assert group_names(names, read_context(text, clean(text), ranges)) == wanted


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


GAPS = st.sampled_from(
    ["", " ", " (", ")", ": ", ", ", ", formerly ", " (or ", ". It was renamed "]
)


@given(st.lists(st.tuples(TEXTS, st.sampled_from(list(KINDS.values())), GAPS), max_size=12))
def test_any_names_get_groups_in_order(rows):
    names = [row[:2] for row in rows]
    groups = group_names(names, Context(["", *(row[2] for row in rows)], 1))
    assert len(groups) == len(names)
    assert list(dict.fromkeys(groups)) == list(range(len(set(groups))))


def test_time_is_linear_when_all_share_a_surname():
    def seconds(count):
        names = [(name, "PER") for i in range(count) for name in (f"Annax{i}a Berg", "Berg")]
        began = time.process_time()
        group_names(names, Context([" (or "] * (len(names) + 1)))
        return time.process_time() - began

    assert seconds(1600) < 24 * seconds(200)
