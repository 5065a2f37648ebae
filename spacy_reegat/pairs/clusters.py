"""Which mentions of a doc stand for one entity. Rules join the names, and a model ranks a fixed
number of antecedents for each reference, so the time is linear in the doc's length.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from spacy.attrs import IDX, LENGTH
from spacy.tokens import Span

from ..doc.glosses import Context, read_context
from ..doc.kinds import KINDS, kind_of
from ..doc.names import group_names
from ..doc.owners import guess_kind
from ..doc.relation import REFERENCE
from ..doc.visible import read_words
from .candidates import Ints, Mentions

_BEFORE, _AFTER, _FIRST = 30, 6, 4
"""A reference may stand for the mentions before it, the names after it, and the doc's first."""

_NEVER_MEANT = ("TIME", "NUM", "INDUSTRY")
_DISTANCES = np.array([-4, -2, -1, 0, 1, 2, 3, 4, 5, 7, 10, 15, 22, 31])
_COUNTS = np.array([0, 1, 2, 3, 5, 8])
FEATURES, FEATURE_VALUES = 9, 16

_LEAST_SHARE = 0.02
_LEAST_CONFIDENCE = 0.3
_LIKELY, _SURE = 0.5, 0.8
_PERSONAL = ("he", "him", "his", "she", "her")
RELATIVE_PRONOUNS = ("who", "whom", "whose", "which")
_NAME_WORDS = 2000
"""A fact moves to the entity's fullest name within this many words, else to its nearest."""


