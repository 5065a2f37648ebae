"""Score the ready-made pipeline, and write the tables of docs/model-card.md."""

import argparse
from collections.abc import Iterable
from pathlib import Path

import spacy
from docs_table import markdown, write_table

import spacy_reegat
from scripts.recipe import read_docred
from spacy_reegat.data import read_records
from spacy_reegat.evaluation.evaluate import Result, predict, score
from spacy_reegat.gold import offsets
from spacy_reegat.pairs.candidates import Mentions
from spacy_reegat.pipeline.scoring import Outcome, compare, summarize


def row(title: str, outcomes: Iterable[Outcome]) -> list[str]:
    scores = summarize(outcomes)
    return [title, *(f"{100 * scores[f'rel_micro_{key}']:.1f}" for key in "prf")]


def entity_row(title: str, scores: dict) -> list[str]:
    return [title, *(f"{100 * scores['end_to_end']['entities'][key]:.1f}" for key in "prf")]


def everything(results: list[Result], *, strict: bool = True) -> list[Outcome]:
    return [o for r in results for o in compare(r.predicted, r.gold, strict=strict)]


def sharing_a_sentence(result: Result) -> list[Outcome]:
    mentions = Mentions(result.gold.doc, result.gold.entities)
    sentence = dict(zip(map(offsets, mentions.spans), mentions.sentence.tolist()))
    homes = {
        key: {sentence[offsets(s)] for s in spans} for key, spans in result.gold.mentions.items()
    }
    return [o for o in result.outcomes if homes[o.fact[0]] & homes[o.fact[1]]]


def false_alarms(results: list[Result]) -> str:
    unrelated = [result for result in results if not result.gold.facts]
    return f"{sum(bool(result.outcomes) for result in unrelated)} of {len(unrelated)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", type=Path, help="print the dev scores of this work folder instead")
    parser.add_argument("--model", help="with --dev, a pipeline to score")
    arguments = parser.parse_args()
    nlp = spacy.load(arguments.model) if arguments.model else spacy_reegat.load()
    if arguments.dev:
        docred, news = (
            list(read_records(arguments.dev / f"{n}_dev.jsonl")) for n in ("docred", "news")
        )
    else:
        docred = read_docred(Path("corpus/docred/test.jsonl"))
        news = list(read_records(Path(__file__).parents[1] / "assets/news_test.jsonl"))
    wiki, press = predict(nlp, docred), predict(nlp, news)
    pipe = nlp.get_pipe("reegat_rel")
    given, raw = wiki["gold_entities"], wiki["end_to_end"]
    rows = [
        row(
            "Re-DocRED, gold entities that share a sentence",
            (o for r in given for o in sharing_a_sentence(r)),
        ),
        row("Re-DocRED, gold entities, all triples", everything(given)),
        row("Re-DocRED, end to end, all triples", everything(raw)),
        entity_row("Re-DocRED, NER", score(pipe, wiki)),
        row("News, gold entities", everything(press["gold_entities"])),
        row("News, end to end", everything(press["end_to_end"])),
        entity_row("News, NER", score(pipe, press)),
    ]
    alarms = [["With its own NER", false_alarms(press["end_to_end"])]]
    if spacy.util.is_package("en_core_web_sm"):
        other = spacy.load("en_core_web_sm")
        other.add_pipe("reegat_rel")
        found = predict(other, news)["end_to_end"]
        title = "News, on the NER of `en_core_web_sm`, exact spans of any type"
        rows.append(row(title, everything(found, strict=False)))
        alarms.append(["On `en_core_web_sm`", false_alarms(found)])
    header = ["Data", "P", "R", "F1"]
    if arguments.dev:
        print(markdown(header, rows), alarms, sep="\n")
        return
    write_table("model-card.md", "scores", header, rows)
    write_table("model-card.md", "alarms", ["News", "Unrelated sentences given a relation"], alarms)
    labels = summarize(everything(given))["rel_per_type"]
    by_label = [
        [f"`{label}`", scores["support"], *(f"{100 * scores[key]:.0f}" for key in "prf")]
        for label, scores in sorted(labels.items(), key=lambda item: -item[1]["support"])
    ]
    write_table("model-card.md", "labels", ["Label", "Gold", "P", "R", "F1"], by_label)


if __name__ == "__main__":
    main()
