"""Why a pipeline missed or invented relations."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Span

from ..data import Entity, Link, Record
from ..gold import offsets
from ..output.evidence import sentence_offsets
from ..output.view import Mark
from ..pairs.candidates import Mentions
from ..pipeline.pipe import RelationExtractor
from ..pipeline.scoring import Outcome, identities
from .evaluate import Result

NO_RELATION = "(none)"
MISSES = ("entity not found", "pair out of reach", "wrong label", "below the threshold")

_CONTEXT = 150


@dataclass(frozen=True)
class Mistake:
    """A missed gold relation, with one of `MISSES` as its cause, or an "invented" one."""

    result: Result
    head: Span
    tail: Span
    gold: str
    predicted: str
    cause: str

    def to_json(self) -> dict[str, Any]:
        record = self.result.record
        arguments = {
            role: {"text": span.text, "start": span.start_char, "end": span.end_char}
            for role, span in (("head", self.head), ("tail", self.tail))
        }
        verdict = {"cause": self.cause, "gold": self.gold, "predicted": self.predicted}
        text = _excerpt(record.text, self.head, self.tail)
        return {"place": record.place, "id": record.id, **verdict, **arguments, "text": text}


def find_mistakes(pipe: RelationExtractor, result: Result) -> Iterator[Mistake]:
    """A wrong label is listed once, as a miss."""
    missed = [outcome for outcome in result.outcomes if outcome.predicted is None]
    invented = [outcome for outcome in result.outcomes if not outcome.is_gold]
    by_pair = {outcome.fact[:2]: outcome for outcome in invented}
    found, reached = _coverage(pipe, result) if missed else (set(), set())
    explained = set()
    for outcome in missed:
        head, tail, label = outcome.fact
        predicted, rival = NO_RELATION, by_pair.get((head, tail)) or by_pair.get((tail, head))
        if not {head, tail} <= found:
            cause = "entity not found"
        elif (head, tail) not in reached:
            cause = "pair out of reach"
        elif rival is None:
            cause = "below the threshold"
        else:
            cause = "wrong label"
            predicted = rival.label + ("" if rival.fact[0] == head else " (reversed)")
            explained.add(rival.fact)
        yield Mistake(result, *_arguments(result, outcome), label, predicted, cause)
    for outcome in invented:
        if outcome.fact not in explained:
            arguments = _arguments(result, outcome)
            yield Mistake(result, *arguments, NO_RELATION, outcome.label, "invented")


def tally(mistakes: Iterable[Mistake]) -> dict[str, Any]:
    """The misses by cause, and the ten commonest confusions."""
    mistakes = list(mistakes)
    causes = Counter(mistake.cause for mistake in mistakes)
    confusions = Counter((m.gold, m.predicted) for m in mistakes if m.cause not in MISSES[:2])
    return {
        "misses": {cause: causes[cause] for cause in MISSES},
        "confusions": [
            {"gold": gold, "predicted": predicted, "count": count}
            for (gold, predicted), count in confusions.most_common(10)
        ],
    }


def marked_record(result: Result) -> tuple[Record, list[Mark]]:
    """The gold and the predicted relations in one record, each with its verdict."""
    entities: dict[Entity, int] = {}

    def index(span: Span) -> int:
        return entities.setdefault(Entity(*offsets(span), span.label_), len(entities))

    links: list[Link] = []
    marks: list[Mark] = []
    for outcome in result.outcomes:
        head, tail = _arguments(result, outcome)
        score = outcome.predicted.score if outcome.predicted else None
        links.append(Link(index(head), index(tail), outcome.label, score))
        marks.append("missed" if score is None else "correct" if outcome.is_gold else "invented")
    text, sentences = result.record.text, result.record.sentences
    sentences = sentences or sentence_offsets(result.gold.doc, text)
    return Record(text, list(entities), links, id=result.record.id, sentences=sentences), marks


def _excerpt(text: str, head: Span, tail: Span) -> str:
    """A short text whole, and of a long one the words round both entities."""
    if len(text) <= 4 * _CONTEXT:
        return text
    (start, first_end), (second_start, end) = sorted([offsets(head), offsets(tail)])
    start, end = max(start - _CONTEXT, 0), max(end, first_end) + _CONTEXT
    pieces = (
        [text[start:end]]
        if second_start - first_end <= 2 * _CONTEXT
        else [text[start : first_end + _CONTEXT], text[second_start - _CONTEXT : end]]
    )
    return "…" * (start > 0) + " … ".join(pieces) + "…" * (end < len(text))


def _arguments(result: Result, outcome: Outcome) -> tuple[Span, Span]:
    if outcome.predicted is not None:
        return outcome.predicted.head, outcome.predicted.tail
    heads, tails = (result.gold.mentions[identity] for identity in outcome.fact[:2])
    return min(((h, t) for h in heads for t in tails), key=lambda p: abs(p[0].start - p[1].start))


def _coverage(pipe: RelationExtractor, result: Result) -> tuple[set[Hashable], set[Any]]:
    """The gold identities that the pipe was given, and the pairs of them that it looked at."""
    mentions = Mentions(result.predicted, pipe.entities(result.predicted))
    matches = [identities(span, result.gold) for span in mentions.spans]
    pairs = pipe.candidates(mentions, pipe.reach).tolist()
    return (
        {identity for group in matches for identity in group},
        {(h, t) for head, tail in pairs for h in matches[head] for t in matches[tail]},
    )
