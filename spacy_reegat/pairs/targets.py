"""Gold relations as training targets for candidate pairs."""

from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray
from spacy.tokens import Doc, Span

from ..doc.relation import REFERENCE
from ..doc.text import text_of
from ..gold import Fact, Gold, Offsets, offsets
from .candidates import Ints, Mentions
from .windows import Window

Bools = NDArray[np.bool_]


def align(entities: Iterable[Span], doc: Doc, reference: Doc) -> list[Span]:
    """The entities of `reference` on a doc that may have other tokens.

    An entity that misses token boundaries takes in the whole tokens that it touches.
    """
    if text_of(doc) != text_of(reference):
        raise ValueError(f"The predicted and the gold doc differ in text: {_quote(reference)}")
    return [doc.char_span(*offsets(e), e.label_, alignment_mode="expand") for e in entities]  # type: ignore[misc]


class GoldMentions(Mentions):
    """The gold entities on the predicted doc, which stays unchanged.

    `guesses` are entities that a model found. The wrong ones are added, and are related to nothing.
    Where their type was not judged, one that overlaps a gold entity may be right, and is left out.
    """

    def __init__(self, doc: Doc, gold: Gold, guesses: Iterable[Span] = ()) -> None:
        for relation in gold.relations:
            for span in (relation.head, relation.tail):
                if offsets(span) not in gold.identities:
                    raise ValueError(
                        f"The relation '{relation.label}' points at '{span.text}', which is not "
                        f"among the entities of {_quote(gold.doc)}"
                    )
        self.gold = gold
        spans = align(gold.entities, doc, gold.doc)
        self.misaligned = [e for e, s in zip(gold.entities, spans) if offsets(e) != offsets(s)]
        self._entities: dict[Offsets, list[Span]] = {}
        for entity, span in zip(gold.entities, spans):
            self._entities.setdefault(offsets(span), []).append(entity)
        covered = {token for span in spans for token in range(span.start, span.end)}
        spans += [
            guess
            for guess in guesses
            if gold.types is None
            or guess.label_ in gold.types
            or covered.isdisjoint(range(guess.start, guess.end))
        ]
        super().__init__(doc, spans)
        self.sources = [
            [offsets(entity) for entity in self._entities.get(offsets(span), [span])]
            for span in self.spans
        ]
        self.identities = [
            list(dict.fromkeys(i for key in group for i in gold.identities.get(key, [key])))
            for group in self.sources
        ]

    @property
    def is_linked(self) -> bool:
        """Whether some reference says what it stands for."""
        return any(entity.label_ == REFERENCE and entity.id for entity in self.gold.entities)

    def cluster_of(self, span: Span) -> int:
        """The gold `Span.id` of a mention, or 0."""
        return self._entities.get(offsets(span), [span])[0].id

    def judged(self, pairs: Ints) -> Ints:
        """The pairs about which the gold doc says something."""
        if self.gold.labels == [] and not self.gold.facts:
            return pairs[:0]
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


class Targets:
    """Labels for bags of pairs. A bag is one pair or, where relations join entities, all the pairs
    of their mentions: a label holds for the bag if it holds for any of its pairs.
    """

    def __init__(self, labels: Sequence[str], windows: Iterable[Window]) -> None:
        self.columns = {label: column for column, label in enumerate(labels)}
        self.windows = list(windows)

    def arrays(self) -> tuple[Ints, Ints, Bools, Bools, Ints]:
        """Rows of the windows' pairs, and the bag of each; which labels are true and which were
        judged, both (bags, labels); and the labels that any bag judges.
        """
        rows, bags, row = [], [], 0
        keys: dict[GoldMentions, dict[Hashable, int]] = {}
        count = 0
        for window in self.windows:
            assert isinstance(window.mentions, GoldMentions)
            own = keys.setdefault(window.mentions, {})
            for pair in window.pairs.tolist():
                for key in window.mentions.keys(*pair):
                    rows.append(row)
                    bags.append(own.setdefault(key, count))
                    count += bags[-1] == count
                row += 1
        truth, judged = np.zeros((2, count, len(self.columns)), dtype=bool)
        for mentions, own in keys.items():
            gold = mentions.gold
            sure = [bag for key, bag in own.items() if key not in gold.unjudged]
            labels = self.columns if gold.labels is None else self.columns.keys() & gold.labels
            judged[np.ix_(sure, [self.columns[label] for label in labels])] = True
            for head, tail, label in gold.facts:
                if (head, tail) in own:
                    truth[own[head, tail], self.columns[label]] = True
        return (
            np.array(rows),
            np.array(bags),
            truth,
            judged,
            np.flatnonzero((truth | judged).any(0)),
        )


def check_labels(gold: Gold, labels: Sequence[str]) -> None:
    if unknown := {label for _, _, label in gold.facts}.difference(labels):
        raise ValueError(
            f"Unknown relation label '{min(unknown)}' in {_quote(gold.doc)}. The pipe was "
            f"initialized with: {', '.join(labels)}. Initialize it on data with all the labels."
        )


def _quote(doc: Doc) -> str:
    return f"the doc that starts '{doc[:12].text}'"
