"""Time the pipe beside the alternatives, and write the tables of docs/speed.md.

Each figure is a ratio within this run. Use a quiet machine. The default data comes from:
    spacy project run corpus . --vars.corpus conll04
"""

import argparse
import multiprocessing
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import torch
from docs_table import write_table
from peak_memory import peak_megabytes
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch
from workloads import ROBERTA, Inputs, drain, initialized, seconds, stock_baseline

import spacy_reegat
from spacy_reegat.layers.encoder import get_shim
from spacy_reegat.nn.kernels import use_quick_kernels
from spacy_reegat.pipeline.corpus import make_corpus
from spacy_reegat.pipeline.quantize import quantize
from spacy_reegat.training.batches import sorted_batches

SENTENCES = 96
ROUNDS = 2


def piped(nlp: Language, docs: list[Doc]) -> None:
    drain(nlp.pipe(docs))


def called(nlp: Language, docs: list[Doc]) -> None:
    drain(map(nlp, docs))


def from_text(nlp: Language, docs: list[Doc]) -> None:
    drain(nlp.pipe(doc.text for doc in docs))


def race(runners: Mapping[str, Callable], docs: list[Doc]) -> dict[str, float]:
    """Words a second for each runner: the best of alternating rounds, after a warm-up."""
    times: dict[str, list[float]] = {name: [] for name in runners}
    for run in runners.values():
        run([doc[:30].as_doc() for doc in docs[:2]])
    for _ in range(ROUNDS):
        for name, run in runners.items():
            times[name].append(seconds(run, [doc.copy() for doc in docs]))
    return {name: sum(map(len, docs)) / min(taken) for name, taken in times.items()}


def one_pass_per_pair(model: Callable, tokenizer: Callable, docs: list[Doc]) -> None:
    """Only the encoder's part of such a model, with a sentence's pairs as one unpadded batch."""
    with torch.inference_mode():
        for doc in docs:
            ids = tokenizer(doc.text, return_tensors="pt").input_ids
            if pairs := len(doc.ents) * (len(doc.ents) - 1):
                model(ids.expand(pairs, -1))


def inference(data: Path) -> None:
    inputs = Inputs(data)
    pipelines = {
        "stock": stock_baseline(),
        "roberta-base, float32": initialized("roberta", data),
        "roberta-base, int8": quantize(initialized("roberta", data)),
        "MiniLM-L6, float32": initialized("minilm", data),
        "MiniLM-L6, int8": quantize(initialized("minilm", data)),
    }
    ready = spacy_reegat.load()
    sentences = inputs.sentences[:SENTENCES]
    shapes = {
        "Sentences, `nlp.pipe`": (piped, sentences),
        "200-word docs": (piped, inputs.joined(200, 8)),
        "One sentence at a time, `nlp(doc)`": (called, sentences[:32]),
        "Four sentences in five without a pair": (piped, inputs.sparse(40)),
        "Every other token an entity": (piped, inputs.dense(40)),
    }
    rows = []
    for title, (interface, docs) in shapes.items():
        runners = {name: partial(interface, nlp) for name, nlp in pipelines.items()}
        if "entity" not in title and "pair" not in title:
            runners["ready"] = partial(from_text if interface is piped else called_text, ready)
        speeds = race(runners, docs)
        stock = speeds.pop("stock")
        ratios = [f"{speed / stock:.1f}×" for speed in speeds.values()]
        rows.append([title, f"{stock:.0f}", *ratios, *[""] * (5 - len(ratios))])
        print(rows[-1], flush=True)
    header = ["Input", "Stock, words/s", *list(pipelines)[1:], "Ready-made, with NER"]
    write_table("speed.md", "inference", header, rows)
    details(pipelines["stock"], pipelines["roberta-base, float32"], sentences)


def called_text(nlp: Language, docs: list[Doc]) -> None:
    drain(nlp(doc.text) for doc in docs)


