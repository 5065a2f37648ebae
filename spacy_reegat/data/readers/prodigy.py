"""Prodigy's `db-out` export of the rel.manual recipe."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from ..draft import Draft
from ..fields import Item, brief, get, get_list
from ..origins import ORIGIN, restore_origin
from ..record import DataError, Record
from ..report import Note, Report
from ..source import Source
from . import checked


def read_prodigy(source: Source, report: Report) -> Iterator[Record]:
    """A dataset only grows, so the last answer for a text counts, if it is no `ignore`. One that
    asked nothing about relations replaces none that did.
    """
    latest: dict[str, tuple[Note, Item]] = {}
    for place, task in source.items():
        note, key = Note(report, place), repr((task.get("text"), task.get(ORIGIN)))
        earlier = latest.get(key)
        if _answer(task) not in ("accept", "reject"):
            _accepted(task, "task", note)
        elif earlier and _asks_relations(earlier[1]) and not _asks_relations(task):
            note("later task with no relations field for a repeated text: left out")
        else:
            if earlier and _accepted(earlier[1], "task", earlier[0]):
                earlier[0]("earlier annotation of a repeated text: left out")
            latest[key] = note, task
    for note, task in latest.values():
        if _accepted(task, "task", note):
            yield from checked(note, partial(_read_task, task))


def _read_task(task: Item, note: Note) -> Record:
    draft = Draft(Record(get(task, "text", str), meta=get(task, "meta", dict, {})), note)
    if not _asks_relations(task):
        note("task with no relations field: its pairs are unjudged")
        draft.record.judged_labels = []
    keys: dict[Any, int] = {}

    def add_span(span: Item) -> None:
        """An argument's label may be older than its span's, so its offsets alone find it too."""
        start, end, label = _key(span)
        number = keys.setdefault((start, end, label), len(keys))
        keys.setdefault((start, end), number)
        with draft.entity(number, label) as add:
            add((start, end), words=get(span, "text", str, None))

    def find(span: Item) -> int:
        key = _key(span)
        if key[:2] not in keys:
            note("relation argument that is not among the spans: added as an entity")
            add_span(span)
        return keys.get(key, keys[key[:2]])

    by_last_token = {}
    for span in get_list(task, "spans", dict, []):
        if _accepted(span, "span", note):
            with draft.entity(label=span.get("label")):
                by_last_token[get(span, "token_end", int, None)] = span
                add_span(span)
    for link in get_list(task, "relations", dict, []):
        if _accepted(link, "relation", note):
            with draft.relation(label=link.get("label")):
                ends = [_argument(task, link, role, by_last_token) for role in ("head", "child")]
                draft.relate(find(ends[0]), find(ends[1]), link.get("label"))
    return restore_origin(draft.finish(), task.get(ORIGIN), note)


def _key(span: Item) -> tuple[int, int, str | None]:
    return get(span, "start", int), get(span, "end", int), get(span, "label", str, None)


def _asks_relations(task: Item) -> bool:
    return task.get("relations") is not None or task.get("_view_id") == "relations"


def _answer(item: Item) -> str:
    return "accept" if item.get("answer") is None else str(item["answer"]).strip().lower()


def _accepted(item: Item, name: str, note: Note) -> bool:
    if _answer(item) != "accept":
        note(f"{name} with the answer {brief(item['answer'])}: left out")
    return _answer(item) == "accept"


def _argument(task: Item, link: Item, role: str, by_last_token: dict[int, Item]) -> Item:
    """`head` and `child` give only the last token of a span, so `head_span` comes first."""
    if span := get(link, f"{role}_span", dict, None):
        return span
    token = get(link, role, int)
    if token in by_last_token:
        return by_last_token[token]
    tokens = get(task, "tokens", list, [])
    if not 0 <= token < len(tokens) or not isinstance(tokens[token], dict):
        raise DataError(f"a relation's {role} is token {token}, which is missing.")
    return tokens[token]
