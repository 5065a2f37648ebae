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
LONGEST = 1000
"""Evidence of up to this many characters is quoted whole."""

UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def one_line(text: str) -> str:
    """Collapse white space, and replace what XML cannot hold or a terminal would obey."""
    return UNPRINTABLE.sub("\ufffd", " ".join(text.split()))


def mention(record: Record, entity: Entity) -> str:
    return one_line(record.text[entity.start : entity.end])


def document_id(record: Record) -> str:
    return "" if record.id is None else one_line(str(record.id))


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
    """Each relation with its evidence, or else with the sentences that hold its two mentions. An
    ellipsis marks each gap.
    """
    stated = {link.evidence for link in record.relations}
    starts = sentence_starts(record) if None in stated else []
    quotes: dict[tuple[Range, ...], str] = {}
    for link in record.relations:
        ends = record.entities[link.head], record.entities[link.tail]
        bounds = list(link.evidence) if link.evidence else starts
        if link.evidence and bounds[1] - bounds[0] <= LONGEST:
            key: tuple[Range, ...] = link.evidence, link.evidence
        else:
            inside = [end for end in ends if bounds[0] <= end.start and end.end <= bounds[-1]]
            found = sorted(_around(end, bounds) for end in inside)
            key = (found[0], found[-1]) if found else ((bounds[0], bounds[0] + LONGEST),) * 2
        if key not in quotes:
            (start, pause), (again, end) = key
            end = max(pause, end)
            if again <= pause:
                quote = record.text[start:end]
            else:
                quote = f"{record.text[start:pause]} … {record.text[again:end]}"
            before, after = ("" if _is_start(edge, bounds) else "…" for edge in (start, end))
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
