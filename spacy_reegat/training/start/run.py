"""The steps by which a run that starts from a trained pipeline differs from any other."""

from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import Config, fix_random_seed

from ...data import Record
from ...layers.relation_model import get_references
from ..loop import Corpus, read_corpora
from .labels import LabelPlan
from .records import keep_labels, rehearsal_records, sample_texts
from .rehearsal import Rehearsal
from .source import PIPE, Source, judged_types
from .weights import start_pipeline


class Start:
    """Making one changes the two lists of records."""

    def __init__(self, source: Source, train: list[Record], dev: list[Record]) -> None:
        self.source = source
        if source.options.ner and not source.finders:
            print(f"{source.name} finds no entities, so neither will the new pipeline.")
        if source.keep:
            keep_labels(source, train, dev)
        self.plan = LabelPlan(source, train)
        self.plan.report()
        train += rehearsal_records(source, train)
        self.types = judged_types(train)

    def initialize(self, config: Config) -> tuple[Language, Corpus, Corpus]:
        """As `loop.initialize`."""
        train, dev = read_corpora(config)
        if (seed := config.interpolate()["training"].get("seed")) is not None:
            fix_random_seed(seed)
        nlp = load_model_from_config(config, vocab=self.source.nlp.vocab, auto_fill=True)
        examples = list(train(nlp))
        start_pipeline(nlp, self.plan, self.types, lambda: examples)
        if self.source.keep or get_references(self.source.pipe.model):
            pipe = nlp.get_pipe(PIPE)
            pipe.added_loss = Rehearsal(pipe, self.plan, set(sample_texts()))  # type: ignore[attr-defined]
        return nlp, train, dev
