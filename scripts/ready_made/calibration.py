"""Setting the scores of new labels, on written relations that training has held out."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from spacy.language import Language

from spacy_reegat import get_relations
from spacy_reegat.data import Record

from .measures import on_gold_entities
from .mixture import is_held_out
from .open_labels import read_written

_THRESHOLDS = 1 / (1 + np.exp(-np.arange(-5, 3, 0.25)))
_WORDS_PER_FACT = 500
"""How often a label that a user asks for is taken to be stated in that user's texts."""


def calibrate_new_labels(nlp: Language, documents: Sequence[Record]) -> float:
    """Shift the logits so that 0.5 is best, and return the F1 there.

    The real `documents` stand for text that states none of the held-out relations.
    """
    pipe: Any = nlp.get_pipe("reegat_rel")
    held_out = [item for item in read_written() if is_held_out(item[0])]
    examples = [record for _, _, records in held_out for record in records]
    before, pipe.threshold = pipe.threshold, float(_THRESHOLDS[0])
    pipe.cfg["text_offset"] = 0.0
    pipe.schema = {name: description for name, description, _ in held_out}
    docs = nlp.pipe(record.text for record in documents)
    invented = [relation.score for doc in docs for relation in get_relations(doc)]
    right: list[float] = []
    wrong: list[float] = []
    for record, doc in zip(examples, on_gold_entities(nlp, examples)):
        gold = {(record.entities[link.head].start, link.label) for link in record.relations}
        given = {entity.start for entity in record.entities}
        for r in get_relations(doc):
            if {r.head.start_char, r.tail.start_char} == given and [
                r.label
            ] == record.judged_labels:
                (right if (r.head.start_char, r.label) in gold else wrong).append(r.score)
    hits, near, far = (
        (np.array(x) >= _THRESHOLDS[:, None]).sum(1) for x in (right, wrong, invented)
    )
    facts = sum(len(record.relations) for record in examples)
    words = len(held_out) * sum(len(record.text.split()) for record in documents)
    f1 = 2 * hits / (hits + near + far * facts * _WORDS_PER_FACT / max(words, 1) + facts)
    best = float(_THRESHOLDS[f1.argmax()])
    pipe.threshold, pipe.schema = before, None
    pipe.cfg["text_offset"] = round(math.log((1 - best) / best), 2)
    del pipe.cfg["text_vectors"]
    return float(f1.max())
