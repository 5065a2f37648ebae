"""One self-contained HTML page of entities and arrows. `view.js` draws; this lays out the data."""

import json
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from importlib.resources import files
from pathlib import Path
from typing import Literal

from ..data.record import Record
from ..extras import require
from .aliases import Aliases, AliasSource
from .evidence import UNPRINTABLE, document_id, mention, one_line, quoted_relations
from .graph import GraphBuilder, GraphOptions
from .items import Items, as_records
from .network import network_panel
from .passages import PASSAGE, passages

Mark = Literal["correct", "missed", "invented"]
Marked = tuple[Record, Sequence[Mark] | None]


class Page(str):
    """The HTML of a whole page. As the value of a Jupyter cell it shows itself, in a frame."""

    def _repr_html_(self) -> str:
        style = "width:100%;height:400px;border:0"
        return f'<iframe title="Relations" style="{style}" srcdoc="{escape(self)}"></iframe>'

    def __repr__(self) -> str:
        return f"<HTML page of {len(self):,} characters>"


def render(
    docs: Items,
    *,
    title: str = "Relations",
    min_score: float = 0.0,
    network: bool | None = None,
    aliases: AliasSource = None,
    keep_all: bool = False,
) -> Page:
    """Draw one doc or many. `min_score` is where the page's score filter starts.

    By default the `network` is drawn for more than one short text, if its extra is installed.
    """
    records = list(as_records(docs))
    if network:
        require("bokeh", "The network view")
    elif network is None:
        network = len(records) > 1 or any(len(record.text) > PASSAGE for record in records)
    options = GraphOptions(Aliases(aliases), keep_all) if network else None
    marked = ((record, None) for record in records)
    return Page("".join(_parts(marked, options, title=title, min_score=min_score)))


def write_html(records: Iterable[Record], path: Path, options: GraphOptions) -> None:
    write_page(((record, None) for record in records), path, options, title="Relations")


def write_page(
    items: Iterable[Marked], path: Path, options: GraphOptions | None = None, *, title: str
) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        file.writelines(_parts(items, options, title=title, min_score=0.0))


def _parts(
    items: Iterable[Marked], options: GraphOptions | None, *, title: str, min_score: float
) -> Iterator[str]:
    """Without `options` the page has no network."""
    page, style, script = (
        files(__package__).joinpath(f"view.{ending}").read_text(encoding="utf-8")
        for ending in ("html", "css", "js")
    )
    top, bottom = page.split("{documents}")
    yield top.format(title=escape(one_line(title)), style=style, min_score=float(min_score))
    builder = options and GraphBuilder(options)
    for record, marks in items:
        if builder:
            builder.add(record)
        yield "<article>"
        if record.id is not None:
            yield f"<h2>{escape(document_id(record))}</h2>"
        for text, data in passages(record, _or_blank(record, marks)):
            text = escape(UNPRINTABLE.sub(" ", text), quote=False)
            yield f'<div class="passage" dir="auto" data-graph="{escape(json.dumps(data))}">'
            yield f"{text}</div>"
        yield _listing(record, marks) + "</article>\n"
    yield bottom.format(script=script, network=_network(builder) if builder else "")


def _network(builder: GraphBuilder) -> str:
    nodes, edges = builder.finish()
    try:
        return network_panel(nodes, edges) if nodes else ""
    except ImportError as error:
        return f'<p id="no-network">{escape(str(error))}</p>'


def _listing(record: Record, marks: Sequence[Mark] | None) -> str:
    """The relations as a table, for searching, screen readers and browsers without scripts."""
    if not record.relations:
        return '<p class="none">No relations</p>'
    rows = []
    for (link, quote), mark in zip(quoted_relations(record), _or_blank(record, marks)):
        head, tail = (mention(record, record.entities[i]) for i in (link.head, link.tail))
        score = "" if link.score is None else f"{link.score:.2f}"
        row = head, link.label, tail, score, mark, quote if link.evidence else ""
        cells = "".join(f"<td>{escape(one_line(cell))}" for cell in row)
        rows.append(f'<tr data-score="{link.score if score else 1}">{cells}')
    summary = f"{len(rows)} relation{'s' * (len(rows) > 1)}"
    return f"<details><summary>{summary}</summary><table>{''.join(rows)}</table></details>"


def _or_blank(record: Record, marks: Sequence[Mark] | None) -> Sequence[str]:
    return [""] * len(record.relations) if marks is None else marks