class Clusters:
    """`group[i]` numbers the entity of mention `i`, and is -1 for a reference without a name."""

    def __init__(self, mentions: Mentions) -> None:
        self.mentions = mentions
        self.texts = mentions.texts()
        self.types = [span.label_ for span in mentions.spans]
        self.kinds = list(map(kind_of, self.types, self.texts))
        self.is_name = np.array([name != REFERENCE for name in self.types], dtype=bool)
        self.group = np.full(len(self.types), -1)
        self.confidence = np.ones(len(self.types))
        self._first = np.arange(len(self.types))
        names = np.flatnonzero(self.is_name).tolist()
        groups = group_names([(self.texts[i], self.kinds[i]) for i in names], self._context(names))
        self.group[names] = self._respect_ids(names, groups)
        self._named: dict[int, list[int]] = defaultdict(list)
        for index, group in zip(names, self.group[names].tolist()):
            self._named[group].append(index)

    @cached_property
    def antecedents(self) -> tuple[Ints, Ints]:
        """The references, and for each its candidates (references, candidates), padded with -1."""
        pool = np.flatnonzero([kind not in _NEVER_MEANT for kind in self.kinds])
        own = np.flatnonzero(~self.is_name[pool])[:, None]
        steps = np.concatenate([np.arange(-_BEFORE, 0), np.arange(1, _AFTER + 1)])
        first = np.full((len(own), _FIRST), -1)
        opening = np.flatnonzero(self.is_name[pool])[:_FIRST]
        first[:, : len(opening)] = np.where(opening < own - _BEFORE, opening, -1)
        slots = np.hstack([first, own + steps])
        found = pool[slots.clip(0, max(len(pool) - 1, 0))]
        is_valid = (slots >= 0) & (slots < len(pool)) & ((slots < own) | self.is_name[found])
        return pool[own[:, 0]], np.where(is_valid, found, -1)

    def features(self) -> Ints:
        """Numbers below `FEATURE_VALUES`, (references, candidates, `FEATURES`). The first is the
        candidate's kind.
        """
        references, other = self.antecedents
        own, mentions = references[:, None], self.mentions
        order = np.cumsum([kind not in _NEVER_MEANT for kind in self.kinds])
        sentence = mentions.sentence
        counts = np.bincount(self.group + 1)[self.group + 1] * self.is_name
        text = np.unique([text.lower() for text in self.texts], return_inverse=True)[1]
        first_group = self.group[self.is_name][:1].sum()
        columns = (
            np.array([KINDS.index(kind) for kind in self.kinds])[other],
            self.is_name[other],
            np.searchsorted(_DISTANCES, order[own] - order[other]),
            np.searchsorted(_DISTANCES, sentence[own] - sentence[other]),
            (order - order[np.searchsorted(sentence, sentence)]).clip(0, 4)[other],
            np.searchsorted(_COUNTS, counts)[other],
            2 * (self.group == first_group)[other] + (sentence == 0)[other],
            text[own] == text[other],
            np.searchsorted(_DISTANCES, mentions.start[own] - mentions.end[other]),
        )
        return np.stack(columns, axis=-1)

    def link(self, probabilities: NDArray[np.float32]) -> None:
        """Give each reference the entity that its antecedents most probably lead to.

        A relative pronoun belongs to the mention that it follows, whatever the model says.
        """
        beliefs: dict[int, Counter[int]] = {}
        for own, others, shares in zip(*self.antecedents, probabilities):
            belief: Counter[int] = Counter()
            if self.texts[own].lower() in RELATIVE_PRONOUNS:
                shares = (others == own - 1) * float(self._follows_mention(own))
            likely = shares > _LEAST_SHARE
            for other, share in zip(others[likely].tolist(), shares[likely].tolist()):
                leads = [(self.group[other], 1)] if self.is_name[other] else beliefs[other].items()
                belief.update({group: share * part for group, part in leads})
            if shares.max() > _LIKELY and not self.is_name[best := others[shares.argmax()]]:
                self._first[own] = self._first[best]
            beliefs[own] = Counter(dict(belief.most_common(3)))
            for group, confidence in belief.most_common(1):
                if confidence >= _LEAST_CONFIDENCE:
                    self.group[own], self.confidence[own] = group, confidence
                    self.types[own] = self.types[self._named[group][0]]
        self._retype_people()

    def sentence_keys(self) -> list[tuple[int, int]]:
        """Equal for the mentions of one entity in one sentence, even if it has no name."""
        entity = np.where(self.group < 0, -1 - self._first, self.group)
        return list(zip(entity.tolist(), self.mentions.sentence.tolist()))

    def _follows_mention(self, index: int) -> bool:
        """Whether at most a comma lies between this mention and the one before it."""
        end, start = self.mentions.end[index - 1], self.mentions.start[index]
        return bool(
            end == start or (end + 1 == start and self.mentions.span(end, start).text == ",")
        )

    def name_of(self, mention: int) -> int:
        """The name that a linked reference stands for."""
        named, start = self._named[self.group[mention]], self.mentions.start
        at = bisect_left(named, mention)
        near = named[max(at - 20, 0) : at + 3]
        distances = np.abs(start[near] - start[mention]).tolist()
        fullness = [len(self.texts[i]) * (d <= _NAME_WORDS) for i, d in zip(near, distances)]
        return max(zip(fullness, (-d for d in distances), near))[2]

    def identified(self) -> list[Span]:
        """The mentions, with a `Span.id_`: one that the entity had, or else its fullest name."""
        spans, ids = self.mentions.spans, {-1: ""}
        taken = Counter({span.id_ for span in spans})
        for group, named in self._named.items():
            if not (name := next((spans[i].id_ for i in named if spans[i].id), "")):
                name = max((self.texts[i] for i in named), key=lambda t: (len(t), not t.isupper()))
                taken[name] += 1
                name += f" ({taken[name]})" * (taken[name] > 1)
            ids[group] = name
        return [
            Span(s.doc, s.start, s.end, s.label, kb_id=s.kb_id, span_id=s.id_ or ids[group])
            for s, group in zip(spans, self.group.tolist())
        ]

    def _retype_people(self) -> None:
        """What is mostly called "he" or "she" gets a person's labels, whatever the NER took it for.
        The doc's own types stay as they are.
        """
        sure = np.flatnonzero(~self.is_name & (self.group >= 0) & (self.confidence > _SURE))
        votes: Counter[int] = Counter()
        for own, group in zip(sure.tolist(), self.group[sure].tolist()):
            votes[group] += 1 if self.texts[own].lower() in _PERSONAL else -1
        people = {group for group, count in (+votes).items() if self._is_person(group, count)}
        for index, group in enumerate(self.group.tolist()):
            if group in people and kind_of(self.types[index]) in ("ORG", "LOC", "MISC"):
                self.types[index] = "PER"

    def _is_person(self, group: int, pronouns: int) -> bool:
        """One pronoun is too little: in "Pell fired a clerk. She sued" it is not Pell."""
        guesses = {guess_kind(self.texts[i]) for i in self._named[group]}
        is_typed = any(self.kinds[i] == "PER" for i in self._named[group])
        return guesses <= {"", "PER"} and (is_typed or "PER" in guesses and pronouns > 1)

    def _context(self, names: list[int]) -> Context:
        doc, tokens = self.mentions.doc, self.mentions.tokens
        firsts, lasts = tokens[self.mentions.start[names]], tokens[self.mentions.end[names] - 1]
        offsets, lengths = doc.to_array([IDX, LENGTH]).view(np.int64).reshape(-1, 2).T
        ranges = zip(offsets[firsts].tolist(), (offsets + lengths)[lasts].tolist())
        words = read_words(doc)
        return read_context(words.original, words.clean, list(ranges))

    def _respect_ids(self, names: list[int], groups: list[int]) -> list[int]:
        """Ids that the entities came with outrank the rules."""
        given = [self.mentions.spans[i].id or self.mentions.spans[i].kb_id for i in names]
        adopted = {group: key for group, key in zip(groups[::-1], given[::-1]) if key}
        keys = [key or adopted.get(group) or -group - 1 for key, group in zip(given, groups)]
        numbers: dict[int, int] = {}
        return [numbers.setdefault(key, len(numbers)) for key in keys]
