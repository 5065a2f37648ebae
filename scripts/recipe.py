"""How the ready-made pipeline is trained. docs/model-card.md gives the reasons.

Each stage goes on from the one before, and is skipped if it has finished.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import spacy
from spacy.training.loop import DIR_MODEL_LAST

from spacy_reegat.data import Link, Record, read_records
from spacy_reegat.evaluation.evaluate import predict
from spacy_reegat.output import write
from spacy_reegat.output.wikidata import PROPERTIES
from spacy_reegat.pipeline.quantize import torch_shims
from spacy_reegat.pipeline.saving import save_pipeline
from spacy_reegat.training.config import Options, shipped_config
from spacy_reegat.training.split import split_dev
from spacy_reegat.training.train import train

NEWS = ("business", "general")
MORE_NEWS = ("careers", "companies", "people", "briefs")
_EMOJI = r"^[\u200d\u2022\u2300-\u2bff\ufe0f\U0001f000-\U0001faff]+$"
_NAMES = {identifier: name for name, identifier in PROPERTIES.items()}


def read_docred(path: Path) -> list[Record]:
    """With names in place of Wikidata's property ids."""
    return [
        replace(record, relations=[replace(r, label=_NAMES[r.label]) for r in record.relations])
        for record in read_records(path)
    ]


def train_stages(corpus: Path, work: Path) -> Path:
    """Return the last stage's pipeline."""
    revised, held_out = split_dev(read_docred(corpus / "dev.jsonl"))
    titles = {record.id for record in held_out}
    partial = [record for record in read_docred(corpus / "train.jsonl") if record.id not in titles]
    news, news_dev = split_dev(_read_news(NEWS))
    dev = held_out + news_dev
    write(held_out, work / "docred_dev.jsonl", overwrite=True)
    write(news_dev, work / "news_dev.jsonl", overwrite=True)

    def filled(teacher: Path, threshold: float) -> list[Record]:
        path = teacher.with_name("filled.jsonl")
        if not path.exists():
            write(fill_in(teacher, partial, threshold), path)
        return list(read_records(path))

    model = _stage(work / "1-partial", None, partial + revised, held_out, epochs=1)
    model = _stage(work / "2-teacher", model, revised, held_out, epochs=6)
    model = _stage(work / "3-filled", model, filled(model, 0.5) + revised + news, dev, epochs=2)
    model = _stage(work / "4-teacher", model, revised + 2 * news, dev, epochs=5, learn_rate=3e-4)
    records = filled(model, 0.4) + revised + news
    model = _stage(work / "5-filled", model, records, dev, epochs=1, learn_rate=5e-4)
    records = revised + news + _read_news(MORE_NEWS)
    return _stage(work / "6-final", model, records, dev, epochs=5, learn_rate=3e-4)


def _read_news(topics: Sequence[str]) -> list[Record]:
    paths = [f"assets/news_train_{topic}.jsonl" for topic in topics]
    return [record for path in paths for record in read_records(path)]


def fill_in(teacher: Path, records: Sequence[Record], threshold: float) -> Iterator[Record]:
    """Add the triples that a model finds and the original annotation left unmarked."""
    nlp = spacy.load(teacher, exclude=["ner"])
    nlp.get_pipe("reegat_rel").threshold = threshold  # type: ignore[attr-defined]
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
        settings = dict(trained.get_pipe_config(name))
        nlp.add_pipe(settings.pop("factory"), name, config=settings)
        nlp.get_pipe(name).from_bytes(trained.get_pipe(name).to_bytes(exclude=["vocab"]))  # type: ignore[attr-defined]
    # The training data has no emoji, and the NER would take them for names. B with no type blocks.
    ruler: Any = nlp.add_pipe("attribute_ruler", "block_emoji", before="ner")
    ruler.add([[{"TEXT": {"REGEX": _EMOJI}, "ENT_TYPE": ""}]], {"ENT_IOB": "B"})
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
