"""From annotated files to a trained pipeline."""

import hashlib
import warnings
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.training.loop import DIR_MODEL_BEST
from spacy.util import load_config, load_meta
from thinc.api import Config

from ..data import Record
from ..data.folders import PREPARED
from ..data.jsonl import record_to_line
from ..evaluation.threshold import pick_threshold
from ..output import write
from ..output.files import locked, staged
from ..pipeline.gpu import use_gpu
from .config import (
    EVALUATIONS,
    MOST_EPOCHS,
    Options,
    apply_overrides,
    fit_schedule,
    language,
    make_config,
)
from .datasets import (
    count_words,
    has_overlaps,
    read_datasets,
    sample_of,
    tokenizer_misfit,
)
from .folder import META_KEY, RunFolder
from .loop import Corpus, initialize, run_loop
from .start.choice import prefers_ready_made, with_start
from .start.run import Start
from .start.source import Source
from .trust import can_choose, caution, count_relations

_Sets = dict[str, list[Record]]


def train(
    train_path: Path,
    output: Path,
    *,
    dev_path: Path | None = None,
    options: Options | None = None,
    overwrite: bool = False,
    resume: bool = False,
    **reading: Any,
) -> Path:
    """Write `model-best`, `model-last` and `prepared-data` under `output`; return the best.

    With `resume` a stopped run goes on, a finished one is left as it is, and a new one starts.
    `reading` is passed to `read_records`.
    """
    options = with_start(options or Options())
    folder = RunFolder(output, resume=resume, overwrite=overwrite)
    inputs = train_path, dev_path, options.config, options.schema, options.start
    folder.check([Path(path) for path in inputs if path])
    use_gpu(options.gpu_id)
    source = Source(options) if options.start else None
    blank = spacy.blank(source.nlp.lang or "xx" if source else language(options))
    train_set, dev_set = read_datasets(
        train_path, dev_path, blank, negatives=options.negatives, **reading
    )
    dev_relations = None if dev_set == train_set else count_relations(dev_set)
    if prefers_ready_made(options, words := count_words(train_set, blank)):
        print("Starting from the ready-made weights, as the data is small. --encoder overrides it.")
        source = Source(options)
    start = Start(source, train_set, dev_set, words) if source else None
    sets = {"train": train_set, "dev": dev_set}
    del train_set, dev_set
    config = _configure(sets, blank, options, start, dev_relations)
    settings = [config.to_str(interpolate=False), str(options.tune_threshold)]
    digests = {
        "data": _digest(
            chain(map(record_to_line, sets["train"]), "\n", map(record_to_line, sets["dev"]))
        ),
        "settings": _digest(settings + (source.settings if source else [])),
    }
    with locked(folder.unfinished, shown=output):
        if not folder.start(digests):
            print(f"The run in {output} is finished: nothing to resume.")
            return output / DIR_MODEL_BEST
        if not folder.state.get("trained"):
            _fit(config, sets, folder, options, start)
            folder.note(trained=True)
        folder.finish()
    performance = load_meta(output / DIR_MODEL_BEST / "meta.json").get("performance", {})
    if performance.get("rel_micro_f") == 0:
        print("It found none of the dev relations: annotate more texts, or raise --epochs.")
    elif message := caution(performance, dev_relations):
        print(message)
    return output / DIR_MODEL_BEST


def _configure(
    sets: _Sets, blank: Language, options: Options, start: Start | None, dev_relations: int | None
) -> Config:
    train_set, dev_set = sets["train"], sets["dev"]
    most, evaluations = MOST_EPOCHS, EVALUATIONS
    if start:
        config = start.make_config(train_set)
        most, evaluations = start.most_epochs, EVALUATIONS if can_choose(dev_relations) else 1
    else:
        config = make_config(options, nested=has_overlaps(train_set))
    for corpus in config["corpora"].values():
        if corpus.get("@readers") == "spacy-reegat.Corpus.v1":
            corpus["quiet"] = True  # the summary of the user's own files is already printed
    words = count_words(train_set, blank)
    fit_schedule(config, words=words, epochs=options.epochs, most=most, evaluations=evaluations)
    config = apply_overrides(config, options.overrides)
    print(f"Training on {len(train_set):,} docs ({words:,} words), with {len(dev_set):,} for dev.")
    return config


def _fit(
    config: Config, sets: _Sets, folder: RunFolder, options: Options, start: Start | None
) -> None:
    """`sets` is emptied once it is on disk, where the config's readers take it from."""
    files = {name: Path(PREPARED, f"{name}.jsonl") for name in sets}
    for name, file in files.items():
        if not (folder.checkpoint.exists() and (folder.work / file).exists()):
            write(sets[name], folder.work / file, overwrite=True)
    files = {name: file for name, file in files.items() if f"paths.{name}" not in options.overrides}
    config.setdefault("paths", {}).update({n: str(folder.work / f) for n, f in files.items()})
    sample = sample_of(sets["train"])
    sets.clear()
    nlp, train_corpus, dev_corpus = (
        start.initialize(config) if start else initialize(config, gpu_id=options.gpu_id)
    )
    nlp.config["paths"].update({name: str(folder.output / file) for name, file in files.items()})
    nlp.meta[META_KEY] = folder.state["digests"]
    if misfit := tokenizer_misfit(sample, nlp):
        warnings.warn(misfit, stacklevel=3)
    run_loop(nlp, train_corpus, dev_corpus, folder.work, folder.checkpoint)
    if options.tune_threshold and "threshold" not in config["components"]["reegat_rel"]:
        threshold = _tune(folder.work / DIR_MODEL_BEST, dev_corpus)
        print(f"Threshold chosen on the dev data: {threshold}")


def _tune(path: Path, dev: Corpus) -> float:
    nlp = spacy.load(path)
    threshold = pick_threshold(nlp, dev(nlp))
    config = load_config(path / "config.cfg")
    config["components"]["reegat_rel"]["threshold"] = threshold
    with staged(path / "config.cfg", overwrite=True) as draft:
        config.to_disk(draft, interpolate=False)
    return threshold


def _digest(texts: Iterable[str]) -> str:
    digest = hashlib.sha256()
    for text in texts:
        digest.update(text.encode())
    return digest.hexdigest()
