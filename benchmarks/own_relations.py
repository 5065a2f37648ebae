"""Measure how a pipeline takes new relations: by name, from a few examples, and beside its own.

A run of every measure with the default settings writes the table of docs/own-relations.md. Each
result is kept in `--work` with the model's digest, so a stopped run goes on where it was.
"""

import argparse
import math
import random
import statistics
import sys
import time
import zlib
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import spacy
import srsly
from docs_table import markdown, write_table

sys.path.insert(0, str(Path(__file__).parents[1]))

from scripts.corpora import prepare_corpus, ready_made_sources
from scripts.ready_made import measures, public
from scripts.ready_made.articles import read_articles, score_articles
from scripts.ready_made.labels import HELD_OUT, UNSEEN
from scripts.ready_made.open_labels import wikidata_descriptions
from scripts.ready_made.texts import read_texts
from spacy_reegat.data import Record, read_records
from spacy_reegat.evaluation.evaluate import evaluate
from spacy_reegat.layers import shipped
from spacy_reegat.output import write
from spacy_reegat.output.files import staged
from spacy_reegat.pipeline.saving import digest, load_pipeline
from spacy_reegat.training.config import Options
from spacy_reegat.training.train import train

CONLL04 = srsly.read_yaml(Path(__file__).with_name("conll04_schema.yml"))
CONLL04_TYPES = {"Peop": "PER", "Org": "ORG", "Loc": "LOC", "Other": "MISC"}
ADDED = "Kill"
TITLES = {"conll04": "CoNLL04", "scierc": "SciERC"}


class Bench:
    """Each public method takes a seed, and gives some named figures."""

    def __init__(self, arguments: argparse.Namespace) -> None:
        self.arguments, self.split = arguments, arguments.split
        settings = digest(load_pipeline(shipped.NAME)), arguments.limit, arguments.epochs
        settings += arguments.sentences, arguments.encoder
        self.work = arguments.work / f"{self.split}-{zlib.crc32(repr(settings).encode()):08x}"

    def by_name(self, seed: int) -> dict[str, float]:
        nlp, records = self._load(CONLL04), self._scored("conll04")
        return {
            "CoNLL04 from a schema, F1": _untyped_f1(nlp, records),
            "CoNLL04 from a schema, F1, overlapping entities count": _overlap_f1(nlp, records),
        }

    def five_examples(self, seed: int) -> dict[str, float]:
        names = UNSEEN if self.split == "test" else HELD_OUT
        pool = self._wiki80("train_0.1.txt", names)
        random.Random(seed).shuffle(pool)
        examples = [r for n in names for r in [r for r in pool if r.relations[0].label == n][:5]]
        others = self._wiki80("wiki80_val.txt", names) if self.split == "test" else pool
        texts, known = {record.text for record in examples}, wikidata_descriptions(self._root)
        schema = {name: known[name] for name in names}
        nlp, seconds = self._train(
            f"five-{seed}", examples, seed, schema, start=shipped.NAME, ner=False, negatives=False
        )
        pipe = nlp.get_pipe("reegat_rel")
        pipe.threshold, pipe.references, pipe.overrides["mutual"] = 0.0, "off", True
        others = [record for record in others if record.text not in texts][: self.arguments.limit]
        title = f"{len(names)} unseen Wiki80 labels, 5 examples each"
        f1 = 100 * measures.best_label_f1(nlp, others)
        return {f"{title}, macro-F1": f1, f"{title}, CPU seconds": seconds}

    def news(self, seed: int) -> dict[str, float]:
        return self._by_default("conll04", seed)

    def science(self, seed: int) -> dict[str, float]:
        return self._by_default("scierc", seed)

    def added_label(self, seed: int) -> dict[str, float]:
        """The old labels are always scored on the dev articles."""
        pool = [r for r in map(_only_added, self._corpus("conll04", "train")) if r.relations]
        examples = random.Random(seed).sample(pool, 30)[: self.arguments.limit]
        schema = {ADDED: CONLL04[ADDED]}
        nlp, _ = self._train(
            f"added-{seed}", examples, seed, schema, start=shipped.NAME, keep_labels=True
        )
        scored = list(map(_only_added, self._scored("conll04")))
        return {
            f"`{ADDED}` from its text, F1": _untyped_f1(self._load(schema), scored),
            f"`{ADDED}` added from 30 examples, F1": _untyped_f1(nlp, scored),
            "Dev articles before it is added, F1": self._articles_f1(self._load(None)),
            "Dev articles after it is added, F1": self._articles_f1(nlp),
        }

    def speed(self, seed: int) -> dict[str, float]:
        """The first pass over the texts compiles kernels, so the better of two counts."""
        known, seconds = wikidata_descriptions(self._root), {20: math.inf, 200: math.inf}
        names = random.Random(seed).sample(sorted(n for n in known if known[n]["description"]), 200)
        pipelines = {n: self._load({name: known[name] for name in names[:n]}) for n in seconds}
        for count, nlp in [*pipelines.items()] * 2:
            start = time.process_time()
            list(nlp.pipe(article["text"] for article in self._articles))
            seconds[count] = min(seconds[count], time.process_time() - start)
        return {"Speed with 200 new labels, % of that with 20": 100 * seconds[20] / seconds[200]}

    def _by_default(self, corpus: str, seed: int) -> dict[str, float]:
        """The run's dev set is cut from the sentences, as it is for a user who gives none."""
        count, encoder = self.arguments.sentences, self.arguments.encoder
        records = random.Random(seed).sample(self._corpus(corpus, "train"), count)
        nlp, _ = self._train(
            f"{corpus}-{seed}", records[: self.arguments.limit], seed, encoder=encoder
        )
        figures = {}
        for split in dict.fromkeys(["dev", self.split]):
            scores = evaluate(nlp, self._scored(corpus, split))["end_to_end"]
            title = f"{TITLES[corpus]} {split} from {count} sentences, F1"
            figures[title] = 100 * scores["rel_micro_f"]
            figures[f"{title}, types ignored"] = 100 * scores["rel_untyped"]["f"]
        return figures

    def _train(
        self, name: str, records: list[Record], seed: int, schema: dict | None = None, **settings
    ) -> tuple[spacy.Language, float]:
        """The seconds are those of this process, so too few if the training was resumed."""
        folder = self.work / name
        write(records, folder / "data.jsonl", overwrite=True)
        if schema:
            srsly.write_json(folder / "schema.json", schema)
            settings["schema"] = folder / "schema.json"
        options = Options(epochs=self.arguments.epochs, overrides={"system.seed": seed}, **settings)
        start = time.process_time()
        best = train(folder / "data.jsonl", folder / "run", options=options, resume=True)
        return spacy.load(best), time.process_time() - start

    def _load(self, schema: dict | None) -> spacy.Language:
        nlp = load_pipeline(shipped.NAME)
        nlp.get_pipe("reegat_rel").schema = schema
        return nlp

    def _corpus(self, name: str, split: str) -> list[Record]:
        if not (path := Path("corpus", name, f"{split}.jsonl")).exists():
            prepare_corpus(name, source=self.arguments.source)
        return list(read_records(path))

    def _scored(self, name: str, split: str | None = None) -> list[Record]:
        return self._corpus(name, split or self.split)[: self.arguments.limit]

    def _wiki80(self, file: str, names: list[str]) -> list[Record]:
        records = public.wiki80(self._root / "wiki80" / file)
        return [record for record in records if record.relations[0].label in names]

    def _articles_f1(self, nlp: spacy.Language) -> float:
        docs = list(nlp.pipe(article["text"] for article in self._articles))
        return 100 * score_articles(self._articles, docs).facts.fscore

    @cached_property
    def _root(self) -> Path:
        return ready_made_sources(source=self.arguments.source)

    @cached_property
    def _articles(self) -> list[dict]:
        return read_articles("dev", read_texts(self._root))[: self.arguments.limit]


