"""One Extractor in this process, or one in each of several."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import cache
from typing import Self

from ..data import DataError, Record
from ..data.task import Task
from .extractor import Description, Extractor
from .settings import Settings

Batch = list[Task | DataError]
Done = list[Record | DataError]


class Workers:
    """Workers are spawned, since torch can hang after a fork, and share the cores between them."""

    def __init__(self, settings: Settings, count: int = 1) -> None:
        cores = usable_cores()
        if count < 1 and count != -1:
            raise ValueError(f"--n-process must be 1 or more, or -1 for all cores, not {count}.")
        self.settings, self.count = settings, cores if count == -1 else count
        self.pool = None
        if self.count == 1:
            self.extractor = Extractor(settings)
        else:
            context, threads = multiprocessing.get_context("spawn"), max(cores // self.count, 1)
            self.pool = ProcessPoolExecutor(self.count, context, _start, (threads,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if self.pool:
            self.pool.shutdown(cancel_futures=True)
        if isinstance(error, BrokenProcessPool):
            raise ChildProcessError(
                "A worker process died, perhaps for lack of memory. Try a smaller --n-process."
            ) from None

    def describe(self) -> Description:
        """This also proves that the pipeline loads. One worker reads a schema's labels for all."""
        if self.pool is None:
            return self.extractor.description
        if self.settings.schema is not None:
            vectors = self.pool.submit(_describe, self.settings).result().label_vectors
            self.settings = replace(self.settings, label_vectors=vectors)
        return [self.pool.submit(_describe, self.settings) for _ in range(self.count)][0].result()

    def run(self, batches: Iterable[Batch]) -> Iterator[Done]:
        """Results in input order, with at most two batches a worker in memory."""
        if self.pool is None:
            yield from map(self.extractor, batches)
            return
        pending: deque[Future[Done]] = deque()
        for batch in batches:
            pending.append(self.pool.submit(_extract, self.settings, batch))
            if len(pending) >= 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def usable_cores() -> int:
    """Those that this process may run on, which in a container or a batch job are not all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


_extractor = cache(Extractor)


def _start(threads: int) -> None:
    import torch

    torch.set_num_threads(min(threads, torch.get_num_threads()))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """A killed parent cannot stop its workers, which would otherwise wait for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _describe(settings: Settings) -> Description:
    return _extractor(settings).description


def _extract(settings: Settings, batch: Batch) -> Done:
    return _extractor(settings)(batch)
