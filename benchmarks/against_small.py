"""Time the ready-made pipeline beside en_core_web_sm, and write the table into docs/speed.md."""

import argparse
import sys
from pathlib import Path

import spacy
from docs_table import write_table
from workloads import seconds

sys.path.insert(0, str(Path(__file__).parents[1]))

import spacy_reegat
from scripts.corpora import ready_made_sources
from scripts.ready_made.articles import read_articles
from scripts.ready_made.texts import read_texts
from spacy_reegat.pipeline.quantize import quantize

ROUNDS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--source", default="", help="a folder that holds the public files")
    sources = ready_made_sources(source=parser.parse_args().source)
    texts = [article["text"] for article in read_articles("test", read_texts(sources))]
    small, extended = spacy.load("en_core_web_sm"), spacy.load("en_core_web_sm")
    extended.add_pipe("reegat_rel")
    pipelines = {
        "`en_core_web_sm`": small,
        "`load()`": spacy_reegat.load(),
        "`load()` after `reegat quantize`": quantize(spacy_reegat.load()),
        '`en_core_web_sm` with `add_pipe("reegat_rel")`': extended,
    }
    times = {title: float("inf") for title in pipelines}
    for _ in range(ROUNDS):
        for title, nlp in pipelines.items():
            times[title] = min(times[title], seconds(list, nlp.pipe(texts)))
    tokens, baseline = sum(len(small.make_doc(text)) for text in texts), times["`en_core_web_sm`"]
    rows = [
        [name, f"{tokens / time:,.0f}", f"{baseline / time:.2f}×"] for name, time in times.items()
    ]
    write_table("speed.md", "small", ["Pipeline", "Tokens a second", "Ratio"], rows)


if __name__ == "__main__":
    main()
