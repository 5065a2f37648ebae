"""spaCy's training steps, with a checkpoint to go on from.

`spacy.training.loop.train` cannot start at a later step, and deletes `model-best` before it has a
new one, so this drives the generator that does its work.
"""

import random
import sys
import time
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from functools import cache
from itertools import chain, count, islice, repeat
from pathlib import Path
from typing import Any

from spacy import registry
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training import Example, loop
from spacy.training.initialize import init_nlp
from spacy.util import dot_to_object, resolve_dot_names, set_dot_to_object
from thinc.api import Config, fix_random_seed
from tqdm import tqdm

from ..pipeline.saving import save_pipeline
from .checkpoint import Checkpoint, Progress, save_checkpoint

CHECKPOINT_SECONDS = 120.0, 600.0
"""The least and the most between checkpoints. Within those, saving gets a fiftieth of the time."""

EPOCH: ContextVar[int] = ContextVar("epoch", default=0)
"""The epoch that the corpus is being asked for. A corpus cannot count them in a resumed run."""

Corpus = Callable[[Language], Iterable[Example]]

_PASSED_ON = ["dropout", "accumulate_gradient", "patience", "max_steps", "eval_frequency"]
_PASSED_ON += ["annotating_components", "before_update"]
_LENT = "spacy-reegat.corpus-of-this-run"


def initialize(config: Config, *, gpu_id: int) -> tuple[Language, Corpus, Corpus]:
    """The pipeline with its training and dev corpus. spaCy would make the training corpus once for
    this and once for training, and run it for each component, so it is lent the run's own.
    """
    names, (train, dev) = _corpus_names(config), read_corpora(config)
    is_streamed = config["training"].get("max_epochs") == -1
    lent = [train if is_streamed else cache(lambda nlp: list(train(nlp)))]
    registry.readers.register(_LENT, func=lambda: lent[0])
    lending = config.copy()
    set_dot_to_object(lending, names[0], {"@readers": _LENT})
    try:
        nlp = init_nlp(lending, use_gpu=gpu_id)
    finally:
        lent.clear()
    set_dot_to_object(nlp.config, names[0], dot_to_object(config, names[0]))
    return nlp, train, dev


def read_corpora(config: Config) -> tuple[Corpus, Corpus]:
    train, dev = resolve_dot_names(config.interpolate(), _corpus_names(config))
    return train, dev


def run_loop(nlp: Language, train: Corpus, dev: Corpus, folder: Path, checkpoint: Path) -> None:
    """Write `model-best` and `model-last` in `folder`, going on from `checkpoint` if it exists."""
    config: Any = nlp.config.interpolate()["training"]
    settings = registry.resolve(config, schema=ConfigSchemaTraining)  # type: ignore[arg-type]
    optimizer, frozen = settings["optimizer"], settings["frozen_components"]
    saved = Checkpoint(checkpoint) if checkpoint.exists() else None
    progress = saved.progress if saved else Progress()
    evaluate = loop.create_evaluation_callback(nlp, dev, settings["score_weights"])
    prepare = loop.create_before_to_disk_callback(settings["before_to_disk"])
    # Steps that are done pass again with no data and their old scores. That brings the schedules,
    # the patience and the best score to where they were.
    scores = deque(progress.scores)
    steps = loop.train_while_improving(
        nlp,
        optimizer,
        chain(repeat((0, []), progress.steps), _batches(nlp, train, settings, progress)),
        lambda: (scores.popleft(), {}) if scores else evaluate(),
        exclude=frozen,
        **{key: settings[key] for key in _PASSED_ON},
    )
    if saved:
        print(f"Going on after step {progress.steps - 1:,}.")
        _, info, _ = deque(islice(steps, progress.steps), maxlen=1)[0]
        info["losses"].update(progress.losses)
        saved.restore(nlp, optimizer)
    with nlp.select_pipes(disable=frozen):
        log_step, finish_log = settings["logger"](nlp, sys.stdout, sys.stderr)

    def keep(info: dict[str, Any]) -> None:
        loop.update_meta(settings, nlp, info)
        if info["score"] >= max(progress.scores):
            save_pipeline(prepare(nlp), folder / loop.DIR_MODEL_BEST)
        progress.scores.append(float(info["score"]))
        progress.losses = {}
        with tqdm.external_write_mode():
            log_step(info)

    least, most = CHECKPOINT_SECONDS
    total, due = settings["max_steps"] + 1, time.monotonic() + least
    bar = tqdm(steps, total=total, initial=progress.steps, leave=False, disable=None)
    try:
        for _, info, is_best in bar:
            progress.steps += 1
            progress.losses = {name: float(loss) for name, loss in info["losses"].items()}
            is_scored = is_best is not None and info["step"] > 0
            if is_scored:
                keep(info)
            else:
                log_step(None)
            now = time.monotonic()
            if is_scored or now >= due:
                save_checkpoint(checkpoint, progress, nlp, optimizer)
                took = time.monotonic() - now
                due = now + took + min(max(50 * took, least), most)
        if progress.losses or len(progress.scores) == 1:  # it ended between two evaluations
            score, others = evaluate()
            keep(info | {"score": score, "other_scores": others})
    finally:
        EPOCH.set(0)
        bar.close()
        finish_log()
    save_pipeline(prepare(nlp), folder / loop.DIR_MODEL_LAST)


def _corpus_names(config: Config) -> list[Any]:
    return [config["training"].get(f"{n}_corpus", f"corpora.{n}") for n in ("train", "dev")]


def _batches(
    nlp: Language, corpus: Corpus, settings: dict[str, Any], progress: Progress
) -> Iterator[tuple[int, list[Example]]]:
    """(epoch, batch) from where `progress` stands, which it keeps up to date.

    The corpus runs once for each epoch. All randomness is seeded by the place in the data, so a
    run that goes on draws what it would have drawn.
    """
    epochs = settings["max_epochs"]
    for epoch in range(progress.epoch, epochs) if epochs > 0 else count(progress.epoch):
        done = progress.batches if epoch == progress.epoch else 0
        _seed(settings["seed"], epoch, 0)
        EPOCH.set(epoch)
        examples = corpus(nlp)
        if epochs >= 0:  # -1 streams the corpus
            examples = list(examples)
            random.shuffle(examples)
        number = 0
        for number, batch in enumerate(settings["batcher"](examples), 1):
            if number > done:
                progress.epoch, progress.batches = epoch, number
                _seed(settings["seed"], epoch, -number)
                yield epoch, batch
            _seed(settings["seed"], epoch, number)
        if not number:
            raise ValueError("The training corpus has no examples.")


def _seed(*place: int | None) -> None:
    fix_random_seed(zlib.crc32(repr(place).encode()))
