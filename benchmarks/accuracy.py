"""Run a table of tables.yml, and write it into docs/accuracy.md.

A run whose command has a result in benchmarks/results is skipped, and a stopped one goes on. To run
it again, delete that file and its folder under training/tables.
"""

import argparse
import os
import random
import shlex
import statistics
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import srsly
from docs_table import write_table

HERE = Path(__file__).resolve().parent
TABLES = srsly.read_yaml(HERE / "tables.yml")
MOST_REST = 4000
NO_CHOICES = "--training.eval_frequency 100000 --components.reegat_rel.threshold"


@dataclass
class Run:
    name: str
    row: dict
    seed: int

    @property
    def folder(self) -> Path:
        return Path("training", "tables", f"{self.name}-{self.seed}")

    @property
    def result_path(self) -> Path:
        return HERE / "results" / f"{self.name}-{self.seed}.json"

    @property
    def program(self) -> str:
        return "python benchmarks/variants.py" if "variants." in self.row["options"] else "reegat"

    def data(self, split: str) -> Path:
        limit = self.row.get("limit", "") if split in ("train", "rest") else ""
        return Path("corpus", self.row["corpus"], f"{split}{limit}.jsonl")

    @property
    def command(self) -> str:
        options = self.row["options"].replace("MODEL", "--components.reegat_rel.model")
        data = f"{self.data(self.row['learn']).as_posix()} --dev {self.data('dev').as_posix()}"
        return " ".join(f"{self.program} train {data} {options} --system.seed {self.seed}".split())

    def result(self) -> dict:
        """Empty if this command has not been run."""
        result: Any = srsly.read_json(self.result_path) if self.result_path.exists() else {}
        return result if result.get("command") == self.command else {}

    def prepare(self, source: str) -> None:
        if not self.data("dev").exists():
            call(f"python -m scripts corpus {self.row['corpus']}", f"--source={source}")
        train, dev = (
            list(srsly.read_jsonl(self.data("dev").with_stem(name))) for name in ("train", "dev")
        )
        parts = {"both": train + dev} if self.row["learn"] == "both" else {}
        if limit := self.row.get("limit"):
            random.Random(0).shuffle(train)
            parts = {"train": train[:limit], "rest": train[limit : limit + MOST_REST]}
        for split, records in parts.items():
            if not self.data(split).exists():
                srsly.write_jsonl(self.data(split), records)

    def train(self) -> int:
        """The CPU seconds of all its stages so far."""
        path, before = self.folder.with_suffix(".seconds"), sum(os.times()[2:4])
        seconds = srsly.read_json(path) if self.folder.exists() and path.exists() else 0
        try:
            call(self.command, "-o", self.folder, "--resume")
        finally:
            seconds += round(sum(os.times()[2:4]) - before)
            path.parent.mkdir(parents=True, exist_ok=True)
            srsly.write_json(path, seconds)
        return seconds

    def score(self, seconds: int) -> None:
        path, model = self.folder / "scores.json", self.folder / "model-best"
        data = self.data(self.row["split"])
        call(f"{self.program} evaluate", model, data, "-o", path, "--overwrite")
        result = {"command": self.command, "split": self.row["split"], "cpu_seconds": seconds}
        for mode, scores in srsly.read_json(path).items():
            result[mode] = scores and self._digest(scores)
        self.result_path.parent.mkdir(exist_ok=True)
        srsly.write_json(self.result_path, result)

    def _digest(self, scores: dict) -> dict:
        kept: dict = {
            key: round(value, 4) for key, value in scores.items() if isinstance(value, float)
        }
        if "entities" in scores:
            kept["entities_f"] = round(scores["entities"]["f"], 4)
        if "semeval_macro_f" in scores:
            kept["f_per_type"] = {k: round(v["f"], 4) for k, v in scores["rel_per_type"].items()}
        return kept


def call(command: str, *arguments: object) -> None:
    program, *words = shlex.split(command)
    module = ["-m", "spacy_reegat"] if program == "reegat" else []
    subprocess.run([sys.executable, *module, *words, *map(str, arguments)], check=True)


def rows_of(table: dict) -> Iterator[list[Run]]:
    """Each row's runs, one for each seed."""
    for name, row in table["rows"].items():
        merged = {"metric": "rel_micro_f", "seeds": [0], "learn": "train", **table, **row}
        merged["options"] = f"{table.get('options', '')} {row.get('options', '')}"
        if merged["learn"] == "both":
            merged["options"] += f" {NO_CHOICES} {merged.get('threshold', 0.5)}"
        yield [Run(name, merged, seed) for seed in merged["seeds"]]


def cell(results: list[dict], mode: str, metric: str) -> str:
    values = [100 * result[mode][metric] for result in results if metric in (result[mode] or ())]
    if len(values) < 2:
        return "".join(f"{value:.1f}" for value in values)
    return f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}"


def cells(runs: list[Run]) -> dict[str, object]:
    row, results = runs[0].row, [result for run in runs if (result := run.result())]
    minutes = [result["cpu_seconds"] / 60 for result in results]
    return {
        "Run": row["title"],
        "Trained on": {"train": "train", "both": "train and dev"}[row["learn"]],
        "Gold entities": cell(results, "gold_entities", row["metric"]) or "not run",
        "End to end": cell(results, "end_to_end", row["metric"]),
        "Entities": cell(results, "end_to_end", "entities_f"),
        "Published": row.get("published", ""),
        "Seeds": len(results),
        "CPU minutes a run": f"{statistics.mean(minutes):.0f}" if results else "",
    }


def write(name: str) -> None:
    """Without the columns that say nothing."""
    lines = list(map(cells, rows_of(TABLES[name])))
    header = [key for key in lines[0] if any(line[key] not in ("", "train") for line in lines)]
    write_table("accuracy.md", name, header, [[line[key] for key in header] for line in lines])


def write_semeval_relations() -> None:
    runs = [runs[0] for name in ("headline", "papers") for runs in rows_of(TABLES[name])]
    done = [run for run in runs if run.row["corpus"] == "semeval" and run.result()]
    scores = [run.result()["gold_entities"]["f_per_type"] for run in done]
    lines = [[label, *(f"{100 * s[label]:.1f}" for s in scores)] for label in (scores or [[]])[0]]
    titles = [run.row["title"].removeprefix("SemEval, ") for run in done]
    write_table("accuracy.md", "semeval-relations", ["Relation", *titles], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", choices=list(TABLES))
    parser.add_argument("--source", default="", help="a folder that holds the public corpora")
    parser.add_argument("--only", nargs="*", help="the rows to run, as NAME or NAME-SEED")
    parser.add_argument("--no-score", action="store_true", help="only train, to look at dev first")
    arguments = parser.parse_args()
    for runs in rows_of(TABLES[arguments.table]):
        for run in runs:
            chosen = arguments.only is None or {run.name, run.folder.name} & set(arguments.only)
            if chosen and not run.result():
                run.prepare(arguments.source)
                seconds = run.train()
                if not arguments.no_score:
                    run.score(seconds)
    write(arguments.table)
    write_semeval_relations()


if __name__ == "__main__":
    main()
