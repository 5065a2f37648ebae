"""Tasks in batches large enough to sort by length, and small enough to redo after a crash."""

from collections.abc import Iterable, Iterator

from ..data import DataError
from ..data.task import Task

BATCH_RECORDS = 500
BATCH_CHARACTERS = 100_000


def batches(tasks: Iterable[Task | DataError]) -> Iterator[list[Task | DataError]]:
    batch, characters = [], 0
    for task in tasks:
        batch.append(task)
        characters += len(task.record.text) if isinstance(task, Task) else 0
        if len(batch) >= BATCH_RECORDS or characters >= BATCH_CHARACTERS:
            yield batch
            batch, characters = [], 0
    if batch:
        yield batch
