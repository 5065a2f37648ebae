"""A whole run of `reegat extract`: inputs through workers to a file, a pipe or a terminal."""

import sys
from collections.abc import Callable, Iterable
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tqdm import tqdm

from ..data import DataError, Record
from ..output import write
from ..output.evidence import one_line
from ..output.files import explain_full_disk, locked
from ..output.table import print_table
from .batches import batches
from .inputs import Inputs
from .journal import Journal, json_lines
from .least_sure import LeastSure
from .workers import Workers


@dataclass
class Totals:
    documents: int = 0
    relations: int = 0
    failures: int = 0
    sentences: int = 0

    def add(self, results: Iterable[Record | DataError]) -> list[Record]:
        """Count the results, report the failures and return the rest."""
        records = []
        for result in results:
            if isinstance(result, DataError):
                self.failures += 1
                tqdm.write(f"Skipped {one_line(str(result))}", file=sys.stderr)
            else:
                self.documents += 1
                self.relations += len(result.relations)
                records.append(result)
        return records

    def __str__(self) -> str:
        text = f"{_count(self.relations, 'relation')} in "
        text += f"{_count(self.sentences, 'sentence')} chosen from " * (self.sentences > 0)
        text += _count(self.documents, "document")
        return text + (
            f"; {_count(self.failures, 'error')}, listed above." if self.failures else "."
        )


def run(inputs: Inputs, workers: Workers, journal: Journal | None) -> Totals:
    """Extract into the journal's output or, without one, to standard output."""
    lang, model, labels, *_ = workers.describe()
    if journal is None:
        return _extract(inputs, workers, _print)
    with locked(journal.output):
        journal.start(model)
        totals = _extract(inputs, workers, journal.append, journal)
        replaces = journal.path != journal.output and journal.output.exists()
        if totals.failures > totals.documents and (replaces or not totals.documents):
            failed = f"{totals.failures:,} of {totals.failures + totals.documents:,} records failed"
            raise ValueError(f"{failed}, so {journal.abandon()}")
        journal.finish(lang, labels)
    return totals


def run_least_sure(
    inputs: Inputs, workers: Workers, count: int, output: Path, **options: Any
) -> Totals:
    """Write only the `count` sentences most worth correcting. `options` go to the writer."""
    pipeline = workers.describe()
    choice = LeastSure(count, pipeline.thresholds)
    with locked(output):
        totals = _extract(inputs, workers, choice.add)
        records = choice.sentences()
        if not records:
            raise ValueError("No sentence of the input has two entities, so none is chosen.")
        write(records, output, lang=pipeline.lang, labels=pipeline.labels, **options)
    totals.relations = sum(len(record.relations) for record in records)
    totals.sentences = len(records)
    return totals


def _extract(
    inputs: Inputs,
    workers: Workers,
    take: Callable[[list[Record]], None],
    journal: Journal | None = None,
) -> Totals:
    totals, tasks = Totals(), iter(inputs)
    unit = "B" if inputs.size else " documents"
    with tqdm(total=inputs.size, unit=unit, unit_scale=True, disable=None, leave=False) as bar:
        if journal:
            for result in journal.skip_done(tasks, lambda task: next(workers.run([[task]]))[0]):
                totals.add([result])
        for results in workers.run(batches(tasks)):
            take(totals.add(results))
            bar.update((inputs.position if inputs.size else totals.documents) - bar.n)
    return totals


def _print(records: list[Record]) -> None:
    if sys.stdout.isatty():
        # The table makes its own cells inert, and so may have colours.
        with (
            tqdm.external_write_mode(),
            redirect_stdout(getattr(sys.stdout, "unfiltered", sys.stdout)),
        ):
            print_table(records)
    else:
        with explain_full_disk("the output", "With --output, a stopped run can be resumed."):
            data = json_lines(records)
            while data:  # Unbuffered output may take only a part.
                data = data[sys.stdout.buffer.write(data) :]
            sys.stdout.buffer.flush()


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
