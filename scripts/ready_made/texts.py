"""The real texts that the model-labelled files in assets/labelled point at, by id.

Labels are offsets into these strings, so a change here must leave every string as it is.
"""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import pyarrow.parquet

from . import public
from .tokens import join_tokens

Texts = Iterator[tuple[str, str]]

_GMB_SENTENCES = 8


def read_texts(root: Path) -> dict[str, str]:
    readers = (_knowledgenet, _tne, _wikinews, _gmb, _sec, _core, _fire, _gap, _docred)
    return {key: text for reader in readers for key, text in reader(root)}


def _knowledgenet(root: Path) -> Texts:
    with open(root / "knowledgenet/test-no-facts.json", encoding="utf8") as lines:
        for row in map(json.loads, lines):
            yield f"knowledgenet-{row['documentId']}", row["documentText"]
    yield from ((str(passage.id), passage.text) for passage in public.knowledgenet(root, "123"))


def _tne(root: Path) -> Texts:
    for name in ("dev-v1.1", "test"):
        with gzip.open(root / f"tne/{name}.jsonl.gz", "rt", encoding="utf8") as lines:
            yield from ((f"tne-{row['id']}", row["text"]) for row in map(json.loads, lines))


def _wikinews(root: Path) -> Texts:
    for year in (2019, 2020):
        with open(root / f"wikinews/wikinews_{year}.csv", encoding="utf8", newline="") as file:
            for index, row in enumerate(csv.DictReader(file)):
                yield f"wikinews-{year}-{index}", f"{row['title']}\n\n{row['text'].strip()}"


def _gmb(root: Path) -> Texts:
    """The file does not say where a story ends, so a text is a fixed run of sentences."""
    data = zipfile.ZipFile(root / "gmb/ner_dataset.csv.zip").read("ner_dataset.csv")
    sentences: list[list[str]] = []
    for number, word, *_ in list(csv.reader(io.StringIO(data.decode("latin1"))))[1:]:
        if number:
            sentences.append([])
        sentences[-1].append(word)
    for key, run in groupby(enumerate(sentences), lambda item: item[0] // _GMB_SENTENCES):
        yield f"gmb-{key}", " ".join(join_tokens(words)[0] for _, words in run)


def _sec(root: Path) -> Texts:
    for path in sorted((root / "sec").glob("*.parquet")):
        for index, row in enumerate(pyarrow.parquet.read_table(path).to_pylist()):
            yield f"sec-{path.stem}-{index}", row["mda_section"] or ""


def _core(root: Path) -> Texts:
    for row in json.loads((root / "core/train.json").read_bytes()):
        yield f"core-{row['id']}", join_tokens(row["context"])[0]


def _fire(root: Path) -> Texts:
    for split, prefix in (("train", "fire"), ("dev", "firedev"), ("test", "firetest")):
        for index, row in enumerate(json.loads((root / f"fire/fire_{split}.json").read_bytes())):
            yield f"{prefix}-{index}", join_tokens(row["tokens"])[0]


def _gap(root: Path) -> Texts:
    yield from ((f"gap-{record.id}", record.text) for record in public.gap(root, "development"))


def _docred(root: Path) -> Texts:
    for index, item in enumerate(public.read_docred(root / "docred/train_annotated.json.gz")):
        yield f"docred-{index}", join_tokens(word for words in item["sents"] for word in words)[0]
