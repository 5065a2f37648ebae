"""The config that `reegat train` runs: a shipped one, fitted to the options and the data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from spacy.util import load_config
from thinc.api import Config

from ..gold import SPANS_KEY
from ..layers import shipped

EVALUATIONS = 6
MOST_EPOCHS = 60
_MIN_BATCHES = 12


@dataclass(frozen=True)
class Options:
    """The options of `reegat train`. `start` is `--from`, and `overrides` maps dotted config keys
    to values.
    """

    encoder: str | None = None
    architecture: Literal["reegat", "hagcn"] = "reegat"
    ner: bool = True
    lang: str | None = None
    epochs: int | None = None
    negatives: bool = True
    tune_threshold: bool = True
    config: Path | None = None
    gpu_id: int = -1
    overrides: Mapping[str, Any] = field(default_factory=dict)
    start: str | None = None
    keep_labels: bool = False
    schema: Path | None = None


def shipped_config(name: str) -> Config:
    return load_config(Path(str(files("spacy_reegat.configs") / f"{name}.cfg")))


def language(options: Options) -> str:
    """That of `--lang`, else of the config, else English."""
    return options.lang or (load_config(options.config)["nlp"]["lang"] if options.config else "en")


def make_config(options: Options, *, nested: bool) -> Config:
    """The pipeline's part of the config. `nested` data needs a span group."""
    if options.config is not None:
        config = load_config(options.config)
    else:
        config = shipped_config("spans" if options.ner else "minilm")
    if (lang := language(options)) != config["nlp"]["lang"]:
        config["nlp"]["lang"] = lang
        if config["nlp"].get("tokenizer") == {"@tokenizers": "spacy.Tokenizer.v1"}:
            del config["nlp"][
                "tokenizer"
            ]  # a filled config's default, which not all languages have
    components = config["components"]
    relations = components["reegat_rel"]
    if nested and components.get("ner", {}).get("factory") != "ner":
        relations.setdefault("spans_key", SPANS_KEY)
    if options.architecture == "hagcn":
        hagcn = shipped_config("hagcn")["components"]["reegat_rel"]
        relations["binary_loss"] = hagcn["binary_loss"]
        relations["model"].update(graph=hagcn["model"]["graph"], head=hagcn["model"]["head"])
    if options.encoder is not None:
        _set_encoder(components, options.encoder)
        if options.encoder == shipped.NAME:
            settings = config.setdefault("initialize", {}).setdefault("components", {})
            settings.setdefault("reegat_rel", {})["from_ready_made"] = True
    elif lang != "en" and options.config is None:
        _set_encoder(components, "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")
    return config


def fit_schedule(
    config: Config,
    *,
    words: int,
    epochs: int | None,
    most: int = MOST_EPOCHS,
    evaluations: int = EVALUATIONS,
) -> None:
    """Little data gets many epochs and much data few, so the time grows with its square root.

    Very little data also gets smaller batches, as a new layer needs several hundred steps.
    """
    training = config["training"]
    batch = training.get("batcher", {}).get("words", 400)
    if "words" in training.get("batcher", {}):
        batch = training["batcher"]["words"] = min(batch, max(words // _MIN_BATCHES, 64))
    steps = (epochs or min(max(round(3000 / math.sqrt(words)), 3), most)) * max(words / batch, 1)
    training["eval_frequency"] = math.ceil(steps / evaluations)
    training["max_steps"] = training["eval_frequency"] * evaluations


def apply_overrides(config: Config, overrides: Mapping[str, Any]) -> Config:
    """Unlike spaCy's own overrides, these may also name a setting that the config leaves out."""
    for key, value in overrides.items():
        *sections, setting = key.split(".")
        section = config
        for name in sections:
            if not isinstance(section.get(name), dict):
                raise ValueError(f"Cannot set --{key}: the config has no section '{name}' there.")
            section = section[name]
        section[setting] = value
    schedule = config["training"].get("optimizer", {}).get("learn_rate")
    steps = config["training"].get("max_steps")
    is_refitted = "training.max_steps" in overrides and "training.eval_frequency" not in overrides
    if is_refitted and isinstance(steps, int) and steps > 0:
        config["training"]["eval_frequency"] = math.ceil(steps / EVALUATIONS)
    if isinstance(schedule, dict) and "warmup_steps" in schedule and isinstance(steps, int):
        for setting, value in (("warmup_steps", steps // 10), ("total_steps", steps + 1)):
            if f"training.optimizer.learn_rate.{setting}" not in overrides:
                schedule[setting] = value
    return config


def _set_encoder(components: dict[str, Any], name: str) -> None:
    from transformers import AutoConfig

    shared = components.get("tok2vec") or components.get("transformer")
    encoder = shared["model"] if shared else components["reegat_rel"]["model"]["tok2vec"]
    if "name" not in encoder:
        raise ValueError("--encoder needs a config with a pretrained encoder.")
    encoder["name"] = name
    if "width" in encoder and name != shipped.NAME:
        encoder["width"] = AutoConfig.from_pretrained(name).hidden_size
