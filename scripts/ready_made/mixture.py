"""The training data: some parts whole in every epoch, and a new sample of the others."""

import random
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.training import Example

from spacy_reegat.data import Link, Record
from spacy_reegat.data.checks import normalise
from spacy_reegat.data.report import Note
from spacy_reegat.pairs.schema import label_words
from spacy_reegat.pipeline.corpus import make_example
from spacy_reegat.training.loop import EPOCH

from . import public
from .augment import Augmenter
from .clauses import with_clauses
from .labelled import is_dev, read_labelled, read_stories
from .labels import HELD_OUT, STRICT, TRAINED, UNSEEN, with_inverses
from .open_labels import read_claims, read_written, trained_name, wikidata_descriptions
from .texts import read_texts

_SHARES = {
    "labelled": 1.0,
    "stories": 1.0,
    "knowledgenet": 0.7,
    "redocred": 1.6,
    "docred": 0.3,
    "gap": 0.3,
    "wiki80": 0.7,
    "written": 1.0,
    "late": 1.5,
}
"""How often an epoch has a record of each part, on average."""

_FIRST_LATE_EPOCH = 3
"""The late part was labelled for the errors of this run's first epochs, so it joins after them."""

_OTHER_LABELS = 60
"""How many random labels a pair with one known label is taken not to have."""

_LABELS_PER_DOCUMENT = 6
"""How many random labels, of those that are only text, a labelled document is taken not to have."""

_DOCRED_DEV = 40
_WRITTEN_DEV_SHARE = 20


@dataclass(frozen=True)
class Mixture:
    """`descriptions` has the trained labels, and those that are learned only as text."""

    parts: dict[str, list[Record]]
    dev: list[Record]
    descriptions: dict[str, Any]


def is_held_out(written_label: str) -> bool:
    return zlib.crc32(written_label.encode()) % _WRITTEN_DEV_SHARE == 0


def redocred_dev(root: Path) -> list[dict[str, Any]]:
    return public.read_docred(root / "docred/dev_revised.json")[:_DOCRED_DEV]


@cache
def read_mixture(root: Path) -> Mixture:
    labelled = list(read_labelled(read_texts(root)))
    revised = public.read_docred(root / "docred/dev_revised.json")[_DOCRED_DEV:]
    partial = public.read_docred(root / "docred/train_annotated.json.gz")
    written = [item for item in read_written() if not is_held_out(item[0])]
    wiki80 = list(_wiki80(root))
    taken = {label_words(name) for name, _, _ in read_written()}
    taken |= {link.label for record in wiki80 for link in record.relations}
    written += [item for item in read_claims(root) if label_words(item[0]) not in taken]
    known = wikidata_descriptions(root)
    names = sorted({record.relations[0].label for record in wiki80} - TRAINED.keys())
    verbs: dict[str, Any] = {}
    parts = {
        "labelled": list(with_clauses(filterfalse(is_dev, labelled), verbs)),
        "stories": list(with_clauses(read_stories(), verbs)),
        "knowledgenet": list(
            map(public.split_places, filterfalse(is_dev, public.knowledgenet(root, "123")))
        ),
        "redocred": list(map(public.docred_document, revised)),
        "docred": [record for item in partial for record in public.docred_sentences(item)],
        "gap": [r for r in public.gap(root, "development") if r.entities[0].cluster],
        "wiki80": wiki80,
        "written": [record for _, _, records in written for record in records],
    }
    descriptions = {
        **TRAINED,
        "employee_or_member_of": "the head works for, plays for or is a member of the tail",
        **{name: known[name] for name in names},
        **{name: description for name, description, _ in written},
        **verbs,
    }
    checked = {
        name: [normalise(record, Note()) for record in records] for name, records in parts.items()
    }
    return Mixture(checked, list(filter(is_dev, labelled)), descriptions)


@registry.readers("spacy-reegat.ReadyMadeMixture.v1")
def make_reader(root: Path) -> Callable[[Language], Iterator[Example]]:
    mixture = read_mixture(Path(root))
    augment = Augmenter(mixture.parts["labelled"] + mixture.parts["stories"])
    labels = list(mixture.descriptions)

    def read(nlp: Language) -> Iterator[Example]:
        rng = random.Random(random.random())  # the training loop seeds each epoch
        late = _read_late(Path(root)) if EPOCH.get() >= _FIRST_LATE_EPOCH else []
        records = [
            record
            for name, part in {**mixture.parts, "late": late}.items()
            for whole, rest in [divmod(_SHARES[name], 1)]
            for record in part * int(whole) + rng.sample(part, round(rest * len(part)))
        ]
        rng.shuffle(records)
        for record in records:
            record = augment(with_other_labels(record, labels, rng), rng)
            yield make_example(nlp, record, entities=False, raw_text=False)

    return read


@cache
def _read_late(root: Path) -> list[Record]:
    return [normalise(record, Note()) for record in read_labelled(read_texts(root), "late")]


def with_other_labels(record: Record, labels: Sequence[str], rng: random.Random) -> Record:
    """Also judged for some random labels, which it is taken not to state."""
    if "kinds" in record.meta:
        others = rng.sample(labels[len(TRAINED) :], _LABELS_PER_DOCUMENT)
        return replace(record, judged_labels=[*(record.judged_labels or ()), *others])
    if not record.meta.get("one_label"):
        return record
    others = rng.sample(labels, _OTHER_LABELS) if record.relations else []
    return replace(record, judged_labels=[*(record.judged_labels or ()), *others])


def _wiki80(root: Path) -> Iterator[Record]:
    """Without the test's sentences. The other labels of Wiki80 are a row's nearest misses."""
    test = {record.text for record in public.wiki80(root / "wiki80/wiki80_val.txt")}
    rows = [
        (record, trained_name(record.relations[0].label))
        for record in public.wiki80(root / "wiki80/train_0.1.txt")
        if record.text not in test and record.relations[0].label not in UNSEEN + HELD_OUT
    ]
    untrained = sorted({label for _, label in rows} - TRAINED.keys())
    for record, label in rows:
        if label not in STRICT:
            record.relations = with_inverses([Link(0, 1, label)])
            record.judged_labels, record.meta = [label, *untrained], {"one_label": True}
            yield record
