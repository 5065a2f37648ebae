"""Label Studio's JSON export."""

import re

from ..counting import Quote, fit_quotes
from ..fields import ID, Item, brief, get, get_list
from ..record import DataError, Entity, Link, Record
from ..report import Note
from . import add_id, look_up

_DIRECTIONS = {"right": [1], "left": [-1], "bi": [1, -1]}
_ADDRESS = re.compile(r"(\w+://|/data/)\S+")


def read_label_studio(task: Item, note: Note) -> Record | None:
    if "data" not in task and "annotation_id" in task:
        raise DataError(
            "this is Label Studio's JSON-MIN export, which holds no relations. Export as JSON."
        )
    data = get(task, "data", dict)
    if (annotation := _choose_annotation(task, note)) is None:
        return None
    regions, links = [], []
    for result in get_list(annotation, "result", dict):
        kind = get(result, "type", str)
        if kind == "labels":
            regions.append(result)
        elif kind == "relation":
            links.append(result)
        else:
            note(f"result of the type {brief(kind)}: left out")
    values = [get(region, "value", dict) for region in regions]
    key = _text_key(data, [get(value, "text", str, "") for value in values])
    meta = {name: value for name, value in data.items() if name != key}
    record = Record(data[key], id=get(task, "id", ID, None), meta=meta)
    ranges = fit_quotes(record.text, [_quote(value, record.text) for value in values], note)
    indices: dict[str, int] = {}
    for region, value, span in zip(regions, values, ranges):
        name = get(region, "id", ID, None)
        # One region has a result for each <Labels> tag that applies to it.
        known = record.entities[indices[name]] if name in indices else None
        if name is not None and (known is None or (known.start, known.end) != span):
            add_id(indices, name, len(record.entities))
        labels = get_list(value, "labels", str, []) or [""]
        record.entities += [Entity(*span, label) for label in labels]
    for link in links:
        direction = get(link, "direction", str, "right")
        if direction not in _DIRECTIONS:
            raise DataError(f"'direction' must be right, left or bi, not {brief(direction)}.")
        for label in get_list(link, "labels", str, []) or [""]:
            pair = [look_up(indices, get(link, end, ID), label) for end in ("from_id", "to_id")]
            for head, tail in (pair[::step] for step in _DIRECTIONS[direction]):
                record.relations.append(Link(head, tail, label))
    return record


def _choose_annotation(task: Item, note: Note) -> Item | None:
    """The ground truth if one is marked, else the latest that was not cancelled."""
    annotations = get_list(task, "annotations", dict, [])
    done = [item for item in annotations if not get(item, "was_cancelled", bool, False)]
    if not done:
        if annotations:
            note("cancelled task: left out")
        elif task.get("predictions"):
            note("task with predictions but no annotation: left out")
        else:
            note("task with no annotation: left out")
        return None
    for _ in annotations[1:]:
        note("further annotation of a task: left out for the ground truth or the latest")
    done.sort(key=lambda a: (get(a, "ground_truth", bool, False), get(a, "updated_at", str, "")))
    return done[-1]


def _text_key(data: Item, quotes: list[str]) -> str:
    """The export does not name the field that was shown: it is the one with the quoted words."""
    keys = [key for key, value in data.items() if isinstance(value, str)]
    if not keys:
        raise DataError(f"the task's 'data' holds no text: {brief(data)}.")
    key = max(
        keys,
        key=lambda k: (
            len(keys) > 1 and sum(quote in data[k] for quote in quotes),
            k == "text",
            len(data[k]),
        ),
    )
    if quotes and not any(quotes) and _ADDRESS.fullmatch(data[key]):
        raise DataError(f"the task has the address {brief(data[key])} in place of its text.")
    return key


def _quote(value: Item, text: str) -> Quote:
    """A line break inside a quote may be written as a backslash and an n."""
    quote = get(value, "text", str, None)
    if quote and "\\n" in quote and quote not in text:
        quote = quote.replace("\\n", "\n")
    return get(value, "start", int), get(value, "end", int), quote
