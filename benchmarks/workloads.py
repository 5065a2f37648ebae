"""The pipelines and inputs that speed.py times."""

import time
from collections.abc import Callable, Iterable
from itertools import cycle, islice
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training.initialize import init_nlp

from spacy_reegat.data import read_records
from spacy_reegat.pipeline.corpus import make_example
from spacy_reegat.training.config import shipped_config

ROBERTA = "FacebookAI/roberta-base"


def seconds(function: Callable, *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def drain(docs: Iterable[Doc]) -> None:
    for doc in docs:
        doc._.relations  # noqa: B018


def stock_baseline() -> Language:
    """A bare spacy-transformers pipe, which does no relation work at all."""
    nlp = spacy.blank("en")
    spans = {"@span_getters": "spacy-transformers.strided_spans.v1", "window": 64, "stride": 48}
    nlp.add_pipe("transformer", config={"model": {"name": ROBERTA, "get_spans": spans}})
    nlp.initialize()
    nlp.batch_size = 64
    return nlp


def initialized(config_name: str, data: Path) -> Language:
    """A shipped config with the corpus's labels and reach. Its speed needs no trained weights."""
    config = shipped_config(config_name)
    config["paths"].update(train=str(data), dev=str(data))
    return init_nlp(config)


class Inputs:
    """Docs with gold entities, in several shapes, made from a corpus of sentences."""

    def __init__(self, data: Path) -> None:
        self.nlp = spacy.blank("en")
        self.sentences = [
            make_example(self.nlp, record, entities=True, raw_text=False).predicted
            for record in read_records(data)
        ]

    def joined(self, words: int, count: int) -> list[Doc]:
        """`count` docs of about `words` words."""
        mean = sum(map(len, self.sentences)) / len(self.sentences)
        source = cycle(self.sentences)
        return [Doc.from_docs(list(islice(source, round(words / mean)))) for _ in range(count)]

    def sparse(self, count: int) -> list[Doc]:
        """Only one sentence in five keeps its entities."""
        docs = [doc.copy() for doc in self.sentences[:count]]
        for index, doc in enumerate(docs):
            if index % 5:
                doc.ents = []
        return docs

    def dense(self, count: int) -> list[Doc]:
        """Every other token is an entity."""
        docs = [doc.copy() for doc in self.sentences[:count]]
        for doc in docs:
            doc.ents = [Span(doc, i, i + 1, "Peop") for i in range(0, len(doc), 2)]
        return docs
