"""Measure `reegat extract` and the graph writers. Needs Linux, for peak memory.

python benchmarks/extraction.py speed DATA [--model MODEL]    against bare nlp.pipe
python benchmarks/extraction.py memory DATA [--model MODEL]   5,000 against 50,000 records
python benchmarks/extraction.py graph                         a million relations, each format

DATA is any file that `reegat convert` reads. Only its texts are used.
"""

import argparse
import json
import multiprocessing
import random
import statistics
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from peak_memory import peak_megabytes

from spacy_reegat.data import Entity, Link, Record, read_records
from spacy_reegat.extraction.inputs import Inputs
from spacy_reegat.extraction.journal import Journal
from spacy_reegat.extraction.run import run
from spacy_reegat.extraction.settings import Settings
from spacy_reegat.extraction.workers import Workers
from spacy_reegat.output import write


def write_input(data: str, count: int, path: Path) -> None:
    """The texts over and over, each with a word of its own, as real text keeps bringing them."""
    texts = islice(cycle(record.text for record in read_records(data)), count)
    with path.open("w", encoding="utf-8") as file:
        for number, text in enumerate(texts):
            file.write(json.dumps({"id": number, "text": f"{text} (note{number}x)"}) + "\n")


def extract(workers: Workers, source: Path) -> None:
    journal = Journal(source.with_name("out.jsonl"), workers.settings, resume=False, overwrite=True)
    if run(Inputs([str(source)]), workers, journal).failures:
        raise SystemExit("Some records failed.")


def load_and_extract(model: str | None, source: Path) -> None:
    extract(Workers(Settings(model)), source)


def timed(function: Callable[..., Any], *arguments: Any) -> tuple[float, float, float]:
    """Seconds on the clock, seconds of CPU, and the process's peak memory in MB."""
    clock, cpu = time.perf_counter(), time.process_time()
    function(*arguments)
    peak = peak_megabytes()
    return time.perf_counter() - clock, time.process_time() - cpu, peak


def timed_alone(function: Callable[..., Any], *arguments: Any) -> tuple[float, float, float]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(timed, function, *arguments).result()


def speed(options: argparse.Namespace, folder: Path) -> None:
    source, settings = folder / "in.jsonl", Settings(options.model)
    write_input(options.data, options.records or 2000, source)
    texts = [json.loads(line)["text"] for line in source.read_bytes().splitlines()]
    rounds = []
    for _ in range(3):
        nlp, workers = settings.load(), Workers(settings)
        nlp(texts[0]), workers.extractor.nlp(texts[0])
        bare, ours = timed(sum, (1 for _ in nlp.pipe(texts))), timed(extract, workers, source)
        print(f"nlp.pipe {bare[0]:.2f} s, extract {ours[0]:.2f} s")
        rounds.append((bare[0] / ours[0], bare[1] / ours[1]))
    clock, cpu = map(statistics.median, zip(*rounds))
    print(f"extract runs at {clock:.0%} of nlp.pipe's speed ({cpu:.0%} by CPU time)")


def memory(options: argparse.Namespace, folder: Path) -> None:
    peaks, most = [], options.records or 50_000
    for count in (most // 10, most):
        write_input(options.data, count, folder / "in.jsonl")
        peaks.append(timed_alone(load_and_extract, options.model, folder / "in.jsonl")[2])
        print(f"{count:,} records: {peaks[-1]:.0f} MB")
    print(f"ten times the records take {peaks[1] / peaks[0]:.2f} times the memory")


def write_graph(relations: int, path: Path) -> None:
    write(made_up_records(relations // 2), path)


def made_up_records(count: int) -> Iterator[Record]:
    """Sentences with two relations each, among about as many entities as relations."""
    pick = random.Random(0).randrange
    for number in range(count):
        names = [f"{kind} {pick(count * 2):08}" for kind in ("Person", "Company", "Town")]
        text = "{} has worked for {} since the spring of that year, and still lives in {}."
        text = text.format(*names)
        entities = [
            Entity(text.index(name), text.index(name) + len(name), label)
            for name, label in zip(names, ("PER", "ORG", "LOC"))
        ]
        links = [Link(0, 1, "employer", 0.9), Link(0, 2, "residence", 0.8)]
        yield Record(text, entities, links, id=number, sentences=[(0, len(text))])


def graph(options: argparse.Namespace, folder: Path) -> None:
    for ending in options.formats.split(","):
        path = folder / f"graph.{ending}"
        clock, cpu, peak = timed_alone(write_graph, options.records or 1_000_000, path)
        print(f"{ending}: {clock:.0f} s ({cpu:.0f} s of CPU), {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    measures = {"speed": speed, "memory": memory, "graph": graph}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", nargs="?")
    parser.add_argument("--model", help="by default, the ready-made pipeline")
    parser.add_argument("--records", type=int, help="how many records, or relations for graph")
    parser.add_argument("--formats", default="graphml,ttl,neo4j,parquet", help="for graph")
    options = parser.parse_args()
    if options.measure != "graph" and not options.data:
        parser.error(f"{options.measure} needs DATA")
    with TemporaryDirectory() as name:
        measures[options.measure](options, Path(name))
