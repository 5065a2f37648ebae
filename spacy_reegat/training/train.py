"""From annotated files to a trained pipeline."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
from spacy.cli._util import setup_gpu
from spacy.language import Language
from spacy.training.initialize import init_nlp
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST
from spacy.util import load_config, load_meta, resolve_dot_names

from ..data import Record, record_to_doc
from ..data.parts import split_at
from ..data.tokens import tokenize
from ..doc.sentences import sentence_bounds
from ..evaluation.threshold import pick_threshold
from ..output.records import write_jsonl
from ..pipeline.corpus import read_annotated
from ..pipeline.saving import check_target
from .config import Options, apply_overrides, fit_schedule, make_config
from .loop import run_loop
from .negatives import lacks_unrelated_pairs, splice
from .split import labels_of, split_dev

_PREPARED = "prepared-data"
_LONGEST_SPAN_QUANTILE = 0.995


def train(
    train_path: Path,
    output: Path,
    *,
    dev_path: Path | None = None,
    options: Options | None = None,
    overwrite: bool = False,
    **reading: Any,
) -> Path:
    """Write `model-best`, `model-last` and `prepared-data` under `output`; return the best."""
    options = options or Options()
    best = output / DIR_MODEL_BEST
    for earlier in (best, output / DIR_MODEL_LAST):
        check_target(earlier, overwrite=overwrite)
    blank = spacy.blank(options.lang)
    train_set, dev_set = _datasets(train_path, dev_path, reading, options, blank)
    paths = {name: output / _PREPARED / f"{name}.jsonl" for name in ("train", "dev")}
    config = make_config(
        options,
        nested=_has_overlaps(train_set),
        longest_entity=_longest_entity(train_set, blank),
    )
    config["paths"].update({name: str(path) for name, path in paths.items()})
    for corpus in config["corpora"].values():
        if corpus.get("@readers") == "spacy-reegat.Corpus.v1":
            corpus["quiet"] = True  # the summary of the user's own files is already printed
    words = sum(len(tokenize(blank, record.text)) for record in train_set)
    fit_schedule(config, words=words, epochs=options.epochs)
    config = apply_overrides(config, options.overrides)
    print(f"Training on {len(train_set):,} docs ({words:,} words), with {len(dev_set):,} for dev.")

    setup_gpu(options.gpu_id, silent=True)
    (output / _PREPARED).mkdir(parents=True, exist_ok=True)
    write_jsonl(train_set, paths["train"])
    write_jsonl(dev_set, paths["dev"])
    run_loop(init_nlp(config, use_gpu=options.gpu_id), output)
    if options.tune_threshold and "threshold" not in config["components"]["reegat_rel"]:
        print(f"Threshold chosen on the dev data: {_tune(best)}")
    if load_meta(best / "meta.json").get("performance", {}).get("rel_micro_f") == 0:
        print("It found none of the dev relations: annotate more texts, or raise --epochs.")
    return best


def _datasets(
    train_path: Path,
    dev_path: Path | None,
    reading: dict[str, Any],
    options: Options,
    nlp: Language,
) -> tuple[list[Record], list[Record]]:
    train_set = _read(train_path, reading, nlp)
    if dev_path is None:
        train_set, dev_set = split_dev(train_set)
        if not dev_set:
            print("Too little data for a dev set: the scores below are on the training data.")
            dev_set = list(train_set)
    else:
        dev_set = _read(dev_path, reading, nlp)
        if unknown := labels_of(dev_set) - labels_of(train_set):
            print(f"Labels only in the dev data, counted as misses: {', '.join(sorted(unknown))}")
    if options.negatives and lacks_unrelated_pairs(train_set):
        spliced = splice(train_set, options.lang)
        print(f"Nearly all pairs are related: adding {len(spliced):,} docs with unrelated pairs.")
        train_set += spliced
        dev_set += splice(dev_set, options.lang)
    return train_set, dev_set


def _read(path: Path, reading: dict[str, Any], nlp: Language) -> list[Record]:
    records = read_annotated(path, **reading)
    return [part for record in records for part in _passages(record, nlp)]


def _passages(record: Record, nlp: Language) -> list[Record]:
    if len(record.text) <= 2400 or record.level != "mention":
        return [record]
    doc = record_to_doc(record, nlp)
    breaks = (doc[i].idx for i in sentence_bounds(doc)[1:-1].tolist())
    return [part for _, part in split_at(record, breaks, 600)]


def _has_overlaps(records: Sequence[Record]) -> bool:
    for record in records:
        ranges = sorted({(entity.start, entity.end) for entity in record.entities})
        if any(later[0] < earlier[1] for earlier, later in zip(ranges, ranges[1:])):
            return True
    return False


def _longest_entity(records: Sequence[Record], nlp: Language) -> int:
    """In tokens, leaving out the few longest: spancat scores every span up to this length."""
    lengths = sorted(
        len(tokenize(nlp, r.text[e.start : e.end])) for r in records for e in r.entities
    )
    return lengths[int(_LONGEST_SPAN_QUANTILE * len(lengths))]


def _tune(path: Path) -> float:
    nlp = spacy.load(path)
    (dev,) = resolve_dot_names(nlp.config.interpolate(), [nlp.config["training"]["dev_corpus"]])
    threshold = pick_threshold(nlp, dev(nlp))
    config = load_config(path / "config.cfg")
    config["components"]["reegat_rel"]["threshold"] = threshold
    config.to_disk(path / "config.cfg.new", interpolate=False)
    (path / "config.cfg.new").replace(path / "config.cfg")
    return threshold
