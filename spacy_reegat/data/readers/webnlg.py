"""WebNLG's triples, which name their arguments by text, not by offsets."""

import re

from ..draft import Draft
from ..fields import Item, expect_row, get
from ..record import Record
from ..report import Note
from .matching import occurrences


def read_webnlg(item: Item, note: Note) -> Record:
    text = get(item, "text", str)
    tokens = [match.span() for match in re.finditer(r"\S+", text)]
    draft = Draft(Record(text, tokens=tokens, level="entity"), note)
    strings: dict[str, None] = {}
    for triple in get(item, "triple_list", list):
        with draft.relation():
            head, label, tail = map(str.strip, expect_row(triple, (str, str, str), "a triple"))
            strings |= {head: None, tail: None}
            draft.relate(head, tail, label)
    for string in strings:
        with draft.entity(string) as add:
            for span in occurrences(text, string, note, tokens=True):
                add(span, cluster=string)
    return draft.finish()