def _only_added(record: Record) -> Record:
    entities = [replace(e, label=CONLL04_TYPES[e.label]) for e in record.entities]
    relations = [link for link in record.relations if link.label == ADDED]
    return replace(record, entities=entities, relations=relations, judged_labels=[ADDED])


def _untyped_f1(nlp: spacy.Language, records: list[Record]) -> float:
    return 100 * evaluate(nlp, records)["end_to_end"]["rel_untyped"]["f"]


def _overlap_f1(nlp: spacy.Language, records: list[Record]) -> float:
    """CoNLL04's names take in titles and full stops, which no schema can say."""
    labels = list(CONLL04)
    return (
        100 * measures.knowledgenet(nlp, [replace(r, judged_labels=labels) for r in records]).fscore
    )


def main() -> None:
    names = [name for name in vars(Bench) if not name.startswith("_")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", nargs="?", choices=["dev", "test"], default="dev")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--source", default="", help="a folder that holds the public files")
    parser.add_argument("--work", type=Path, default=Path("training/own-relations"))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--sentences", type=int, default=100, help="for news and science")
    parser.add_argument("--encoder", help="for news and science, in place of the default start")
    parser.add_argument("--epochs", type=int, help="in place of the fitted number")
    parser.add_argument("--limit", type=int, help="use this many texts at most, to try the script")
    arguments = parser.parse_args()
    bench, figures = Bench(arguments), {}
    for name in arguments.only:
        for seed in range(1 if name in ("by_name", "speed") else arguments.seeds):
            if not (path := bench.work / f"{name}-{seed}.json").exists():
                result = getattr(bench, name)(seed)
                with staged(path, overwrite=False) as draft:
                    srsly.write_json(draft, result)
            for title, value in srsly.read_json(path).items():
                figures.setdefault(title, []).append(value)
    rows = [
        [title, f"{statistics.mean(values):.1f}", ", ".join(f"{value:.1f}" for value in values)]
        for title, values in figures.items()
    ]
    header = [f"On {arguments.split} data", "Mean", "Each seed"]
    settings = "only", "sentences", "encoder", "epochs", "limit"
    if all(getattr(arguments, name) == parser.get_default(name) for name in settings):
        write_table("own-relations.md", "measures", header, rows)
    else:
        print(markdown(header, rows))


if __name__ == "__main__":
    main()
