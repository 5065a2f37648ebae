"""The records that a run trains on, and what its config needs to know of them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..data import Record
from ..data.parts import split_at
from ..data.tokens import tokenize
from ..doc.relation import REFERENCE
from ..doc.sentences import sentence_bounds
from ..pipeline.corpus import read_annotated
from .negatives import crosses_sentences, lacks_unrelated_pairs, neighbours, splice
from .split import labels_of, split_dev

_LONG = {"mention": 2_400, "entity": 6_000, "sentence": 20_000}
"""In characters, the longest record of each level that is left whole."""
_SAMPLE_CHARACTERS = 300_000
_MISFIT_SHARE = 0.05


def read_datasets(
    train_path: Path, dev_path: Path | None, nlp: Language, *, negatives: bool, **reading: Any
) -> tuple[list[Record], list[Record]]:
    def read(path: Path, other: Path | None) -> list[Record]:
        """One of the two may lie in the other's folder."""
        records = read_annotated(path, skip=[other] if other else [], **reading)
        return [part for record in records for part in passages(record, nlp)]

    train_set = read(train_path, dev_path)
    if dev_path is None:
        train_set, dev_set = split_dev(train_set)
        if not dev_set:
            print("Too little data for a dev set: the scores below are on the training data.")
            dev_set = list(train_set)
    else:
        dev_set = read(dev_path, train_path)
        if unknown := labels_of(dev_set) - labels_of(train_set):
            print(f"Labels only in the dev data, counted as misses: {', '.join(sorted(unknown))}")
    joined: list[Record] = []
    if (
        negatives
        and crosses_sentences(sample_of(train_set), nlp)
        and (joined := neighbours(train_set))
    ):
        print(f"Relations cross sentences: adding {len(joined):,} docs with unrelated neighbours.")
    if negatives and lacks_unrelated_pairs(train_set):
        spliced = splice(train_set, nlp.lang or "xx")
        print(f"Nearly all pairs are related: adding {len(spliced):,} docs with unrelated pairs.")
        train_set += spliced
        dev_set += splice(dev_set, nlp.lang or "xx")
    return train_set + joined, dev_set


def passages(record: Record, nlp: Language) -> list[Record]:
    """A long record cut at sentence breaks that no annotation crosses, so that batches stay small.

    References reach far, so a record that has any is cut only if it is very long.
    """
    has_references = any(entity.label == REFERENCE for entity in record.entities)
    longest = max(_LONG.values()) if has_references else _LONG[record.level]
    if len(record.text) <= longest:
        return [record]
    if record.sentences is None:
        doc = tokenize(nlp, record.text)
        breaks = [doc[i].idx for i in sentence_bounds(doc)[1:-1].tolist()]
    else:
        breaks = [start for start, _ in record.sentences[1:]]
    return [part for _, part in split_at(record, breaks, longest // 4)]


def has_overlaps(records: Sequence[Record]) -> bool:
    for record in records:
        ranges = sorted(
            {(entity.start, entity.end) for entity in record.entities if entity.label != REFERENCE}
        )
        if any(later[0] < earlier[1] for earlier, later in zip(ranges, ranges[1:])):
            return True
    return False


def count_words(records: Sequence[Record], nlp: Language) -> int:
    sample = sample_of(records)
    words = sum(len(tokenize(nlp, record.text)) for record in sample)
    return round(words * _characters(records) / max(_characters(sample), 1))


def tokenizer_misfit(records: Sequence[Record], nlp: Language) -> str | None:
    """What to tell the user if many entities start or end inside the pipeline's tokens."""
    misfits, total = [], 0
    for record in records:
        doc = tokenize(nlp, record.text)
        total += len(record.entities)
        misfits += [(record, e) for e in record.entities if doc.char_span(e.start, e.end) is None]
    if len(misfits) <= _MISFIT_SHARE * total:
        return None
    record, entity = misfits[0]
    return (
        f"The tokenizer for '{nlp.lang}' cannot express {len(misfits) / total:.0%} of the "
        f"entities, such as {record.text[entity.start : entity.end]!r} ({record.place}): they "
        "start or end inside a token, so they cannot be found in raw text. Name the texts' "
        "language with --lang, or a tokenizer in --config."
    )


def sample_of(records: Sequence[Record]) -> Sequence[Record]:
    """All of little data, and of much data enough that it need not be tokenized twice."""
    return records[:: _characters(records) // _SAMPLE_CHARACTERS + 1]


def _characters(records: Sequence[Record]) -> int:
    return sum(len(record.text) for record in records)
