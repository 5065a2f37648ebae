"""The network beside the text. Bokeh draws it, from `network.js`; this lays out the data."""

import json
from importlib.resources import files
from typing import Any

from ..extras import require
from .graph import Edge
from .things import Node


def network_panel(nodes: list[Node], edges: list[Edge]) -> str:
    """The panel with all its scripts. Raises ImportError without Bokeh."""
    resources = require("bokeh.resources", "The network view")
    bokeh = resources.Resources(mode="inline", components=["bokeh", "bokeh-api"], log_level="warn")
    panel, style, *scripts = (
        files(__package__).joinpath(name).read_text(encoding="utf-8")
        for name in ("network.html", "network.css", "arrange.js", "picture.js", "network.js")
    )
    data = json.dumps(_data(nodes, edges), ensure_ascii=False, separators=(",", ":"))
    return "".join(
        [
            f'<style>{style}</style>{panel}<script type="application/json" id="graph">',
            data.replace("<", "\\u003c"),
            "</script>\n",
            *(f"<script>{script}</script>\n" for script in (*bokeh.js_raw, *scripts)),
        ]
    )


def _data(nodes: list[Node], edges: list[Edge]) -> dict[str, Any]:
    numbers = {node: number for number, node in enumerate(nodes)}
    quotes: dict[tuple[str, str, int, int], int] = {}
    rows = []
    for edge in edges:
        sources = sorted(edge.sources(), key=lambda found: -found.score)
        places = ((s.sentence, s.document, s.record, s.offset) for s in sources)
        stated = [quotes.setdefault(place, len(quotes)) for place in places]
        rows.append([numbers[edge.head], edge.label, numbers[edge.tail], sources[0].score, stated])
    named = [[node.text, node.type, node.count, node.aliases] for node in nodes]
    return {"nodes": named, "edges": rows, "quotes": list(quotes)}