def details(stock: Language, nlp: Language, sentences: list[Doc]) -> None:
    from transformers import AutoModel, AutoTokenizer

    model, tokenizer = AutoModel.from_pretrained(ROBERTA), AutoTokenizer.from_pretrained(ROBERTA)
    # Every 12th by number of entities, so that the sample has about the corpus's pairs a sentence.
    sample = sorted(sentences, key=lambda doc: len(doc.ents))[6::12]
    pairs = statistics.mean(len(doc.ents) * (len(doc.ents) - 1) for doc in sample)
    ours = partial(piped, nlp)
    per_pair = race({"ours": ours, "theirs": partial(one_pass_per_pair, model, tokenizer)}, sample)
    use_quick_kernels(stock.get_pipe("transformer").model.transformer)
    with torch.inference_mode():
        level = race({"ours": ours, "theirs": partial(piped, stock)}, sentences)

    encoder = get_shim(nlp.get_pipe("reegat_rel").encoder).module
    inside, pieces, forward = [], [], encoder.forward

    def timed_forward(rows: torch.Tensor, *rest: object) -> Any:
        result = []
        inside.append(seconds(lambda: result.append(forward(rows, *rest))))
        pieces.append(len(rows))
        return result[0]

    encoder.forward = timed_forward
    total = seconds(ours, [doc.copy() for doc in sentences])
    layers = [m for m in encoder.modules() if isinstance(m, torch.nn.Linear)]
    work = 2 * sum(layer.weight.numel() for layer in layers) * sum(pieces) / sum(inside)
    widest, rows = max(layers, key=lambda layer: layer.in_features), torch.randn(1024, 3072)
    with torch.inference_mode():
        peak = 2 * 1024 * widest.weight.numel() / min(seconds(widest, rows) for _ in range(30))
    table = [
        [f"Against one unpadded pass per pair ({pairs:.1f} pairs a sentence)", ratio(per_pair)],
        ["Against the stock baseline when it too multiplies with oneDNN", ratio(level)],
        ["Share of the time in graph, head and Python", f"{1 - sum(inside) / total:.0%}"],
        [
            f"Encoder's share of the matrix throughput ({peak / 1e9:.0f} GFLOP/s)",
            f"{work / peak:.0%}",
        ],
    ]
    write_table("speed.md", "details", ["roberta-base, float32, sentences", "Result"], table)


def ratio(speeds: dict[str, float]) -> str:
    return f"{speeds['ours'] / speeds['theirs']:.1f}×"


def training(data: Path) -> None:
    speeds = {}
    for name, config, batcher in (
        ("theirs", "listener", partial(minibatch, size=16)),
        ("ours", "roberta", partial(sorted_batches, words=400)),
    ):
        nlp = initialized(config, data)
        optimizer, examples = nlp.create_optimizer(), list(make_corpus(data)(nlp))
        update = partial(nlp.update, sgd=optimizer, drop=0.1)
        batches = list(batcher(examples))
        for batch in batches[:2]:
            update(batch)
        timed = batches[2:8]
        speeds[name] = sum(len(e) for b in timed for e in b) / sum(
            seconds(update, b) for b in timed
        )
    rows = [[f"{speeds['theirs']:.0f}", f"{speeds['ours']:.0f}", ratio(speeds)]]
    header = ["`listener.cfg`, unsorted batches of 16, words/s", "`roberta.cfg`, words/s", "Ratio"]
    write_table("speed.md", "training", header, rows)


def ready_made_run(data: Path, words: int, docs: int) -> tuple[float, float]:
    """Seconds and peak MB for `docs` docs of `words` words each."""
    texts = [doc.text for doc in Inputs(data).joined(words, min(docs, 300))]
    nlp = spacy_reegat.load()
    nlp(texts[0][:2000])
    taken = seconds(drain, nlp.pipe(islice(cycle(texts), docs)))
    return taken, peak_megabytes()


def scaling(data: Path) -> None:
    rows = []
    for title, sizes in (
        ("One doc of 10,000, then 100,000 words", [(10_000, 1), (100_000, 1)]),
        ("A stream of 600, then 6,000 sentences", [(30, 600), (30, 6000)]),
    ):
        results = []
        for size in sizes:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                results.append(pool.submit(ready_made_run, data, *size).result())
        (short, low), (long, high) = results
        rows.append([title, f"{long / short:.1f}×", f"{low:.0f} MB, then {high:.0f} MB"])
    write_table("speed.md", "scaling", ["Ready-made pipeline", "Time", "Peak memory"], rows)


def starting(_: Path) -> None:
    def fresh(setup: str, statement: str) -> str:
        code = f"import time; {setup}; t = time.perf_counter(); {statement}; "
        command = [sys.executable, "-c", code + "print(time.perf_counter() - t)"]
        return f"{min(float(subprocess.check_output(command)) for _ in range(3)):.2f} s"

    loaded = "import spacy, spacy_reegat; spacy.blank('en')"
    rows = [
        ["`import spacy`, for comparison", fresh("pass", "import spacy")],
        [
            "Importing the `reegat` command, spaCy included",
            fresh("pass", "import spacy_reegat.cli"),
        ],
        [
            "Added to `spacy.blank` by installing the package",
            fresh("import spacy, spacy_transformers", "import spacy_reegat_plugin"),
        ],
        ["`spacy_reegat.load()`, after imports", fresh(loaded, "spacy_reegat.load()")],
    ]
    write_table("speed.md", "starting", ["Step", "Time"], rows)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (inference, training, scaling, starting)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("corpus/conll04/test.jsonl"))
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.only:
        parts[name](arguments.data)
