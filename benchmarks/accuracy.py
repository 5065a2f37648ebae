"""Run a table of tables.yml, and write it into docs/accuracy.md.

A run whose command has a result in benchmarks/results is skipped. Delete the file to run it again.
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
MODES = ("gold_entities", "end_to_end")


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

    def data(self, split: str) -> Path:
        limit = self.row.get("limit") if split == "train" else None
        return Path("corpus", self.row["corpus"], f"{split}{limit or ''}.jsonl")

    @property
    def command(self) -> str:
        options = self.row["options"].replace("MODEL", "--components.reegat_rel.model")
        data = f"{self.data('train').as_posix()} --dev {self.data('dev').as_posix()}"
        return " ".join(f"reegat train {data} {options} --system.seed {self.seed}".split())

    def result(self) -> dict:
        """Empty if this command has not been run."""
        result: Any = srsly.read_json(self.result_path) if self.result_path.exists() else {}
        return result if result.get("command") == self.command else {}

    def execute(self, source: str) -> None:
        if not self.data("dev").exists():
            python("scripts", "corpus", self.row["corpus"], f"--source={source}")
        if "limit" in self.row:
            records = list(srsly.read_jsonl(self.data("dev").with_name("train.jsonl")))
            srsly.write_jsonl(
                self.data("train"), random.Random(0).sample(records, self.row["limit"])
            )
        before = os.times()
        python("spacy_reegat", *shlex.split(self.command)[1:], "-o", self.folder, "--overwrite")
        seconds = sum(os.times()[2:4]) - sum(before[2:4])
        path, model = self.folder / "scores.json", self.folder / "model-best"
        python(
            "spacy_reegat",
            "evaluate",
            model,
            self.data(self.row["split"]),
            "-o",
            path,
            "--overwrite",
        )
        result = {
            "command": self.command,
            "split": self.row["split"],
            "cpu_seconds": round(seconds),
        }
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


def python(module: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", module, *map(str, arguments)], check=True)


def rows_of(table: dict) -> Iterator[list[Run]]:
    """Each row's runs, one for each seed."""
    for name, row in table["rows"].items():
        merged = {"metric": "rel_micro_f", "seeds": [0], **table, **row}
        merged["options"] = f"{table.get('options', '')} {row.get('options', '')}"
        yield [Run(name, merged, seed) for seed in merged["seeds"]]


def cell(results: list[dict], mode: str, metric: str) -> str:
    values = [100 * result[mode][metric] for result in results if metric in (result[mode] or ())]
    if len(values) < 2:
        return "".join(f"{value:.1f}" for value in values)
    return f"{statistics.mean(values):.1f} ± {statistics.stdev(values):.1f}"


def write(name: str) -> None:
    header = [
        "Run",
        "Gold entities",
        "End to end",
        "Entities",
        "Published",
        "Seeds",
        "CPU minutes a run",
    ]
    lines = []
    for runs in rows_of(TABLES[name]):
        row, results = runs[0].row, [result for run in runs if (result := run.result())]
        gold, raw = (cell(results, mode, row["metric"]) for mode in MODES)
        minutes = (
            f"{statistics.mean(r['cpu_seconds'] for r in results) / 60:.0f}" if results else ""
        )
        published = row.get("published", "")
        entities = cell(results, "end_to_end", "entities_f")
        lines.append(
            [row["title"], gold or "not run", raw, entities, published, len(results), minutes]
        )
    used = [i for i in range(len(header)) if any(line[i] != "" for line in lines)]
    write_table(
        "accuracy.md", name, [header[i] for i in used], [[x[i] for i in used] for x in lines]
    )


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
    arguments = parser.parse_args()
    for runs in rows_of(TABLES[arguments.table]):
        for run in runs:
            chosen = arguments.only is None or {run.name, run.folder.name} & set(arguments.only)
            if chosen and not run.result():
                run.execute(arguments.source)
    write(arguments.table)
    write_semeval_relations()


if __name__ == "__main__":
    main()
