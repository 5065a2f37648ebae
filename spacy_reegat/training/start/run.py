"""The steps by which a run that starts from a trained pipeline differs from any other."""

from collections.abc import Sequence

from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import Config, fix_random_seed

from ...data import Record
from ...doc.kinds import kind_of
from ...layers import shipped
from ...pipeline.components import entity_finders
from ...pipeline.corpus import make_example
from ..config import MOST_EPOCHS
from ..loop import Corpus, read_corpora
from ..swaps import NameSwapper
from .choice import LITTLE_DATA
from .labels import LabelPlan
from .records import keep_labels, rehearsal_records, sample_texts
from .rehearsal import Rehearsal
from .source import PIPE, Source, judged_types
from .weights import start_pipeline

_SHORT_RUN, _LONG_RUN = 12, 40
_SHORT_RATE, _LONG_RATE = 1e-3, 1.5e-3
_CORPUS = "paths.train", "corpora.train", "training.train_corpus"
_ENTITY_THRESHOLD = 0.2
"""A finder that has seen few names is too shy of others, and a missed one loses its relations."""


class Start:
    """Making one changes the two lists of records. `words` is the size of `train`."""

    def __init__(self, source: Source, train: list[Record], dev: list[Record], words: int) -> None:
        self.source, options = source, source.options
        if options.ner and not source.finders:
            print(f"{source.name} finds no entities, so neither will the new pipeline.")
        if source.keep:
            keep_labels(source, train, dev)
        self.plan = LabelPlan(source, train)
        self.plan.report()
        self.has_new_kinds = options.ner and _has_new_kinds(train, source.types)
        train += rehearsal_records(source, train)
        self.types = judged_types(train)
        # What follows was measured on the ready-made weights with the shipped settings alone.
        has_corpus = options.config or any(key.startswith(_CORPUS) for key in options.overrides)
        is_stock = not (source.keep or has_corpus)
        self.is_brisk = is_stock and source.name == shipped.NAME and words <= LITTLE_DATA
        self.swapped = list(train) if self.is_brisk else None

    @property
    def most_epochs(self) -> int:
        """New kinds of entity take long to learn. Otherwise a long run only forgets more."""
        if self.source.keep or (self.is_brisk and not self.has_new_kinds):
            return _SHORT_RUN
        return _LONG_RUN if self.is_brisk else MOST_EPOCHS

    def make_config(self, train: Sequence[Record]) -> Config:
        config = self.source.make_config(train)
        if self.is_brisk and self.source.options.ner:
            rate = _LONG_RATE if self.has_new_kinds else _SHORT_RATE
            config["training"]["optimizer"]["learn_rate"]["initial_rate"] = rate
            for name in self.source.finders:
                if config["components"][name]["factory"] == "reegat_ner":
                    config["components"][name]["threshold"] = _ENTITY_THRESHOLD
        return config

    def initialize(self, config: Config) -> tuple[Language, Corpus, Corpus]:
        """As `loop.initialize`."""
        train, dev = read_corpora(config)
        if (seed := config.interpolate()["training"].get("seed")) is not None:
            fix_random_seed(seed)
        nlp = load_model_from_config(config, vocab=self.source.nlp.vocab, auto_fill=True)
        examples = list(train(nlp))
        start_pipeline(nlp, self.plan, self.types, lambda: examples)
        if self.source.keep or self.source.references:
            pipe = nlp.get_pipe(PIPE)
            pipe.added_loss = Rehearsal(pipe, self.plan, set(sample_texts()))  # type: ignore[attr-defined]
        return nlp, train if self.swapped is None else _swapping(self.swapped), dev


def _has_new_kinds(records: Sequence[Record], types: Sequence[str]) -> bool:
    """Whether most entities have a type that is none of `types` under any name."""
    labels = [entity.label for record in records for entity in record.entities]
    return 2 * sum(x not in types and kind_of(x) not in types for x in labels) > len(labels)


def _swapping(records: Sequence[Record]) -> Corpus:
    swap = NameSwapper(records)
    return lambda nlp: [
        make_example(nlp, swap(record), entities=not entity_finders(nlp), raw_text=False)
        for record in records
    ]
