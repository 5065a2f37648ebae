"""A loss that keeps the pretrained meaning of words within reach of one linear map.

Training for entities and the trained labels moves the word vectors far from where the pretrained
encoder has them, and new labels are read by the pretrained one.
"""

import random
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from spacy import registry
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from torch.nn import functional

from spacy_reegat.doc.sentences import sentence_bounds
from spacy_reegat.layers.encoder import build_encoder, get_shim
from spacy_reegat.layers.word_vectors import WordVectors

_SENTENCES_PER_STEP = 6


class Anchor:
    def __init__(self, pipe: Any, weight: float) -> None:
        self.pipe, self.weight = pipe, weight
        with torch.random.fork_rng(devices=[]):  # a run that goes on must draw what it would have
            self.pretrained = build_encoder(pipe.cfg["text_encoder"], mixed_precision=False)
            self.pretrained.initialize()
            shim = get_shim(self.pretrained)
            shim.compact = True
            shim.from_bytes(shim.to_bytes())  # which makes it predict in int8

    def __call__(self, vectors: WordVectors, examples: Sequence[Example]) -> torch.Tensor:
        """A few sentences of each batch are enough, and cost little."""
        docs = filter(len, vectors.docs)
        sentences = [d[a:b] for d in docs for a, b in pairwise(sentence_bounds(d).tolist())]
        sentences = random.sample(sentences, min(_SENTENCES_PER_STEP, len(sentences)))
        alone = [
            Doc(
                sentence.vocab,
                words=[token.text for token in sentence],
                spaces=[bool(token.whitespace_) for token in sentence],
                sent_starts=[index == 0 for index in range(len(sentence))],
            )
            for sentence in sentences
        ]
        words = vectors.of_tokens([(s.doc, np.arange(s.start, s.end)) for s in sentences])
        wanted = torch.cat([torch.as_tensor(rows) for rows in self.pretrained.predict(alone)])
        restored = self.pipe.shim.module.head.text.restore(words)
        return self.weight * (1 - functional.cosine_similarity(restored, wanted)).sum()


@registry.callbacks("spacy-reegat.ReadyMadeAnchor.v1")
def make_callback(weight: float) -> Callable[[Language, dict[str, Any]], None]:
    """For `training.before_update`, which also runs in a training that goes on."""

    def install(nlp: Language, info: dict[str, Any]) -> None:
        pipe: Any = nlp.get_pipe("reegat_rel")
        pipe.added_loss = pipe.added_loss or Anchor(pipe, weight)

    return install
