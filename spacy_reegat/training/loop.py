"""spaCy's training loop, with checkpoints that an interruption cannot spoil."""

import sys
from itertools import chain, repeat
from pathlib import Path

from spacy import registry
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training.loop import (
    DIR_MODEL_BEST,
    DIR_MODEL_LAST,
    create_before_to_disk_callback,
    create_evaluation_callback,
    create_train_batches,
    train_while_improving,
    update_meta,
)
from spacy.util import resolve_dot_names
from tqdm import tqdm

from ..pipeline.saving import save_pipeline


def run_loop(nlp: Language, output: Path) -> None:
    """As `spacy train`, which however deletes `model-best` before it copies the new one."""
    config = nlp.config.interpolate()
    settings = registry.resolve(config["training"], schema=ConfigSchemaTraining)  # type: ignore[arg-type]
    train, dev = resolve_dot_names(config, [settings["train_corpus"], settings["dev_corpus"]])
    passed_on = ("dropout", "accumulate_gradient", "patience", "max_steps", "eval_frequency")
    # The loop also evaluates after its first step, which tells nothing.
    evaluations = chain(
        [lambda: (-1.0, {})],
        repeat(create_evaluation_callback(nlp, dev, settings["score_weights"])),
    )
    steps = train_while_improving(
        nlp,
        settings["optimizer"],
        create_train_batches(nlp, train, settings["batcher"], settings["max_epochs"]),
        lambda: next(evaluations)(),
        exclude=settings["frozen_components"],
        annotating_components=settings["annotating_components"],
        before_update=settings["before_update"],
        **{key: settings[key] for key in passed_on},
    )
    prepare = create_before_to_disk_callback(settings["before_to_disk"])
    with nlp.select_pipes(disable=settings["frozen_components"]):
        log_step, finish_log = settings["logger"](nlp, sys.stdout, sys.stderr)
    progress = tqdm(steps, total=settings["max_steps"] + 1, unit="step", leave=False, disable=None)
    try:
        for _, info, is_best in progress:
            if is_best is None or not info["step"]:
                log_step(None)
                continue
            update_meta(settings, nlp, info)
            if is_best:
                save_pipeline(prepare(nlp), output / DIR_MODEL_BEST)
            with tqdm.external_write_mode():
                log_step(info)
    finally:
        progress.close()
        finish_log()
    save_pipeline(prepare(nlp), output / DIR_MODEL_LAST)
    if not (output / DIR_MODEL_BEST).exists():
        save_pipeline(prepare(nlp), output / DIR_MODEL_BEST)
