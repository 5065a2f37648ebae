"""Score the sentence rule beside other splitters, and write the table of docs/how-it-works.md.

Needs `pip install sentencex nupunkt`. Even documents are for tuning, odd ones for the table.
"""

import argparse
import json
import re
import textwrap
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import nupunkt
import sentencex
import spacy
from docs_table import markdown, write_table
from spacy.pipeline import Sentencizer
from spacy.tokens import Doc

from spacy_reegat.doc.sentences import sentence_bounds


@dataclass
class Sample:
    """A text, and the character ranges of some or all of its sentences."""

    text: str
    sentences: list[tuple[int, int]]


def joined(sentences: list[str]) -> Sample:
    starts = accumulate((len(sentence) + 1 for sentence in sentences), initial=0)
    return Sample(" ".join(sentences), [(i, i + len(s)) for i, s in zip(starts, sentences)])


def read_ewt(path: Path) -> Iterator[Sample]:
    for document in path.read_text("utf-8").split("# newdoc")[1:]:
        yield joined(re.findall(r"^# text = (.*)", document, re.MULTILINE))


def read_wikigold(path: Path) -> Iterator[Sample]:
    """The file has only tokens, so the spaces around punctuation are taken out again."""
    for document in path.read_text("utf-8").split("-DOCSTART- O"):
        blocks = (" ".join(block.split()[::2]) for block in document.split("\n\n"))
        quoted = (re.sub(r'" (.*?) "', r'"\1"', block) for block in blocks if block)
        yield joined([re.sub(r" (?=[.,;:!?)%]|'s\b)|(?<=[($]) ", "", text) for text in quoted])


def read_knowledgenet(path: Path) -> Iterator[Sample]:
    for document in map(json.loads, path.read_text("utf-8").splitlines()):
        ranges = [(p["passageStart"], p["passageEnd"]) for p in document["passages"]]
        yield Sample(document["documentText"], ranges)


def wrapped(sample: Sample) -> Sample:
    lines = textwrap.wrap(sample.text, 72, break_long_words=False, break_on_hyphens=False)
    return Sample("\n".join(lines), sample.sentences)


def starts_of(parts: list[str], text: str) -> list[int]:
    starts, done = [], 0
    for part in filter(None, map(str.strip, parts)):
        if (start := text.find(part, done)) >= 0:
            starts.append(start)
            done = start + len(part)
    return starts


SENTENCIZER = Sentencizer()
SPLITTERS: dict[str, Callable[[Doc, str], list[int]]] = {
    "This rule": lambda doc, _: [doc[i].idx for i in sentence_bounds(doc)[:-1].tolist()],
    "spaCy's `sentencizer`": lambda doc, _: [
        doc[i].idx for i, start in enumerate(SENTENCIZER.predict([doc])[0]) if start
    ],
    "sentencex": lambda _, text: starts_of(sentencex.segment("en", text), text),
    "nupunkt": lambda _, text: starts_of(nupunkt.sent_tokenize(text), text),
}


def missed(sample: Sample, starts: list[int]) -> Iterator[tuple[int, int]]:
    """The sentences that were not found whole. Only letters and digits count."""
    letters = list(accumulate((c.isalnum() for c in sample.text), initial=0))
    cuts = sorted({0, letters[-1], *(letters[start] for start in starts)})
    found = set(zip(cuts, cuts[1:]))
    return (s for s in sample.sentences if (letters[s[0]], letters[s[1]]) not in found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wikigold", type=Path, help="wikigold.conll.txt")
    parser.add_argument("ewt", type=Path, help="Universal NER's en_ewt-ud-dev.iob2")
    parser.add_argument("knowledgenet", type=Path, help="KnowledgeNet's test-no-facts.json")
    parser.add_argument("--tuning", action="store_true", help="only print the tuning half's table")
    args = parser.parse_args()
    half = slice(0 if args.tuning else 1, None, 2)
    corpora = {
        "KnowledgeNet": list(read_knowledgenet(args.knowledgenet))[half],
        "WikiGold": list(read_wikigold(args.wikigold))[half],
        "English Web Treebank": list(read_ewt(args.ewt))[half],
    }
    corpora["WikiGold, wrapped"] = [wrapped(sample) for sample in corpora["WikiGold"]]
    tokenizer = {"@tokenizers": "spacy-reegat.Tokenizer.v1"}
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": tokenizer}})
    docs = {name: [nlp(s.text) for s in samples] for name, samples in corpora.items()}
    rows, seconds = [], []
    for title, split in SPLITTERS.items():
        split(nlp("Warm up."), "Warm up.")
        row, spent = [title], 0.0
        for name, samples in corpora.items():
            began = time.process_time()
            starts = [split(doc, s.text) if s.text else [] for doc, s in zip(docs[name], samples)]
            spent += time.process_time() - began
            wrong = sum(len(list(missed(*pair))) for pair in zip(samples, starts))
            row.append(f"{100 - 100 * wrong / sum(len(s.sentences) for s in samples):.1f}")
        seconds.append(spent)
        rows.append([*row, f"{spent / seconds[0]:.2f}"])
    header = ["Splitter", *corpora, "Relative CPU time"]
    if args.tuning:
        print(markdown(header, rows))
    else:
        write_table("how-it-works.md", "sentences", header, rows)


if __name__ == "__main__":
    main()
