"""Gold relations as training targets for candidate pairs, and the loss."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from ..gold import Fact, Gold, Offsets, offsets
from .candidates import Ints, Mentions

Floats = NDArray[np.float32]


class GoldMentions(Mentions):
    """The gold entities on the predicted doc, which stays unchanged and may have other tokens.

    An entity that misses token boundaries takes in the whole tokens that it touches.
    """

    def __init__(self, doc: Doc, gold: Gold) -> None:
        if doc.text != gold.doc.text:
            raise ValueError(f"The predicted and the gold doc differ in text: {_quote(gold.doc)}")
        for relation in gold.relations:
            for span in (relation.head, relation.tail):
                if offsets(span) not in gold.identities:
                    raise ValueError(
                        f"The relation '{relation.label}' points at '{span.text}', which is not "
                        f"among the entities of {_quote(gold.doc)}"
                    )
        self.gold = gold
        self.misaligned: list[Span] = []
        spans: list[Span] = []
        sources: dict[Offsets, list[Offsets]] = {}
        for entity in gold.entities:
            moved = doc.char_span(*offsets(entity), entity.label_, alignment_mode="expand")
            assert moved is not None
            if offsets(moved) != offsets(entity):
                self.misaligned.append(entity)
            spans.append(moved)
            sources.setdefault(offsets(moved), []).append(offsets(entity))
        super().__init__(doc, spans)
        self.sources = [sources[offsets(span)] for span in self.spans]
        self.identities = [
            list(dict.fromkeys(i for source in group for i in gold.identities[source]))
            for group in self.sources
        ]

    def judged(self, pairs: Ints) -> Ints:
        """The pairs about which the gold doc says something."""
        if self.gold.judged is None:
            return pairs
        keep = [
            any(self.gold.is_judged(h, t) for h in self.sources[head] for t in self.sources[tail])
            for head, tail in pairs.tolist()
        ]
        return pairs[np.array(keep, dtype=bool)]

    def uncovered(self, pairs: Ints) -> list[Fact]:
        """The gold facts that none of these pairs could express."""
        covered = {key for pair in pairs.tolist() for key in self.keys(*pair)}
        return [fact for fact in self.gold.facts if fact[:2] not in covered]

    def keys(self, head: int, tail: int) -> list[tuple[Hashable, Hashable]]:
        return [(h, t) for h in self.identities[head] for t in self.identities[tail]]


@dataclass
class Targets:
    """Labels for bags of pairs. A bag is one pair or, where relations join entities, all the pairs
    of their mentions: a label holds for the bag if it holds for any of its pairs.
    """

    labels: Sequence[str]
    _rows: list[int] = field(default_factory=list)
    _bags: list[int] = field(default_factory=list)
    _keys: dict[Hashable, int] = field(default_factory=dict)
    _golds: dict[int, Gold] = field(default_factory=dict)
    _size: int = 0

    def add(self, mentions: GoldMentions, pairs: Ints) -> None:
        """Append pairs, in the order of the model's output."""
        self._golds[id(mentions)] = mentions.gold
        for row, pair in enumerate(pairs.tolist(), self._size):
            for key in mentions.keys(*pair):
                self._rows.append(row)
                self._bags.append(self._keys.setdefault((id(mentions), *key), len(self._keys)))
        self._size += len(pairs)

    def loss(self, logits: Floats, *, binary: bool) -> tuple[float, Floats]:
        """Cross-entropy, summed over the bags, and its gradient."""
        gradient = np.zeros_like(logits)
        if not self._rows:
            return 0.0, gradient
        order = np.argsort(self._bags, kind="stable")
        rows, bags = np.array(self._rows)[order], np.array(self._bags)[order]
        starts = np.flatnonzero(np.diff(bags, prepend=-1))
        pooled = np.maximum.reduceat(logits[rows], starts)
        loss, d_pooled = _cross_entropy(pooled, self._truth(), binary=binary)
        # A bag's logit is its best pair's, but the gradient is shared by softmax: otherwise the
        # pair that happens to lead at the start would be the only one to learn.
        share = np.exp(logits[rows] - pooled[bags])
        share /= np.add.reduceat(share, starts)[bags]
        if len(rows) == len(logits):
            gradient[rows] = d_pooled[bags] * share
        else:
            np.add.at(gradient, rows, d_pooled[bags] * share)
        return loss, gradient

    def _truth(self) -> Floats:
        truth = np.zeros((len(self._keys), len(self.labels)), dtype=np.float32)
        columns = {label: column for column, label in enumerate(self.labels)}
        for owner, gold in self._golds.items():
            for head, tail, label in gold.facts:
                if (bag := self._keys.get((owner, head, tail))) is not None:
                    truth[bag, columns[label]] = 1.0
        return truth


def probabilities(logits: Floats, *, binary: bool) -> Floats:
    """A sigmoid per label, or a softmax in which "no relation" has the fixed logit 0."""
    if binary:
        return 0.5 + 0.5 * np.tanh(0.5 * logits)
    return np.exp(logits - _log_total(logits))


def check_labels(gold: Gold, labels: Sequence[str]) -> None:
    if unknown := {label for _, _, label in gold.facts}.difference(labels):
        raise ValueError(
            f"Unknown relation label '{min(unknown)}' in {_quote(gold.doc)}. The pipe was "
            f"initialized with: {', '.join(labels)}. Initialize it on data with all the labels."
        )


def _log_total(logits: Floats) -> Floats:
    top = logits.max(1, keepdims=True, initial=0.0)
    return top + np.log(np.exp(logits - top).sum(1, keepdims=True) + np.exp(-top))


def _cross_entropy(logits: Floats, truth: Floats, *, binary: bool) -> tuple[float, Floats]:
    if binary:
        total = (np.maximum(logits, 0) + np.log1p(np.exp(-np.abs(logits)))).sum()
    else:
        truth = truth / np.maximum(truth.sum(1, keepdims=True), 1)
        total = _log_total(logits).sum()
    return float(total - (logits * truth).sum()), probabilities(logits, binary=binary) - truth


def _quote(doc: Doc) -> str:
    return f"the doc that starts '{doc[:12].text}'"
