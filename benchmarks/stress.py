"""Run extreme inputs through the ready-made pipeline, and write the table in docs/speed.md.

Each case checks its own answer, in its own process, under a cap on memory and time. Needs Linux.
"""

import argparse
import json
import os
import random
import resource
import string
import subprocess
import sys
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
import srsly
from docs_table import write_table
from peak_memory import peak_megabytes
from spacy.tokens import Doc, Span
from spacy.util import minibatch

import spacy_reegat
from spacy_reegat.cli import app
from spacy_reegat.data import Entity, Link, Record
from spacy_reegat.pipeline.corpus import make_example

MEMORY_CAP = 3 * 2**30
ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}
FACT = "Ingrid Solheim founded Nordvik Energy."


def extract(texts: Iterable[str]) -> Path:
    srsly.write_jsonl("in.jsonl", ({"text": text} for text in texts))
    app(["extract", "in.jsonl", "-o", "out.jsonl"], standalone_mode=False)
    return Path("out.jsonl")


def has_fact(line: str) -> bool:
    record = json.loads(line)
    names = [entity["text"] for entity in record["entities"]]
    found = {(names[r["head"]], r["label"], names[r["tail"]]) for r in record["relations"]}
    return ("Nordvik Energy", "founded_by", "Ingrid Solheim") in found


def around_fact(alphabet: str, length: int) -> None:
    """The text comes out whole, and the sentence at its end still gives its relation."""
    noise = "".join(random.Random(0).choices(alphabet, k=length))
    text = f"{noise}\n\n{FACT}"
    line = extract([text]).read_text()
    assert json.loads(line)["text"] == text and has_fact(line)


def dense_sentence() -> None:
    nlp = spacy.blank("en")
    nlp.add_pipe("reegat_rel")
    words = [word for i in range(1998) for word in (f"Firm{i}", ",")]
    doc = Doc(nlp.vocab, words=[*words, "and", "Solheim", "founded", "Nordvik"])
    starts = [*range(0, len(words), 2), len(doc) - 3, len(doc) - 1]
    doc.ents = [Span(doc, i, i + 1, "NAME") for i in starts]
    relations = nlp(doc)._.relations
    assert ("Nordvik", "Solheim") in {(r.head.text, r.tail.text) for r in relations}


def many_labels() -> None:
    nlp = spacy.blank("en")
    settings = {"model": {"tok2vec": {"name": "ready-made"}}, "threshold": 0, "multi_label": True}
    nlp.add_pipe("reegat_rel", config=settings)
    entities = [Entity(0, 14, "PER"), Entity(23, 37, "ORG")]
    records = [Record(FACT, entities, [Link(0, 1, f"label {i}")]) for i in range(500)]
    examples = [make_example(nlp, record, entities=True, raw_text=False) for record in records]
    optimizer = nlp.initialize(lambda: examples)
    for batch in minibatch(examples, 50):
        nlp.update(batch, sgd=optimizer)
    assert len({r.label for r in nlp(examples[0].predicted)._.relations}) == 500


def stream(count: int) -> None:
    """Each doc brings a new word, as real text does."""
    with extract(map(f"{FACT[:-1]} in Town{{}}.".format, range(count))).open() as file:
        assert sum(map(has_fact, file)) == count


def doc_from_tokens() -> None:
    nlp = spacy_reegat.load()
    doc = nlp(Doc(nlp.vocab, words=[*FACT[:-1].split(), "."] * 2000))
    assert sum(r.label == "founded_by" for r in doc._.relations) >= 2000


CASES: dict[str, Callable[[], None]] = {
    "2,000 entities in one sentence of 4,000 tokens": dense_sentence,
    "500 labels, trained and predicted": many_labels,
    "A doc built from 12,000 tokens": doc_from_tokens,
    "A 1 MB line of letters": partial(around_fact, string.ascii_letters, 2**20),
    "A 1 MB line of Chinese characters": partial(around_fact, "的一是不了人我在有他", 2**20 // 3),
    "100,000 emoji with no space": partial(around_fact, "😀🎉🚀", 100_000),
    "100,000 characters of Hebrew and Arabic": partial(around_fact, "אבגדعربي \u200f", 100_000),
    "A stream of 20,000 docs": partial(stream, 20_000),
    "A stream of 200,000 docs": partial(stream, 200_000),
}


def cpu_minutes(title: str) -> int:
    return 20 if "200,000" in title else 2


def run_case(title: str) -> None:
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    resource.setrlimit(resource.RLIMIT_CPU, (60 * cpu_minutes(title),) * 2)
    CASES[title]()
    print(f"{peak_megabytes():,.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, help="run one case, here and now")
    if title := parser.parse_args().case:
        return run_case(title)
    rows = []
    for title in CASES:
        with TemporaryDirectory() as folder:
            command = [sys.executable, Path(__file__).resolve(), "--case", title]
            output = subprocess.check_output(command, cwd=folder, env=ONE_THREAD, text=True)
        rows.append([title, f"{cpu_minutes(title)} min", output.splitlines()[-1]])
    write_table("speed.md", "stress", ["Input", "Cap on CPU time", "Peak memory"], rows)


if __name__ == "__main__":
    main()
