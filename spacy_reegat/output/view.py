"""One self-contained HTML page of entities and arrows. `view.js` draws; this lays out the data."""

import json
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from itertools import accumulate
from pathlib import Path
from typing import Any, Literal

from ..data.record import Record
from .evidence import UNPRINTABLE, mention, one_line, sentence_starts
from .items import Items, as_records

Mark = Literal["correct", "missed", "invented"]
Marked = tuple[Record, Sequence[Mark] | None]

PASSAGE = 2000
"""A long text is drawn in passages of at least this many characters, as they scroll into sight."""


class Page(str):
    """The HTML of a whole page. As the value of a Jupyter cell it shows itself, in a frame."""

    def _repr_html_(self) -> str:
        style = "width:100%;height:400px;border:0"
        return f'<iframe title="Relations" style="{style}" srcdoc="{escape(self)}"></iframe>'

    def __repr__(self) -> str:
        return f"<HTML page of {len(self):,} characters>"


def render(docs: Items, *, title: str = "Relations", min_score: float = 0.0) -> Page:
    """Draw one doc or many. `min_score` is where the page's score filter starts."""
    marked = ((record, None) for record in as_records(docs))
    return Page("".join(_parts(marked, title=title, min_score=min_score)))


def write_html(records: Iterable[Record], path: Path) -> None:
    write_page(((record, None) for record in records), path, title="Relations")


def write_page(items: Iterable[Marked], path: Path, *, title: str) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_parts(items, title=title, min_score=0.0))


def _parts(items: Iterable[Marked], *, title: str, min_score: float) -> Iterator[str]:
    page, style, script = (
        files(__package__).joinpath(f"view.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    top, bottom = page.split("{documents}")
    yield top.format(title=escape(one_line(title)), style=style, min_score=float(min_score))
    for record, marks in items:
        yield "<article>"
        if record.id is not None:
            yield f"<h2>{escape(one_line(str(record.id)))}</h2>"
        for text, data in _passages(record, marks):
            text = escape(UNPRINTABLE.sub(" ", text), quote=False)
            yield f'<div class="passage" dir="auto" data-graph="{escape(json.dumps(data))}">'
            yield f"{text}</div>"
        yield _listing(record, marks) + "</article>\n"
    yield bottom.format(script=script)


def _passages(record: Record, marks: Sequence[Mark] | None) -> Iterator[tuple[str, Any]]:
    cuts = _cuts(record)
    passages: list[dict[str, list[Any]]] = [{"entities": [], "links": []} for _ in cuts[1:]]
    places = []
    for entity in record.entities:
        number = bisect_right(cuts, entity.start) - 1
        entities, origin = passages[number]["entities"], cuts[number]
        places.append((number, len(entities)))
        entities.append([entity.start - origin, entity.end - origin, one_line(entity.label)])
    for link, mark in zip(record.relations, _or_blank(record, marks), strict=True):
        (number, head), (_, tail) = places[link.head], places[link.tail]
        passages[number]["links"].append([head, tail, one_line(link.label), link.score, mark])
    return zip((record.text[start:end] for start, end in zip(cuts, cuts[1:])), passages)


def _cuts(record: Record) -> list[int]:
    """Passage boundaries: sentence starts that no entity or relation crosses."""
    cuts = [0]
    if len(record.text) > PASSAGE:
        ends = [(record.entities[r.head], record.entities[r.tail]) for r in record.relations]
        ends += [(entity, entity) for entity in record.entities]
        covered = sorted((min(a.start, b.start), max(a.end, b.end)) for a, b in ends)
        reach = list(accumulate((end for _, end in covered), max, initial=0))
        for start in sentence_starts(record)[:-1]:
            if start - cuts[-1] >= PASSAGE and reach[bisect_right(covered, (start,))] <= start:
                cuts.append(start)
    return [*cuts, len(record.text)]


def _listing(record: Record, marks: Sequence[Mark] | None) -> str:
    """The relations as a table, for searching, screen readers and browsers without scripts."""
    if not record.relations:
        return '<p class="none">No relations</p>'
    rows = []
    for link, mark in zip(record.relations, _or_blank(record, marks)):
        head, tail = (mention(record, record.entities[i]) for i in (link.head, link.tail))
        score = "" if link.score is None else f"{link.score:.2f}"
        cells = "".join(f"<td>{escape(one_line(c))}" for c in (head, link.label, tail, score, mark))
        rows.append(f'<tr data-score="{link.score if score else 1}">{cells}')
    summary = f"{len(rows)} relation{'s' * (len(rows) > 1)}"
    return f"<details><summary>{summary}</summary><table>{''.join(rows)}</table></details>"


def _or_blank(record: Record, marks: Sequence[Mark] | None) -> Sequence[str]:
    return [""] * len(record.relations) if marks is None else marks
