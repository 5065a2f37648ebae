"""The CPU time of everything but the model, on some sentences and on ten times as many.

python benchmarks/scaling.py [DATA] [--sentences N] [--only PATTERN]

DATA is any file of annotated sentences that `reegat convert` reads. Each feature gets them as
separate records, and joined into one document. Only a whole run on the sample writes the docs.
"""

import argparse
import gc
import io
import re
import time
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import spacy
from docs_table import markdown, write_table
from spacy.tokens import Doc, DocBin

from spacy_reegat import get_relations, load, set_relations, to_networkx, write
from spacy_reegat.cli.convert import convert
from spacy_reegat.data import Record, read_records, record_to_doc
from spacy_reegat.data.parts import join
from spacy_reegat.evaluation.diagnosis import find_mistakes, marked_record
from spacy_reegat.evaluation.evaluate import Result, score
from spacy_reegat.extraction.least_sure import LeastSure
from spacy_reegat.gold import Gold
from spacy_reegat.output import write_comparison
from spacy_reegat.output.table import print_table
from spacy_reegat.pipeline.corpus import make_example

SAMPLE = Path(__file__).parents[1] / "assets/sample.jsonl"
TOOLS = {"label-studio": "a.json", "doccano": "b.jsonl", "prodigy": "c.jsonl", "brat": "d"}
TOOLS |= {"csv": "e.csv"}
NLP = spacy.blank("en")
NLP.max_length = 10**8

Feature = tuple[str, Callable[[], object]]


def sentences(data: Path, count: int) -> list[Record]:
    """As `extract` gives them: with clusters, scores and evidence, and without tokens."""
    records = []
    for number, record in enumerate(islice(cycle(read_records(data)), count)):
        whole = 0, len(record.text.rstrip())
        entities = [replace(e, cluster=record.text[e.start : e.end]) for e in record.entities]
        links = [replace(link, score=0.8, evidence=whole) for link in record.relations]
        records.append(Record(record.text, entities, links, id=number, sentences=[whole]))
    return records


def one_document(records: list[Record]) -> list[Record]:
    starts = accumulate((len(record.text) + 1 for record in records), initial=0)
    whole = join(Record(" ".join(record.text for record in records)), list(zip(starts, records)))
    whole.entities = [replace(e, cluster=whole.text[e.start : e.end]) for e in whole.entities]
    return [whole]


def files(records: list[Record], folder: Path) -> Iterator[Feature]:
    write(records, source := folder / "in.jsonl")

    def command(path: Path, name: str, to: str | None = None) -> Callable[[], None]:
        return partial(convert, [path], folder / name, to=to, overwrite=True)

    for ending in (".jsonl", ".spacy", ".csv", ".parquet", ".html", ".graphml", ".ttl", ".neo4j"):
        yield f"`convert` to {ending}", command(source, f"out{ending}")
        if ending == ".spacy":
            yield f"`convert` from {ending}", command(folder / f"out{ending}", "back.jsonl")
    for tool, name in TOOLS.items():
        yield f"`convert --to {tool}`", command(source, name, tool)
        yield f"`convert` back from {tool}", command(folder / name, "back.jsonl")
    thresholds = {link.label: 0.5 for record in records for link in record.relations}

    def least_sure() -> None:
        (choice := LeastSure(100, thresholds)).add(records)
        choice.sentences()

    yield "`extract --least-sure 100`", least_sure
    yield "`extract`'s table on a terminal", partial(print_table, records)


def in_python(records: list[Record]) -> Iterator[Feature]:
    docs = [record_to_doc(record, NLP) for record in records]

    def round_trip() -> object:
        data = DocBin(docs=docs, store_user_data=True).to_bytes()
        return list(map(get_relations, DocBin().from_bytes(data).get_docs(NLP.vocab)))

    def merge_entities() -> None:
        for doc in map(Doc.copy, docs):
            with doc.retokenize() as retokenizer:
                for entity in doc.ents:
                    retokenizer.merge(entity)
            get_relations(doc)

    def slices(**options: bool) -> object:
        return [get_relations(s.as_doc(**options)) for doc in docs for s in doc.sents]

    def examples() -> object:
        made = (make_example(NLP, record, entities=False, raw_text=False) for record in records)
        return [Gold(example.reference) for example in made]

    yield "Getting and setting relations", lambda: [set_relations(d, d._.relations) for d in docs]
    yield "`to_networkx`", partial(to_networkx, docs)
    yield "Examples for training", examples
    yield "A `DocBin` round trip", round_trip
    yield "`Doc.from_docs`", lambda: get_relations(Doc.from_docs([*docs, docs[0]]))
    yield "Merging each entity's tokens", merge_entities
    yield "`as_doc` for each sentence", partial(slices, copy_user_data=True)
    yield "The same without relations: spaCy's own time", slices


@cache
def ready_made_pipe():
    return load().get_pipe("reegat_rel")


def evaluating(records: list[Record], folder: Path) -> Iterator[Feature]:
    """Each prediction is a gold relation turned round, so all of them are mistakes."""

    def pair(record: Record) -> tuple[Doc, Doc]:
        turned = [replace(link, head=link.tail, tail=link.head) for link in record.relations]
        return record_to_doc(replace(record, relations=turned), NLP), record_to_doc(record, NLP)

    pipe, pairs = ready_made_pipe(), list(map(pair, records))

    def evaluate() -> None:
        results = [Result(r, doc, Gold(gold)) for r, (doc, gold) in zip(records, pairs)]
        score(pipe, {"end_to_end": results})
        _ = [mistake.to_json() for result in results for mistake in find_mistakes(pipe, result)]
        write_comparison(map(marked_record, results), folder / "wrong.html", overwrite=True)

    yield "`evaluate --errors`", evaluate


def measure(records: list[Record], only: str) -> dict[str, float]:
    seconds = {}
    with TemporaryDirectory() as name, redirect_stdout(io.StringIO()):
        groups = files(records, Path(name)), in_python(records), evaluating(records, Path(name))
        for feature, run in (item for group in groups for item in group):
            if re.search(only, feature):
                gc.freeze()  # or a collection of all that came before lands on some feature
                start = time.process_time()
                run()
                seconds[feature] = time.process_time() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, default=SAMPLE)
    parser.add_argument("--sentences", type=int, default=200)
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    records = sentences(options.data, 10 * options.sentences)
    measure(records[:10], options.only)  # imports
    rows: dict[str, list[str]] = {}
    unit = 0.0
    for shape in (list, one_document):
        small, large = (measure(shape(r), options.only) for r in (records[::10], records))
        unit = unit or next(iter(large.values()))
        for feature, seconds in large.items():
            cells = f"{seconds / unit:.1f}", f"{seconds / small[feature]:.0f}×"
            rows.setdefault(feature, [feature]).extend(cells)
    print(f"A time of 1 is {len(records) / unit:,.0f} sentences a second.")
    header = ["Feature", "Time, as records", "Growth", "Time, as one document", "Growth"]
    if options == parser.parse_args([]):
        write_table("speed.md", "features", header, list(rows.values()))
    else:
        print(markdown(header, list(rows.values())))


if __name__ == "__main__":
    main()
