"""From the word vectors and entities of some docs to their relations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal, NamedTuple

import numpy as np
import torch
from spacy.tokens import Span
from thinc.api import Model

from ..doc.relation import REFERENCE, Relation
from ..layers.batching import in_groups
from ..layers.relation_model import get_references, get_shim
from ..layers.word_vectors import WordVectors
from ..nn.loss import probabilities
from ..pairs.candidates import Candidates, Ints, Mentions, Reach
from ..pairs.clusters import RELATIVE_PRONOUNS, Clusters
from ..pairs.decoding import (
    Choice,
    Floats,
    choose,
    for_each_mention,
    once_a_sentence,
    one_direction,
    to_relations,
)
from ..pairs.schema import Schema
from ..pairs.windows import Window, make_windows

ReferenceMode = Literal["resolve", "keep", "off"]

_WORDS_PER_PART = 8192


class Prediction(NamedTuple):
    """A doc's relations. With references, `mentions` has them and the entities, with their ids."""

    relations: list[Relation]
    mentions: list[Span] | None = None


@dataclass(frozen=True)
class Relater:
    """`texts` are the vectors of the schema's new labels, whose logits get `text_offset`."""

    model: Model
    candidates: Candidates
    reach: Reach
    schema: Schema
    texts: torch.Tensor | None
    text_offset: float
    threshold: float
    references: ReferenceMode
    binary: bool
    multi_label: bool
    mutual: bool

    def __call__(self, vectors: WordVectors, docs: Sequence[Mentions]) -> list[Prediction]:
        """A model that knows references also knows that names can be those of one entity."""
        clusters: Sequence[Clusters | None] = [None] * len(docs)
        if references := get_references(self.model):
            if self.references != "off":
                # Where there is no name, no reference can be resolved.
                wanted = [m for m in docs if m.spans or self.references == "keep"]
                found = dict(zip(wanted, references.find(vectors, wanted)))
                docs = [found.get(mentions, mentions) for mentions in docs]
            if self.references == "keep":  # resolved, they would only repeat their name's facts
                docs = [mentions.with_words(RELATIVE_PRONOUNS, REFERENCE) for mentions in docs]
            clusters = linked = list(map(Clusters, docs))
            references.link(vectors, linked)
        allowed = {}
        windows: list[Window] = []
        for mentions, known in zip(docs, clusters):
            if not len(pairs := self._pairs(mentions, known)):
                continue
            types = known.types if known else [span.label_ for span in mentions.spans]
            allowed[mentions] = self.schema.allowed(types)
            pairs = allowed[mentions].possible(pairs)
            windows += make_windows(mentions, pairs, join_sentences=self.reach.max_sentence_gap > 0)
        chosen: dict[Mentions, list[Choice]] = {mentions: [] for mentions in docs}
        thresholds = self.schema.thresholds(self.threshold)
        factors = {known.mentions: known.confidence for known in filter(None, clusters)}
        for mentions, pairs, scores in self._scores(vectors, windows):
            if self.references == "resolve":
                scores = scores * factors[mentions][pairs].prod(1, keepdims=True)
            scores = np.where(allowed[mentions].labels(pairs), scores, -1)
            chosen[mentions] += choose(pairs, scores, thresholds, multi_label=self.multi_label)
        return [self._prediction(m, known, chosen[m]) for m, known in zip(docs, clusters)]

    def _pairs(self, mentions: Mentions, clusters: Clusters | None) -> Ints:
        pairs = self.candidates(mentions, self.reach)
        if clusters is None:
            return pairs
        head, tail = clusters.group[pairs].T
        keep = (head != tail) | (head < 0) | self.reach.reflexive
        return pairs[keep & (np.minimum(head, tail) >= 0) if self.references == "resolve" else keep]

    def _scores(
        self, vectors: WordVectors, windows: Sequence[Window]
    ) -> Iterator[tuple[Mentions, Ints, Floats]]:
        """Some windows at a time, so that a long doc takes little memory."""
        shim = get_shim(self.model)
        trained = shim.cfg["labels"]
        for part in in_groups(windows, _WORDS_PER_PART):
            logits = shim.score(vectors, part, self.texts)
            own = probabilities(logits[:, :trained], binary=self.binary)
            joined = torch.cat([own, (logits[:, trained:] + self.text_offset).sigmoid()], dim=1)
            scores, start = joined.cpu().numpy()[:, self.schema.columns], 0
            for mentions, group in groupby(part, lambda window: window.mentions):
                pairs = np.concatenate([window.pairs for window in group])
                yield mentions, pairs, scores[start : start + len(pairs)]
                start += len(pairs)

    def _prediction(
        self, mentions: Mentions, clusters: Clusters | None, choices: list[Choice]
    ) -> Prediction:
        labels = [label.name for label in self.schema.labels]
        if not self.mutual:
            choices = one_direction(choices, dict.fromkeys(range(len(labels)), 0))
        if self.schema.one_way:
            choices = one_direction(choices, {label: label for label in self.schema.one_way})
        if clusters is None or self.references == "off":
            return Prediction(to_relations(choices, mentions, mentions.spans, labels))
        spans = clusters.identified()
        arguments = list(spans)
        if self.references == "keep":
            choices = for_each_mention(choices, clusters)
        else:
            choices = once_a_sentence(choices, clusters)
            for index in {i for choice in choices for i in choice[:2] if not clusters.is_name[i]}:
                arguments[index] = spans[clusters.name_of(index)]
        return Prediction(to_relations(choices, mentions, arguments, labels), spans)
