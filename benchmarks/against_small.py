"""Time the ready-made pipeline beside en_core_web_sm and release 0.1.0, on a quiet Linux machine.

On the test documents it writes the table of docs/speed.md.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from configparser import ConfigParser
from functools import partial
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from docs_table import markdown, write_table
from workloads import seconds

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

import spacy_reegat  # noqa: E402
from scripts.corpora import ready_made_sources  # noqa: E402
from scripts.ready_made.articles import read_articles  # noqa: E402
from scripts.ready_made.texts import read_texts  # noqa: E402

ROUNDS = 3
LONG_TOKENS = 4000
SENTENCE = "Nordvik Energy, based in Bergen, was founded by Ingrid Solheim in 2009."

ONE_AT_A_TIME = """
import json, sys, timeit, spacy_reegat
nlp, texts = spacy_reegat.load(), json.load(sys.stdin)
rounds = [[timeit.timeit(lambda: nlp(t)._.relations, "gc.enable()", number=1) for t in texts]
          for _ in range(3)]
print(sum(map(min, *rounds)) / len(texts))
"""
PEAK = """
import atexit, sys
from peak_memory import peak_megabytes
atexit.register(lambda: print(peak_megabytes()))
"""
COMMAND = PEAK + "from spacy_reegat.cli import main; main()"
STREAM = f"""{PEAK}
import json, spacy_reegat
for doc in spacy_reegat.load().pipe(json.load(sys.stdin)):
    doc._.relations
"""

Row = list[str]
Python = Callable[..., float]


def best_times(runners: Mapping[str, Callable], rounds: int = ROUNDS) -> dict[str, float]:
    """The least seconds of alternating rounds."""
    times = [[seconds(run) for run in runners.values()] for _ in range(rounds)]
    return dict(zip(runners, map(min, zip(*times))))


def installed(checkout: Path, folder: Path, *, listener: bool = False) -> Python:
    """A function that runs code as if the checkout were installed, and gives its last number.

    The first package of a name on the path supplies the entry points.
    """
    config = ConfigParser()
    config.read_string((checkout / "setup.cfg").read_text())
    points = "".join(f"[{key}]{value}\n" for key, value in config["options.entry_points"].items())
    packages = {"spacy_reegat": points} | ({} if listener else {"spacy_transformers": ""})
    for name, text in packages.items():
        (info := folder / f"{name}-0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0.1.0\n")
        (info / "entry_points.txt").write_text(text)
    path = os.pathsep.join(map(str, [folder, checkout, ROOT / "benchmarks"]))
    settings = {"cwd": folder, "env": os.environ | {"PYTHONPATH": path}, "text": True}

    def python(code: str, *arguments: str, given: object = None) -> float:
        command = [sys.executable, "-c", code, *arguments]
        return float(
            subprocess.check_output(command, input=json.dumps(given), **settings).split()[-1]
        )

    return python


def throughput(texts: list[str]) -> Iterator[Row]:
    small, extended = spacy.load("en_core_web_sm"), spacy.load("en_core_web_sm")
    extended.add_pipe("reegat_rel")
    ready = spacy_reegat.load()
    times = best_times(
        {
            "small": lambda: list(small.pipe(texts)),
            "ready": lambda: list(ready.pipe(texts)),
            "encoder": lambda: list(ready.pipe(texts, disable=["ner", "reegat_rel"])),
            "extended": lambda: list(extended.pipe(texts)),
        }
    )
    tokens = sum(len(small.make_doc(text)) for text in texts)
    for title, ours, other, ratio in (
        ("`load()`, against `en_core_web_sm`", "ready", "small", "{:.2f} times as quick"),
        (
            "`load()`, against its tokenizer and encoder alone",
            "ready",
            "encoder",
            "{:.0%} as quick",
        ),
    ):
        speeds = [f"{tokens / times[name]:,.0f} tokens/s" for name in (ours, other)]
        yield [title, *speeds, ratio.format(times[other] / times[ours])]
    yield [
        '`en_core_web_sm` with `add_pipe("reegat_rel")`, against without',
        *(f"{tokens / times[name]:,.0f} tokens/s" for name in ("extended", "small")),
        f"{times['extended'] / times['small'] - 1:.0%} more time",
    ]


def latency(texts: list[str], python: Python, released: Python) -> Iterator[Row]:
    """On each document's middle sentence."""
    docs = spacy_reegat.load().pipe(texts, disable=["tok2vec", "ner", "reegat_rel"])
    sentences = [found[len(found) // 2].text.strip() for found in ([*doc.sents] for doc in docs)]
    ours, theirs = (run(ONE_AT_A_TIME, given=sentences) for run in (python, released))
    times = [f"{1000 * time:.1f} ms" for time in (ours, theirs)]
    title = "One sentence, `nlp(text)`, against release 0.1.0"
    yield [title, *times, f"{theirs / ours:.2f} times as quick"]


def starting(python: Python, with_listener: Python) -> Iterator[Row]:
    runners = {
        "spacy": partial(python, PEAK + "import spacy"),
        '`reegat extract "one sentence"`, against `import spacy`': partial(
            python, COMMAND, "extract", SENTENCE
        ),
        "The same, with spacy-transformers installed": partial(
            with_listener, COMMAND, "extract", SENTENCE
        ),
    }
    peaks = {name: run() for name, run in runners.items()}
    times = best_times(runners)
    cells = {name: f"{times[name]:.2f} s, {peaks[name]:.0f} MB" for name in runners}
    for name in list(runners)[1:]:
        ratio = f"{times[name] / times['spacy']:.2f} times as long"
        yield [name, cells[name], cells["spacy"], ratio]


def memory(texts: list[str], python: Python, count: int) -> Iterator[Row]:
    """A long article is several short ones."""
    docs, articles = cycle(map(spacy.blank("en"), texts)), []
    for _ in range(count):
        parts, room = [], LONG_TOKENS
        while room:
            parts.append(next(docs)[:room])
            room -= len(parts[-1])
        articles.append("\n\n".join(part.text for part in parts))
    title = f"Peak memory of `nlp.pipe` on {count} articles of {LONG_TOKENS:,} tokens"
    yield [title, f"{python(STREAM, given=articles):,.0f} MB", "", ""]


def main() -> None:
    names = ["throughput", "latency", "starting", "memory"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of release 0.1.0")
    parser.add_argument("--source", default="", help="a folder that holds the public files")
    parser.add_argument("--split", choices=["dev", "test"], default="test")
    parser.add_argument("--only", nargs="+", choices=names, default=names)
    parser.add_argument("--articles", type=int, default=256, help="how many long ones")
    arguments = parser.parse_args()
    sources = read_texts(ready_made_sources(source=arguments.source))
    texts = [article["text"] for article in read_articles(arguments.split, sources)]
    compileall.compile_dir(ROOT / "spacy_reegat", quiet=1)  # as pip does
    with TemporaryDirectory() as folder:
        python = installed(ROOT, Path(folder, "plain"))
        released = installed(arguments.released.resolve(), Path(folder, "released"))
        parts = [
            throughput(texts),
            latency(texts, python, released),
            starting(python, installed(ROOT, Path(folder, "listener"), listener=True)),
            memory(texts, python, arguments.articles),
        ]
        rows = [row for name, part in zip(names, parts) if name in arguments.only for row in part]
    header = ["Measure", "Result", "Compared with", "Ratio"]
    if arguments.split == "test" and arguments.only == names:
        write_table("speed.md", "small", header, rows)
    else:
        print(markdown(header, rows))


if __name__ == "__main__":
    main()
