"""The scores of `reegat evaluate` as text."""

from collections.abc import Iterator, Mapping
from typing import Any

from wasabi import table

_TITLES = {"gold_entities": "With gold entities", "end_to_end": "End to end, from raw text"}


def format_scores(scores: Mapping[str, Any]) -> str:
    return "\n".join(line for mode in _TITLES for line in _section(_TITLES[mode], scores[mode]))


def _section(title: str, scores: Mapping[str, Any] | None) -> Iterator[str]:
    yield f"\n{title}\n{'=' * len(title)}"
    if scores is None:
        yield "Not scored: the pipeline has no component that finds entities."
        return
    per_type = scores["rel_per_type"]
    rows = [(label, *_percent(score), score["support"]) for label, score in per_type.items()]
    micro = {key: scores[f"rel_micro_{key}"] for key in "prf"}
    rows.append(("All (micro)", *_percent(micro), sum(s["support"] for s in per_type.values())))
    for name, key in (("All, any entity type", "rel_untyped"), ("Entities", "entities")):
        if key in scores:
            rows.append((name, *_percent(scores[key]), ""))
    header = ("Label", "P", "R", "F1", "Gold")
    yield table(rows, header=header, divider=True, aligns=("l", *"rrrr"), max_col=80)
    yield f"Macro-F1: {100 * scores['rel_macro_f']:.1f}"
    if "semeval_macro_f" in scores:
        yield f"SemEval's official score: {100 * scores['semeval_macro_f']:.2f}"
    yield "Misses: " + ", ".join(f"{cause} {count}" for cause, count in scores["misses"].items())
    if scores["confusions"]:
        confusions = [tuple(confusion.values()) for confusion in scores["confusions"][:5]]
        yield table(confusions, header=("Gold", "Predicted", "Count"), divider=True, max_col=80)


def _percent(score: Mapping[str, float]) -> list[str]:
    return [f"{100 * score[key]:.1f}" for key in "prf"]
