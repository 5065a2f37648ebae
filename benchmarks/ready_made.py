"""Score a ready-made pipeline. On test data it also writes the tables of docs/model-card.md."""

import argparse
import sys
from pathlib import Path

import spacy
from docs_table import markdown, write_table
from spacy.scorer import PRFScore

sys.path.insert(0, str(Path(__file__).parents[1]))

from scripts.corpora import ready_made_sources
from scripts.ready_made import measures, public
from scripts.ready_made.articles import as_article, read_articles, score_articles
from scripts.ready_made.labelled import BUSINESS_DEV, by_entity, is_dev, read_labelled
from scripts.ready_made.labels import HELD_OUT, TRAINED, UNSEEN
from scripts.ready_made.mixture import redocred_dev
from scripts.ready_made.open_labels import wikidata_descriptions
from scripts.ready_made.texts import read_texts
from spacy_reegat.evaluation.evaluate import evaluate
from spacy_reegat.layers.shipped import PATH

BANDS = [(0.5, 0.6), (0.6, 0.7), (0.7, 0.8), (0.8, 0.9), (0.9, 1.0)]
BUSINESS = {
    "Financial news and filings": [BUSINESS_DEV, "fire", "sec"],
    "Wikipedia on companies": ["core"],
    "General news": ["gmb", "tne", "wikinews"],
}


def row(title: str, score: PRFScore) -> list[str]:
    return [title, *(f"{100 * value:.1f}" for value in score.to_dict().values())]


class Card:
    """Each method gives the header and the rows of the table of its name."""

    def __init__(self, model: Path, root: Path, split: str) -> None:
        self.model, self.root, self.is_test = model, root, split == "test"
        self.texts = read_texts(root)
        self.articles = read_articles(split, self.texts)
        self.nlp = self.load()

    def load(self, schema: object = None, **settings: object) -> spacy.Language:
        config = {f"components.reegat_rel.{key}": value for key, value in settings.items()}
        nlp = spacy.load(self.model, config=config)
        nlp.get_pipe("reegat_rel").schema = schema
        return nlp

    def on_articles(self, nlp: spacy.Language, change=str):
        docs = list(nlp.pipe(change(article["text"]) for article in self.articles))
        return score_articles(self.articles, docs)

    def documents(self) -> tuple[list, list]:
        scores = self.on_articles(self.nlp)
        rows = [row("Facts", scores.facts), row("Names joined", scores.names)]
        for title, change in (("lower", str.lower), ("upper", str.upper), ("title", str.title)):
            rows.append(
                row(f"Facts, text in {title} case", self.on_articles(self.nlp, change).facts)
            )
        off = self.on_articles(self.load(references="off")).facts
        rows.append(row('Facts, with `references = "off"`', off))
        if spacy.util.is_package("en_core_web_sm"):
            other = spacy.load("en_core_web_sm")
            other.add_pipe("reegat_rel", source=self.nlp)
            rows.append(row("Facts, after `en_core_web_sm`", self.on_articles(other).facts))
        return ["Whole documents", "P", "R", "F1"], rows

    def calibration(self) -> tuple[list, list]:
        judged, rows = self.on_articles(self.nlp).judged, []
        for low, high in BANDS:
            if right := [is_right for score, is_right in judged if low < score <= high]:
                rows.append([f"{low} to {high}", len(right), f"{sum(right) / len(right):.0%}"])
        return ["Score", "Facts", "Right"], rows

    def layout(self) -> tuple[list, list]:
        texts = [article["text"] for article in self.articles]
        return ["Layout", "Facts unchanged"], [
            [title, f"{measures.unchanged_share(self.nlp, texts, change):.1%}"]
            for title, change in measures.LAYOUTS.items()
        ]

    def corpora(self) -> tuple[list, list]:
        root, test = self.root, self.is_test
        passages = public.knowledgenet(root, "4" if test else "123")
        passages = [passage for passage in passages if test or is_dev(passage)]
        pronouns = list(public.gap(root, "test" if test else "validation"))
        wiki = public.read_docred(root / "docred/test_revised.json") if test else redocred_dev(root)
        rows = [
            row("KnowledgeNet", measures.knowledgenet(self.load(references="keep"), passages)),
            row("GAP", measures.gap(self.nlp, pronouns)),
            row("Re-DocRED", measures.redocred(self.nlp, wiki)),
        ]
        if test:
            schema = dict.fromkeys(TRAINED) | {"regulated_by": "the tail regulates the head"}
            nlp = self.load(schema=schema, references="off")
            rows.append(row("CORE", measures.core(nlp, root / "core/test.json")))
        return ["Corpus", "P", "R", "F1"], rows

    def unseen(self) -> tuple[list, list]:
        names, file = (UNSEEN, "wiki80_val.txt") if self.is_test else (HELD_OUT, "train_0.1.txt")
        records = [
            r for r in public.wiki80(self.root / "wiki80" / file) if r.relations[0].label in names
        ]
        given = {"mutual": True}  # the pair's direction is given
        known, rows = wikidata_descriptions(self.root), []
        for title, schema in (
            ("name, aliases and description", {n: known[n] | given for n in names}),
            ("name alone", dict.fromkeys(names, given)),
        ):
            nlp = self.load(schema=schema, references="off", threshold=0.0)
            rows.append([title, f"{100 * measures.best_label_f1(nlp, records):.1f}"])
        return [f"{len(names)} unseen labels, given by", "Macro-F1"], rows

    def business(self) -> tuple[list, list]:
        """Always on held-out labelled texts, by the rules of the whole documents."""
        records = list(filter(is_dev, read_labelled(self.texts)))
        rows = []
        for title, sources in BUSINESS.items():
            own = [as_article(r) for r in records if str(r.id).split("-")[0] in sources]
            score = score_articles(own, list(self.nlp.pipe(a["text"] for a in own))).facts
            rows.append([*row(title, score), score.tp + score.fn])
        return ["Held-out text", "P", "R", "F1", "Facts"], rows

    def labels(self) -> tuple[list, list]:
        """Always on the held-out part of the project's own labelled documents."""
        records = [by_entity(record) for record in read_labelled(self.texts) if is_dev(record)]
        scores = evaluate(self.nlp, records)["end_to_end"]
        total = {key: scores[f"rel_micro_{key}"] for key in "prf"}
        total["support"] = sum(label["support"] for label in scores["rel_per_type"].values())
        labels = {"all": total} | {f"`{k}`": v for k, v in scores["rel_per_type"].items()}
        return ["Label", "Gold", "P", "R", "F1"], [
            [label, score["support"], *(f"{100 * score[key]:.0f}" for key in "prf")]
            for label, score in sorted(labels.items(), key=lambda item: -item[1]["support"])
            if score["support"] >= 10
        ]


def main() -> None:
    tables = ["documents", "calibration", "layout", "corpora", "unseen", "business", "labels"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--tables", nargs="+", choices=tables, default=tables)
    parser.add_argument("--model", type=Path, default=PATH)
    parser.add_argument("--source", default="", help="a folder that holds the public files")
    arguments = parser.parse_args()
    card = Card(arguments.model, ready_made_sources(source=arguments.source), arguments.split)
    for name in arguments.tables:
        table = getattr(card, name)()
        if card.is_test and arguments.model == PATH:
            write_table("model-card.md", name, *table)
        else:
            print(markdown(*table), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
