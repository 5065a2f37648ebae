"""Spans of words to windows of word pieces. Nothing is truncated."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc
from tokenizers import Regex, Tokenizer, models, pre_tokenizers

from ..doc.layout import Ints, characters
from ..doc.visible import read_words


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences of a doc. `bounds` are their token indices, first to last.

    `marks` are entities to put in brackets: (start, end), counted from the first token.
    """

    doc: Doc
    bounds: Ints
    marks: Sequence[tuple[int, int]] = ()

    def __len__(self) -> int:
        return int(self.bounds[-1] - self.bounds[0])


@dataclass(frozen=True)
class Pieces:
    """The encoder's input. A window has a row for each piece: its id, and 1 if it starts with a
    capital.

    Word `i` owns `word_pieces[word_offsets[i]:word_offsets[i + 1]]`, which
    are positions in the concatenated windows. A token that is only layout shares its neighbour's.
    `first_windows` has each passage's first window.
    """

    windows: list[Ints]
    word_pieces: Ints
    word_offsets: Ints
    first_windows: Ints


class Piecer:
    """Tokenizes a passage's clean text, so the encoder sees it as it was pretrained to."""

    def __init__(self, tokenizer_json: str, *, max_pieces: int) -> None:
        self._arguments = tokenizer_json, max_pieces
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        probe = self.tokenizer.encode("a")
        ordinary = [i for i, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.prefix = _rows(probe.ids[: ordinary[0]])
        self.suffix = _rows(probe.ids[ordinary[-1] + 1 :])
        added = self.tokenizer.get_added_tokens_decoder()
        special = {token.content: i for i, token in added.items() if token.special}
        _read_as_text(self.tokenizer, special)
        self.mask = special.get("<mask>", special.get("[MASK]"))
        self.room = max_pieces - len(self.prefix) - len(self.suffix)
        if self.room < 1:
            raise ValueError(f"max_pieces = {max_pieces} leaves no room for text.")

    def __getstate__(self) -> tuple[str, int]:
        return self._arguments

    def __setstate__(self, state: Any) -> None:
        self.__init__(state[0], max_pieces=state[1])  # type: ignore[misc]

    def __call__(self, passages: Sequence[Passage], *, dropout: float = 0.0) -> Pieces:
        """`dropout` masks that share of the pieces, so that training cannot lean on names."""
        ids, start, end, edges = self._tokenize(passages)
        sizes = np.array([len(passage) for passage in passages])
        first_words = np.cumsum(sizes) - sizes
        if dropout and self.mask is not None:
            ids[np.random.random(len(ids)) < dropout, 0] = self.mask
        marks = [
            (first + low, first + high)
            for passage, first in zip(passages, first_words.tolist())
            for low, high in passage.marks
        ]
        if marks:
            ids, start, end, edges = self._mark(ids, start, end, edges, marks)
        read = np.flatnonzero(start < end)
        windows: list[Ints] = []
        first_windows, shifts, shares, padded = [], [], [], 0
        for passage, first, low, high in zip(passages, first_words, edges[:-1], edges[1:]):
            first_windows.append(len(windows))
            cuts = [(low, high, high - low)]
            if high - low > self.room:
                bounds = np.searchsorted(read, passage.bounds - passage.bounds[0] + first)
                word_starts = start[read[bounds[0] : bounds[-1]]]
                sentence_starts = np.append(word_starts, high)[bounds - bounds[0]]
                cuts = _overlap(low, high, self.room, sentence_starts, word_starts)
            for left, right, share in cuts:
                windows.append(np.concatenate([self.prefix, ids[left:right], self.suffix]))
                shifts.append(padded + len(self.prefix) - left)
                shares.append(share)
                padded += len(windows[-1])
        positions = np.arange(len(ids)) + np.repeat(shifts, shares)
        source = _lenders(start < end, first_words, sizes)
        start, counts = start[source], (end - start)[source]
        offsets = np.cumsum(counts) - counts
        owned = np.arange(counts.sum()) + np.repeat(start - offsets, counts)
        return Pieces(windows, positions[owned], offsets, np.array(first_windows))

    def sample(self) -> Ints:
        """Seeded windows (windows, length, 2) of random pieces, each ending in a full stop."""
        ids = np.random.default_rng(0).integers(self.tokenizer.get_vocab_size(), size=(16, 30))
        stop = self._encode(".").ids
        texts = (_rows([*row.tolist(), *stop][-self.room :]) for row in ids)
        return np.stack([np.concatenate([self.prefix, text, self.suffix]) for text in texts])

    def _tokenize(self, passages: Sequence[Passage]) -> tuple[Ints, Ints, Ints, Ints]:
        """All the pieces, each word's range of them, and the passages' boundaries in them."""
        docs = {id(passage.doc): passage.doc for passage in passages}
        read = {key: read_words(doc) for key, doc in docs.items()}
        texts, origins, word_starts, word_ends, origin = [], [], [], [], 0
        for passage in passages:
            words, tokens = read[id(passage.doc)], slice(passage.bounds[0], passage.bounds[-1])
            starts, ends = words.starts[tokens], words.ends[tokens]
            shown = np.flatnonzero(words.visible[tokens])
            low, high = (starts[shown[0]], ends[shown[-1]]) if len(shown) else (0, 0)
            texts.append(words.clean.text[low:high])
            origins.append(origin)
            word_starts.append(np.minimum(np.maximum(starts, low), high) + (origin - low))
            word_ends.append(np.minimum(np.maximum(ends, low), high) + (origin - low))
            origin += len(texts[-1]) + 1
        encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
        counts = [len(encoding) for encoding in encodings]
        ranges = chain.from_iterable(chain.from_iterable(e.offsets for e in encodings))
        pairs = np.fromiter(ranges, np.int64).reshape(-1, 2)
        piece_start, piece_end = pairs.T + np.repeat(origins, counts)
        word_start, word_end = np.concatenate(word_starts), np.concatenate(word_ends)
        start = np.searchsorted(piece_end, word_start, side="right")
        end = np.maximum(np.searchsorted(piece_start, word_end, side="left"), start)
        capitals = np.char.isupper(characters(" ".join([*texts, ""]))[piece_start])
        ids = _rows(list(chain.from_iterable(e.ids for e in encodings)), capitals)
        return ids, start, np.where(word_start < word_end, end, start), np.cumsum([0, *counts])

    def _encode(self, text: str) -> Any:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def _mark(
        self, ids: Ints, start: Ints, end: Ints, edges: Ints, marks: Sequence[tuple[int, int]]
    ) -> tuple[Ints, Ints, Ints, Ints]:
        """Insert brackets, which count as pieces of the entity's first and last word."""
        opening, closing = self._encode(" [").ids, self._encode(" ]").ids
        marks = [(first, last) for first, last in marks if start[first] < end[last - 1]]
        inserts = [(end[last - 1], False, closing) for _, last in marks]
        inserts += [(start[first], True, opening) for first, _ in marks]
        inserts.sort(key=lambda insert: insert[:2])
        at = np.array([position for position, _, new in inserts for _ in new], dtype=np.int64)
        opens = np.array([is_opening for _, is_opening, new in inserts for _ in new])
        marked = np.insert(ids, at, _rows([piece for *_, new in inserts for piece in new]), axis=0)
        order = 2 * at + opens
        start, end, edges = (x + np.searchsorted(order, 2 * x + 1) for x in (start, end, edges))
        return marked, start, end, edges


def _read_as_text(tokenizer: Tokenizer, special: Iterable[str]) -> None:
    """Make "[SEP]" or "</s>" in a user's text stay text."""
    tokenizer.encode_special_tokens = True
    starts = [f"{re.escape(token[0])}(?={re.escape(token[1:])})" for token in special if token[1:]]
    if starts and isinstance(tokenizer.model, models.Unigram):  # they are ordinary pieces too
        steps = [tokenizer.pre_tokenizer, pre_tokenizers.Split(Regex("|".join(starts)), "isolated")]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([s for s in steps if s is not None])


def _overlap(low: int, high: int, room: int, *places: Ints) -> list[tuple[int, int, int]]:
    """Overlapping windows of the pieces `low:high`: start, end, and how many pieces each supplies.

    A piece is supplied by the window in which it is furthest from a cut. Cuts are made at the
    first kind of `places` (sentence starts, then word starts) that has one near enough.
    """

    def cut(earliest: int, latest: int) -> int:
        for choices in places:
            index = np.searchsorted(choices, latest, side="right") - 1
            if index >= 0 and choices[index] >= earliest:
                return int(choices[index])
        return latest

    margin = room // 4
    windows, start, supplied = [], low, low
    while high - start > room:
        end = cut(start + room - margin, start + room)
        following = cut(end - margin - margin // 2, end - margin)
        middle = (following + end) // 2
        windows.append((start, end, middle - supplied))
        start, supplied = following, middle
    return [*windows, (start, high, high - supplied)]


def _lenders(has_pieces: NDArray[np.bool_], first_words: Ints, sizes: Ints) -> Ints:
    """Each word itself or, if it has no pieces, the nearest in its passage: before, else after."""
    words = np.arange(len(has_pieces))
    if has_pieces.all():
        return words
    before = np.maximum.accumulate(np.where(has_pieces, words, -1))
    after = np.minimum.accumulate(np.where(has_pieces, words, len(words))[::-1])[::-1]
    after = np.where(after < np.repeat(first_words + sizes, sizes), after, words)
    return np.where(before >= np.repeat(first_words, sizes), before, after)


def _rows(ids: Sequence[int], capitals: NDArray[np.bool_] | bool = False) -> Ints:
    rows = np.empty((len(ids), 2), dtype=np.int64)
    rows[:, 0], rows[:, 1] = ids, capitals
    return rows
