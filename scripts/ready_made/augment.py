"""Changing a record's names and letter case, so that the model cannot lean on them."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from spacy_reegat.data import Record
from spacy_reegat.training.swaps import edit_text

_SWAP_SHARE = 0.5
_EMOJI_SHARE = 0.02
_CASES: dict[Callable[[str], str], float] = {
    str.lower: 0.06,
    str.upper: 0.05,
    lambda word: word[0].upper() + word[1:]: 0.03,
    str: 0.86,
}
_WORD = re.compile(r"[^\W\d_]+(?:['’][a-z]+)?")
_NAME_WORD = re.compile(r"\b[A-Z][^\W\d_]{2,}\b")
_EMOJI = "🎉🚀🔥👏📈✅•➡⭐😀"


class Augmenter:
    """Swaps a word of a name for one that stands in the same place of another such name."""

    def __init__(self, records: Sequence[Record]) -> None:
        self.ordinary = {w for r in records for w in _WORD.findall(r.text) if w.islower()}
        self.ordinary |= {
            word.lower()
            for record in records
            for entity in record.entities
            if entity.label == "LOC"
            for word in _WORD.findall(record.text[entity.start : entity.end])
        }
        pools = defaultdict(set)
        for record in records:
            for word, place in self._name_words(record):
                pools[place].add(word)
        self.pools = {place: sorted(words) for place, words in pools.items()}

    def __call__(self, record: Record, rng: random.Random) -> Record:
        edits: list[tuple[int, int, str]] = []
        if "kinds" in record.meta and rng.random() < _SWAP_SHARE:
            places = dict(reversed(list(self._name_words(record))))
            new = {word: rng.choice(self.pools[place]) for word, place in places.items()}
            new |= {word.upper(): other.upper() for word, other in new.items()}
            edits = [
                (*m.span(), new[m[0]]) for m in _NAME_WORD.finditer(record.text) if m[0] in new
            ]
        if record.sentences and rng.random() < _EMOJI_SHARE:
            record = edit_text(record, edits)
            edits = [(end, end, f" {rng.choice(_EMOJI)}") for _, end in record.sentences or ()]
            return edit_text(record, edits, after=True)
        record = edit_text(record, edits)
        (case,) = rng.choices(list(_CASES), list(_CASES.values()))
        recased = _WORD.sub(lambda word: case(word[0]), record.text)
        return replace(record, text=recased) if len(recased) == len(record.text) else record

    def _name_words(self, record: Record) -> Iterator[tuple[str, str]]:
        """Longest names first, so that a bare surname is known for one."""
        for entity in sorted(record.entities, key=lambda entity: entity.start - entity.end):
            if entity.label in ("PER", "ORG"):
                words = _NAME_WORD.findall(record.text[entity.start : entity.end])
                for index, word in enumerate(words):
                    kind = record.meta["kinds"][int(entity.cluster)]
                    if word.istitle() and word.lower() not in self.ordinary and len(word) > 3:
                        is_last = entity.label == "PER" and index == len(words) - 1
                        if entity.label == "PER" or index == 0:
                            yield word, "surname" if is_last else kind
