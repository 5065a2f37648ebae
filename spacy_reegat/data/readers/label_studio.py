"""Label Studio's JSON export."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from ..draft import Draft
from ..fields import ID, Item, brief, get, get_list
from ..origins import ORIGIN, restore_origin
from ..record import DataError, Record
from ..report import Note, Report
from ..source import Source
from . import checked

_DIRECTIONS = {"right": [1], "left": [-1], "bi": [1, -1]}
_ADDRESS = re.compile(r"(\w+://|/data/)\S+")
_OTHER_TAGS = {"hypertextlabels": "HyperText", "paragraphlabels": "Paragraphs"}


def read_label_studio(
    source: Source, report: Report, columns: Mapping[str, str] | None = None
) -> Iterator[Record]:
    """The export does not name the field that was shown. It is the one with the quoted words, and
    for a task that quotes none, that of the other tasks.
    """
    tasks = list(source.items())
    shown: Counter[str] = Counter()
    for _, task in tasks:
        if "data" not in task and "annotation_id" in task:
            raise DataError(
                f"{source.name}: this is Label Studio's JSON-MIN export, which holds no "
                "relations. Export as JSON."
            )
        try:
            annotation = _choose_annotation(task, Note()) or {"result": []}
            shown += _quoting(_fields(task), get_list(annotation, "result", dict))
        except DataError:
            continue  # the next pass counts it
    named = (columns or {}).get("text")
    for place, task in tasks:
        yield from checked(Note(report, place), partial(_read_task, task, named, shown))


def _read_task(task: Item, named: str | None, shown: Counter[str], note: Note) -> Record | None:
    data = _fields(task)
    if (annotation := _choose_annotation(task, note)) is None:
        return None
    results = get_list(annotation, "result", dict)
    _refuse_other_tags(results)
    key = named or _text_key(data, results, shown)
    meta = {name: value for name, value in data.items() if name != key}
    draft = Draft(Record(get(data, key, str), id=get(task, "id", ID, None), meta=meta), note)
    for result in results:
        if (kind := result.get("type")) == "labels":
            with draft.entity(result.get("id")):
                _add_region(draft, result)
        elif kind == "relation":
            ends = result.get("from_id"), result.get("to_id")
            with draft.relation(*ends):
                _add_relation(draft, result, ends)
        else:
            note(f"result of the type {brief(kind)}: left out")
    return restore_origin(draft.finish(), task["data"].get(ORIGIN), note)


def _fields(task: Item) -> Item:
    return {key: value for key, value in get(task, "data", dict).items() if key != ORIGIN}


def _add_region(draft: Draft, region: Item) -> None:
    """A line break inside a quote may be written as a backslash and an n."""
    value = get(region, "value", dict)
    span, quote = (get(value, "start", int), get(value, "end", int)), get(value, "text", str, None)
    if quote and "\\n" in quote and quote not in draft.record.text:
        quote = quote.replace("\\n", "\n")
    for label in get_list(value, "labels", str, []) or [""]:
        with draft.entity(region.get("id"), label) as add:
            add(span, words=quote)


def _add_relation(draft: Draft, link: Item, ends: tuple[Any, ...]) -> None:
    direction = get(link, "direction", str, "right")
    if direction not in _DIRECTIONS:
        raise DataError(f"'direction' must be right, left or bi, not {brief(direction)}.")
    for label in get_list(link, "labels", str, []) or [""]:
        for head, tail in (ends[::step] for step in _DIRECTIONS[direction]):
            draft.relate(head, tail, label)


def _choose_annotation(task: Item, note: Note) -> Item | None:
    """The ground truth if one is marked, else the latest that was not cancelled. A task with
    no such field was never in Label Studio, and has only what was written for it to import.
    """
    if "annotations" not in task and len(written := get_list(task, "predictions", dict, [])) == 1:
        note("task that was not yet imported: its prediction is read, though nobody has checked it")
        return written[0]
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


def _refuse_other_tags(results: list[Item]) -> None:
    """Their regions count from a node of the page or from a paragraph, not from a text's start."""
    for result in results:
        value, kind = result.get("value"), str(result.get("type"))
        if kind in _OTHER_TAGS or (isinstance(value, dict) and "startOffset" in value):
            raise DataError(
                f"the task was labelled in a {_OTHER_TAGS.get(kind, 'HyperText or Paragraphs')} "
                "tag, whose regions have no offsets in a plain text. Only Text tags can be read."
            )


def _quoting(data: Item, results: list[Item]) -> Counter[str]:
    """For each field, how many regions quote it. One at the right offset counts twice."""
    counts: Counter[str] = Counter()
    for value in (result.get("value") for result in results if result.get("type") == "labels"):
        if isinstance(value, dict) and isinstance(quote := value.get("text"), str) and quote:
            start = value["start"] if type(value.get("start")) is int else 0
            for key, text in data.items():
                if isinstance(text, str):
                    is_there = text[start : start + len(quote)] == quote
                    counts[key] += 2 if is_there else quote in text and not _ADDRESS.fullmatch(text)
    return +counts


def _text_key(data: Item, results: list[Item], shown: Counter[str]) -> str:
    keys = [key for key, value in data.items() if isinstance(value, str)]
    if not keys:
        raise DataError(f"the task's 'data' holds no text: {brief(data)}.")
    own, tags = _quoting(data, results), [result.get("to_name") for result in results]

    def rank(key: str) -> tuple[int, ...]:
        return own[key], shown[key], key in tags, key == "text", not _ADDRESS.fullmatch(data[key])

    key = max(keys, key=rank)
    if not own[key] and _ADDRESS.fullmatch(data[key]):
        raise DataError(f"the task has the address {brief(data[key])} in place of its text.")
    if len({data[other] for other in keys if rank(other) == rank(key)}) > 1:
        raise DataError(
            f"nothing shows which of the fields {brief(keys)} is the text. Name it with "
            "--column text=FIELD."
        )
    return key
