"""Training the pipeline, and saving it as it ships."""

from pathlib import Path
from typing import Any

import spacy
import srsly
from spacy.training.loop import DIR_MODEL_LAST
from spacy.util import load_config

from spacy_reegat.layers.relation_model import get_references
from spacy_reegat.output import write
from spacy_reegat.pipeline.quantize import torch_shims
from spacy_reegat.pipeline.saving import save_pipeline
from spacy_reegat.training.config import Options
from spacy_reegat.training.train import train

from . import anchor  # noqa: F401 (train.cfg names its callback)
from .calibration import calibrate_new_labels
from .labelled import by_entity, is_dev, read_labelled
from .labels import NAME_TYPES, TRAINED
from .mixture import read_mixture
from .refitting import refit_text_scorer
from .texts import read_texts

STEPS = 9000
_EVALUATIONS = 6
_LINK_BIAS = 0.25
"""Makes references link more readily: whole documents name more of them than passages do."""


def fit(sources: Path, work: Path, steps: int = STEPS) -> Path:
    """Go on from the last checkpoint in `work`, and return the pipeline of the last step."""
    mixture = read_mixture(sources)
    config = load_config(Path(__file__).with_name("train.cfg"))
    config["paths"]["sources"] = str(sources)
    config["initialize"] = {
        "components": {
            "ner": {"labels": [*NAME_TYPES, "INDUSTRY"]},
            "reegat_rel": {
                "labels": list(TRAINED),
                "descriptions": {
                    "@readers": "srsly.read_json.v1",
                    "path": str(work / "labels.json"),
                },
            },
        }
    }
    work.mkdir(parents=True, exist_ok=True)
    srsly.write_json(work / "labels.json", mixture.descriptions)
    config.to_disk(work / "train.cfg", interpolate=False)
    write(mixture.parts["labelled"], work / "train.jsonl", overwrite=True)
    write(map(by_entity, mixture.dev), work / "dev.jsonl", overwrite=True)
    overrides = {
        "training.max_steps": steps,
        "training.eval_frequency": steps // _EVALUATIONS,
        "training.optimizer.learn_rate.warmup_steps": min(300, steps // 10),
    }
    options = Options(config=work / "train.cfg", negatives=False, overrides=overrides)
    files = work / "train.jsonl", work / "run"
    best = train(*files, dev_path=work / "dev.jsonl", options=options, resume=True)
    return best.with_name(DIR_MODEL_LAST)


def export(model: Path, sources: Path, output: Path) -> None:
    """Save with int8 weights, and without what only training needs."""
    trained = spacy.load(model)
    references: Any = get_references(trained.get_pipe("reegat_rel").model)  # type: ignore[attr-defined]
    references.ranker.module.output.bias.data += _LINK_BIAS
    refit_text_scorer(trained, read_mixture(sources))
    documents = list(filter(is_dev, read_labelled(read_texts(sources))))
    score = calibrate_new_labels(trained, documents)
    print(f"Held-out labels, at their best threshold: F1 {score:.1%}")
    # spaCy holds the word vectors of two batches at once, 1.5 KB for each token.
    settings = {"tokenizer": trained.config["nlp"]["tokenizer"], "batch_size": 32}
    nlp = spacy.blank("en", config={"nlp": settings})
    for name, pipe in trained.pipeline:
        config = dict(trained.config.interpolate()["components"][name])
        added: Any = nlp.add_pipe(config.pop("factory"), name, config=config)
        if hasattr(pipe, "to_bytes"):
            added.from_bytes(pipe.to_bytes(exclude=["vocab"]))
    _forget_text_labels(nlp.get_pipe("reegat_rel"))
    for shim in torch_shims(nlp):
        shim.compact = True
    nlp.meta.update(name="reegat", version="2.0.0", license="Apache-2.0")
    save_pipeline(nlp, output)


def _forget_text_labels(pipe: Any) -> None:
    shim, count = pipe.model.shims[0], len(pipe.cfg["labels"])
    pipe.cfg["descriptions"] = {name: TRAINED[name] for name in pipe.cfg["labels"]}
    pipe.cfg["text_labels"] = []
    shim.module.wordings = shim.module.wordings[:count].clone()
    shim.cfg["wordings"] = list(shim.module.wordings.shape[:2])
