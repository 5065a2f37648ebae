"""The words that a relation was read from, as one clean line."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..data.offsets import Range, trim
from ..data.record import Entity, Link, Record
from ..data.tokens import tokenize
from ..doc.sentences import sentence_bounds

CONTEXT = 300
"""The most characters quoted on each side of a mention."""

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Collapse white space, and replace what XML cannot hold or a terminal would obey."""
    return UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def mention(record: Record, entity: Entity) -> str:
    return one_line(record.text[entity.start : entity.end])


def sentence_offsets(doc: Doc, text: str) -> list[Range]:
    """The characters of each sentence, without white space at its ends. `text` is the doc's."""
    starts = [doc[start].idx for start in sentence_bounds(doc).tolist()[:-1]]
    trimmed = (trim(text, start, end) for start, end in pairwise([*starts, len(text)]))
    return [(start, end) for start, end in trimmed if start < end]


def sentence_starts(record: Record) -> list[int]:
    """Character offsets `[0, ..., len(text)]`, from the record's own sentences or by rule."""
    sentences = record.sentences or sentence_offsets(tokenize(_english(), record.text), record.text)
    return sorted({0, len(record.text), *(start for start, _ in sentences)})


def quoted_relations(record: Record) -> Iterator[tuple[Link, str]]:
    """Each relation with the sentences that hold its two mentions. An ellipsis marks each gap."""
    starts = sentence_starts(record) if record.relations else []
    quotes: dict[tuple[Range, ...], str] = {}
    for link in record.relations:
        key = tuple(sorted(_around(record.entities[i], starts) for i in (link.head, link.tail)))
        if key not in quotes:
            (start, pause), (again, end) = key
            end = max(pause, end)
            if again <= pause:
                quote = record.text[start:end]
            else:
                quote = f"{record.text[start:pause]} … {record.text[again:end]}"
            before, after = ("" if _is_start(edge, starts) else "…" for edge in (start, end))
            quotes[key] = one_line(before + quote + after)
        yield link, quotes[key]


def _around(entity: Entity, starts: list[int]) -> Range:
    start = starts[bisect_right(starts, entity.start) - 1]
    end = starts[bisect_right(starts, entity.end - 1)]
    return max(start, entity.start - CONTEXT), min(end, entity.end + CONTEXT)


def _is_start(offset: int, starts: list[int]) -> bool:
    return starts[bisect_right(starts, offset) - 1] == offset


@cache
def _english() -> Language:
    return spacy.blank("en")
