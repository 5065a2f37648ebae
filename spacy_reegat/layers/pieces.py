"""Spans of words to windows of word pieces. Nothing is truncated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc
from tokenizers import Tokenizer

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class Passage:
    """Consecutive sentences of a doc. `bounds` are their token indices, first to last.

    `marks` are entities to put in brackets: (start, end), counted from the first token.
    """

    doc: Doc
    bounds: Ints
    marks: Sequence[tuple[int, int]] = ()


@dataclass(frozen=True)
class Pieces:
    """The encoder's input. A window has a row for each piece: its id, and 1 if it starts with a
    capital.

    Word `i` owns `word_pieces[word_offsets[i]:word_offsets[i + 1]]`, which
    are positions in the concatenated windows. `first_windows` has each passage's first window.
    """

    windows: list[Ints]
    word_pieces: Ints
    word_offsets: Ints
    first_windows: Ints


class Piecer:
    """Tokenizes a passage's own text, so the encoder sees it as it was pretrained to."""

    def __init__(self, tokenizer_json: str, *, max_pieces: int) -> None:
        self._arguments = tokenizer_json, max_pieces
        self.tokenizer = Tokenizer.from_str(tokenizer_json)
        self.tokenizer.no_truncation()
        self.tokenizer.no_padding()
        self.tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text stays text
        probe = self.tokenizer.encode("a")
        ordinary = [i for i, sequence in enumerate(probe.sequence_ids) if sequence is not None]
        self.prefix = _rows(probe.ids[: ordinary[0]])
        self.suffix = _rows(probe.ids[ordinary[-1] + 1 :])
        self.mask = self.tokenizer.token_to_id("[MASK]") or self.tokenizer.token_to_id("<mask>")
        self.room = max_pieces - len(self.prefix) - len(self.suffix)
        if self.room < 1:
            raise ValueError(f"max_pieces = {max_pieces} leaves no room for text.")

    def __getstate__(self) -> tuple[str, int]:
        return self._arguments

    def __setstate__(self, state: Any) -> None:
        self.__init__(state[0], max_pieces=state[1])  # type: ignore[misc]

    def __call__(self, passages: Sequence[Passage], *, dropout: float = 0.0) -> Pieces:
        """`dropout` masks that share of the pieces, so that training cannot lean on names."""
        windows: list[Ints] = []
        first_windows, starts, ends, positions = [], [], [], []
        doc, text, characters = None, "", np.zeros((0, 2), dtype=np.int64)
        plain = padded = 0
        for passage in passages:
            if passage.doc is not doc:
                doc = passage.doc
                text, characters = doc.text, doc.to_array([IDX, LENGTH]).view(np.int64)
            ids, start, end = self._tokenize(
                text, characters[passage.bounds[0] : passage.bounds[-1]]
            )
            if dropout and self.mask is not None:
                ids[np.random.random(len(ids)) < dropout, 0] = self.mask
            if passage.marks:
                ids, start, end = self._mark(ids, start, end, passage.marks)
            first_windows.append(len(windows))
            starts.append(start + plain)
            ends.append(end + plain)
            plain += len(ids)
            cuts = self._cuts(len(ids), start, passage.bounds[1:-1] - passage.bounds[0])
            for low, high in zip(cuts, cuts[1:]):
                windows.append(np.concatenate([self.prefix, ids[low:high], self.suffix]))
                positions.append(np.arange(high - low) + (padded + len(self.prefix)))
                padded += len(windows[-1])
        start = np.concatenate(starts)
        counts = np.concatenate(ends) - start
        offsets = np.cumsum(counts) - counts
        owned = np.arange(counts.sum()) + np.repeat(start - offsets, counts)
        return Pieces(windows, np.concatenate(positions)[owned], offsets, np.array(first_windows))

    def sample(self) -> Ints:
        """Seeded windows (windows, length, 2) of random pieces, each ending in a full stop."""
        ids = np.random.default_rng(0).integers(self.tokenizer.get_vocab_size(), size=(16, 30))
        stop = self._encode(".").ids
        texts = (_rows([*row.tolist(), *stop][-self.room :]) for row in ids)
        return np.stack([np.concatenate([self.prefix, text, self.suffix]) for text in texts])

    def _tokenize(self, text: str, characters: Ints) -> tuple[Ints, Ints, Ints]:
        """The pieces, and for each word the range of the pieces that overlap it."""
        origin = characters[0, 0]
        word_start = characters[:, 0] - origin
        word_end = word_start + characters[:, 1]
        text = text[origin : origin + word_end[-1]]
        encoding = self._encode(text)
        ranges = encoding.offsets
        piece_start, piece_end = np.array(ranges, dtype=np.int64).reshape(-1, 2).T
        start = np.searchsorted(piece_end, word_start, side="right")
        end = np.maximum(np.searchsorted(piece_start, word_end, side="left"), start)
        return _rows(encoding.ids, [text[i : i + 1].isupper() for i, _ in ranges]), start, end

    def _encode(self, text: str) -> Any:
        return self.tokenizer.encode(text, add_special_tokens=False)

    def _mark(
        self, ids: Ints, start: Ints, end: Ints, marks: Sequence[tuple[int, int]]
    ) -> tuple[Ints, Ints, Ints]:
        """Insert brackets, which count as pieces of the entity's first and last word."""
        opening, closing = self._encode(" [").ids, self._encode(" ]").ids
        inserts = [(end[last - 1], False, closing) for _, last in marks]
        inserts += [(start[first], True, opening) for first, _ in marks]
        inserts.sort(key=lambda insert: insert[:2])
        at = np.array([position for position, _, new in inserts for _ in new])
        opens = np.array([is_opening for _, is_opening, new in inserts for _ in new])
        marked = np.insert(ids, at, _rows([piece for *_, new in inserts for piece in new]), axis=0)
        order = 2 * at + opens
        start, end = (edge + np.searchsorted(order, 2 * edge + 1) for edge in (start, end))
        return marked, start, end

    def _cuts(self, length: int, word_starts: Ints, sentence_words: Ints) -> list[int]:
        """Cut at sentence ends where possible, else between words, else inside a word."""
        cuts = [0]
        sentence_starts = word_starts[sentence_words]
        while length - cuts[-1] > self.room:
            limit = cuts[-1] + self.room
            for choices in (sentence_starts, word_starts, np.array([limit])):
                index = np.searchsorted(choices, limit, side="right") - 1
                if index >= 0 and choices[index] > cuts[-1]:
                    cuts.append(int(choices[index]))
                    break
        return [*cuts, length]


def _rows(ids: Sequence[int], capitals: Sequence[bool] | bool = False) -> Ints:
    rows = np.empty((len(ids), 2), dtype=np.int64)
    rows[:, 0], rows[:, 1] = ids, capitals
    return rows
