"""A toy corpus, and pipelines on a tiny random encoder that can learn it in seconds."""

import re
from itertools import product

import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.pipeline.corpus import make_example

TYPES = {
    **dict.fromkeys(["Ada", "Bob", "Cleo"], "PER"),
    **dict.fromkeys(["Acme", "Globex", "Initech"], "ORG"),
    **dict.fromkeys(["Oslo", "Lima", "Kyoto"], "LOC"),
}
NAMES = list(TYPES)


def record(text, *relations, **fields):
    """Every name in TYPES is an entity, and relations are (head index, label, tail index)."""
    found = re.finditer("|".join(TYPES), text)
    entities = [Entity(*match.span(), TYPES[match[0]]) for match in found]
    return Record(text, entities, [Link(h, t, label) for h, label, t in relations], **fields)


def corpus():
    records = []
    for person, firm in product(NAMES[:3], NAMES[3:6]):
        place = NAMES[6 + len(records) // 4 % 3]
        records += [
            record(f"{person} joined {firm}.", (0, "works_for", 1)),
            record(f"{firm} is based in {place}.", (0, "based_in", 1)),
            record(f"{person} sued {firm} in {place}."),
            record(f"{firm} of {place} hired {person}.", (0, "based_in", 1), (2, "works_for", 0)),
        ]
    return records


def model_config(encoder, **settings):
    tok2vec = {"name": str(encoder), "learn_rate_scale": 1.0, "mixed_precision": False}
    small = {"width": 16, "head": {"hidden_width": 16}, "mixed_precision": False}
    return {"tok2vec": tok2vec, **small, **settings}


def pipeline(encoder, *, model=None, **config):
    fix_random_seed(0)
    nlp = spacy.blank("en")
    nlp.add_pipe("reegat_rel", config={"model": model_config(encoder, **model or {}), **config})
    return nlp


def examples(nlp, records) -> list[Example]:
    return [make_example(nlp, r, entities=True, raw_text=False) for r in records]


def fit(nlp, records, steps=60):
    batch = examples(nlp, records)
    optimizer = nlp.initialize(lambda: batch, sgd=Adam(0.01, use_averages=False))
    for _ in range(steps):
        nlp.update(batch, sgd=optimizer)
    return nlp


def doc(nlp, text):
    """A doc with its entities set, and no relations."""
    return examples(nlp, [record(text)])[0].predicted


def triples(doc):
    return [(r.head.text, r.label, r.tail.text) for r in doc._.relations]
