"""How the ready-made pipeline is trained. docs/model-card.md gives the reasons.

Each stage goes on from the one before, and is skipped if it has finished.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import spacy
from spacy.training.loop import DIR_MODEL_LAST

from ..data import Link, Record, read_records
from ..output import write
from ..output.wikidata import PROPERTIES
from ..quantize import torch_shims
from ..saving import save_pipeline
from ..training.config import Options, shipped_config
from ..training.evaluate import predict
from ..training.split import split_dev
from ..training.train import train

NEWS = [Path("assets/news_train_business.jsonl"), Path("assets/news_train_general.jsonl")]
_NAMES = {identifier: name for name, identifier in PROPERTIES.items()}
_FILL_THRESHOLD = 0.5


def read_docred(path: Path) -> list[Record]:
    """With names in place of Wikidata's property ids."""
    return [
        replace(record, relations=[replace(r, label=_NAMES[r.label]) for r in record.relations])
        for record in read_records(path)
    ]


def train_stages(corpus: Path, work: Path, *, stop_after: str = "") -> Path:
    """Return the last stage's pipeline."""
    revised, held_out = split_dev(read_docred(corpus / "dev.jsonl"))
    titles = {record.id for record in held_out}
    partial = [record for record in read_docred(corpus / "train.jsonl") if record.id not in titles]
    model = _stage(work / "1-partial", None, partial + revised, held_out, epochs=1)
    teacher = _stage(work / "2-teacher", model, revised, held_out, epochs=6)
    if stop_after == "teacher":
        return teacher
    news, news_dev = split_dev([record for path in NEWS for record in read_records(path)])
    filled_path = work / "filled.jsonl"
    if not filled_path.exists():
        write(fill_in(teacher, partial), filled_path)
        write(held_out, work / "docred_dev.jsonl", overwrite=True)
        write(news_dev, work / "news_dev.jsonl", overwrite=True)
    filled, dev = list(read_records(filled_path)), held_out + news_dev
    model = _stage(work / "3-filled", teacher, filled + revised + news, dev, epochs=2)
    return _stage(work / "4-final", model, revised + 2 * news, dev, epochs=5, learn_rate=3e-4)


def fill_in(teacher: Path, records: Sequence[Record]) -> Iterator[Record]:
    """Add the triples that a model finds and the original annotation left unmarked."""
    nlp = spacy.load(teacher, exclude=["ner"])
    nlp.get_pipe("reegat_rel").threshold = _FILL_THRESHOLD  # type: ignore[attr-defined]
    for batch in spacy.util.minibatch(records, 128):
        for result in predict(nlp, batch)["gold_entities"] or ():
            record = result.record
            mention = {entity.cluster: index for index, entity in enumerate(record.entities)}
            added = [
                Link(mention[head], mention[tail], label)  # type: ignore[index]
                for head, tail, label in (o.fact for o in result.outcomes if not o.is_gold)
                if head != tail
            ]
            yield replace(record, relations=record.relations + added)


def export(model: Path, output: Path) -> None:
    """Save with int8 weights, and without the training's sections and strings."""
    nlp = spacy.blank("en")
    trained = spacy.load(model)
    for name in trained.pipe_names:
        nlp.add_pipe(name, config=trained.get_pipe_config(name))
        nlp.get_pipe(name).from_bytes(trained.get_pipe(name).to_bytes(exclude=["vocab"]))  # type: ignore[attr-defined]
    for shim in torch_shims(nlp):
        shim.compact = True
    nlp.config["nlp"]["batch_size"] = trained.batch_size
    nlp.meta.update(name="reegat", version="1.0.0", license="Apache-2.0")
    save_pipeline(nlp, output)


def _stage(
    folder: Path,
    start: Path | None,
    records: Sequence[Record],
    dev: Sequence[Record],
    *,
    epochs: int,
    learn_rate: float = 7e-4,
) -> Path:
    if not (folder / DIR_MODEL_LAST).exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = shipped_config("shared")
        config["training"]["optimizer"]["learn_rate"]["initial_rate"] = learn_rate
        relations = config["components"]["reegat_rel"]
        relations.update(max_sentence_gap=3, max_distance=128)
        relations["model"]["entity_types"] = False
        if start is not None:
            config["components"] = {name: {"source": str(start)} for name in config["components"]}
        config.to_disk(folder / "stage.cfg", interpolate=False)
        write(records, folder / "train.jsonl", overwrite=True)
        write(dev, folder / "dev.jsonl", overwrite=True)
        options = Options(config=folder / "stage.cfg", epochs=epochs, tune_threshold=False)
        train(
            folder / "train.jsonl",
            folder,
            dev_path=folder / "dev.jsonl",
            options=options,
            overwrite=True,
        )
    return folder / DIR_MODEL_LAST
