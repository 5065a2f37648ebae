"""A toy corpus, and pipelines on a tiny random encoder that can learn it in seconds."""

import re
from dataclasses import replace
from itertools import product

import spacy
from spacy.training import Example
from thinc.api import Adam, fix_random_seed

from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.doc.relation import REFERENCE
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
    return {"tok2vec": tok2vec, "graph": {"layers": 2}, **small, **settings}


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


DESCRIPTIONS = {
    "works_for": {"description": "joined", "head": ["PER"], "tail": ["ORG"]},
    "based_in": None,
    "sued": "sued",
}


def with_references(person, firm, swapped):
    first, second = (firm, person) if swapped else (person, firm)
    item = record(f"{first} is in. {second} is in. He joined the firm.", level="sentence")
    item.entities = [replace(e, cluster=item.text[e.start : e.end]) for e in item.entities]
    for words, name in (("He", person), ("the firm", firm)):
        start = item.text.index(words)
        item.entities.append(Entity(start, start + len(words), REFERENCE, cluster=name))
    item.relations = [Link(2, 3, "works_for")]
    return item


def complete(encoder):
    """A pipeline that has learned entities, references and labels as text."""
    fix_random_seed(0)
    nlp = spacy.blank("en")
    own = {"@architectures": "spacy-reegat.Encoder.v1", "width": 32}
    own |= model_config(encoder)["tok2vec"]
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32, "upstream": "*"}
    nlp.add_pipe("tok2vec", config={"model": own})
    finder = {"tok2vec": listener, "hidden_width": 16, "mixed_precision": False}
    nlp.add_pipe("reegat_ner", "ner", config={"model": finder})
    model = {**model_config(encoder), "tok2vec": listener}
    nlp.add_pipe("reegat_rel", config={"model": model, "binary_loss": True})
    settings = {"labels": ["works_for", "based_in"], "descriptions": DESCRIPTIONS}
    nlp.config["initialize"]["components"] = {"reegat_rel": settings}
    records = [with_references(*x) for x in product(NAMES[:3], NAMES[3:6], (0, 1))]
    for item in corpus():
        item.relations += [Link(0, 1, "sued")] * ("sued" in item.text)
        records.append(replace(item, judged_types=["PER", "ORG", "LOC", REFERENCE]))
    examples = [make_example(nlp, r, entities=False, raw_text=False) for r in records]
    optimizer = nlp.initialize(lambda: examples, sgd=Adam(0.003, use_averages=False))
    for step in range(240):
        nlp.update(examples[step % 3 :: 3], sgd=optimizer)
    return nlp
