"""Prodigy's `db-out` export of the rel.manual recipe."""

from collections.abc import Iterator

from ..counting import Quote, fit_quotes
from ..fields import Item, brief, get, get_list
from ..record import DataError, Entity, Link, Record
from ..report import Note, Report
from ..source import Source
from . import each_item


def read_prodigy(source: Source, report: Report) -> Iterator[Record]:
    """A dataset only grows, so the last accepted answer for a text is the one that counts."""
    latest: dict[str, Record] = {}
    for record in each_item(_read_task)(source, report):
        if earlier := latest.get(record.text):
            report.note("earlier annotation of a repeated text: left out", earlier.place)
        latest[record.text] = record
    yield from latest.values()


def _read_task(task: Item, note: Note) -> Record | None:
    if not _accepted(task, "task", note):
        return None
    text = get(task, "text", str)
    spans = [span for span in get_list(task, "spans", dict, []) if _accepted(span, "span", note)]
    indices: dict[tuple[int, int, str | None], int] = {}
    quotes: list[Quote] = []
    labels: list[str] = []

    def index(span: Item, *, listed: bool = False) -> int:
        start, end = get(span, "start", int), get(span, "end", int)
        label = get(span, "label", str, None)
        if listed or (start, end, label) not in indices:
            if not listed:
                note("relation argument that is not among the spans: added as an entity")
            for key in (label, None):
                indices.setdefault((start, end, key), len(quotes))
            quotes.append((start, end, get(span, "text", str, None)))
            labels.append(label or "")
        return indices[start, end, label]

    for span in spans:
        index(span, listed=True)
    by_last_token = {get(span, "token_end", int, None): span for span in spans}
    relations = []
    for link in get_list(task, "relations", dict, []):
        if _accepted(link, "relation", note):
            head, tail = (_argument(task, link, role, by_last_token) for role in ("head", "child"))
            relations.append(Link(index(head), index(tail), get(link, "label", str, "")))
    entities = [Entity(*span, label) for span, label in zip(fit_quotes(text, quotes, note), labels)]
    return Record(text, entities, relations, meta=get(task, "meta", dict, {}))


def _accepted(item: Item, name: str, note: Note) -> bool:
    answer = get(item, "answer", str, "accept")
    if answer.strip().lower() == "accept":
        return True
    note(f"{name} with the answer {brief(answer)}: left out")
    return False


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
