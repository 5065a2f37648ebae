"""Corpora of tokenized sentences: SpERT, OpenNRE, TACRED and FewRel."""

from collections.abc import Iterator
from functools import partial

from ..draft import Draft
from ..fields import ID, Item, expect_list, expect_row, get, get_list, located
from ..offsets import Words
from ..record import DataError, Entity, Link, Record
from ..report import Note, Report
from ..source import Source
from . import checked


def read_spert(item: Item, note: Note) -> Record:
    words = Words(get_list(item, "tokens", str))
    draft = Draft(sentence(words, get(item, "orig_id", ID, None)), note)
    for number, span in enumerate(get_list(item, "entities", dict)):
        with draft.entity(number, span.get("type")) as add:
            add(words.range(get(span, "start", int), get(span, "end", int)))
    for link in get_list(item, "relations", dict):
        draft.relate(link.get("head"), link.get("tail"), link.get("type"))
    return draft.finish()


def sentence(words: Words, name: str | int | None = None) -> Record:
    return Record(words.text, id=name, tokens=words.tokens, sentences=[(0, len(words.text))])


def read_opennre(item: Item, note: Note) -> Record:
    """`pos` counts tokens if the record has `token`, and characters if it has `text`."""
    words = None if "text" in item else Words(get_list(item, "token", str))
    entities, meta = [], {}
    for key in ("h", "t"):
        argument = get(item, key, dict)
        start, end = expect_row(get(argument, "pos", list), (int, int), "'pos'")
        if words is not None:
            start, end = words.range(start, end)
        entities.append(Entity(start, end, "", str(get(argument, "id", ID, ""))))
        if "type" in argument:
            note("entity type, which OpenNRE's layout does not have: moved into 'meta'")
            meta[f"{key}_type"] = argument["type"]
    record = _one_pair(words or get(item, "text", str), entities, get(item, "relation", str))
    record.meta = meta
    return record


def read_tacred(item: Item, note: Note) -> Record:
    words = Words(get_list(item, "token", str))
    entities = [
        Entity(
            *words.range(get(item, f"{role}_start", int), get(item, f"{role}_end", int) + 1),
            get(item, f"{role}_type", str, ""),
        )
        for role in ("subj", "obj")
    ]
    record = _one_pair(words, entities, get(item, "relation", str))
    record.id = get(item, "id", ID, None)
    return record


def read_fewrel(source: Source, report: Report) -> Iterator[Record]:
    for start, groups in source.items():
        for label in groups:
            with located(start):
                items = get_list(groups, label, dict)
            for number, item in enumerate(items, 1):
                note = Note(report, f"{source.name}, {label!r}, record {number}")
                yield from checked(note, partial(_fewrel_record, item, label))


def _fewrel_record(item: Item, label: str, note: Note) -> Record:
    """An argument lists all its mentions. The relation goes on the first, as in FewRel's code."""
    words = Words(get_list(item, "tokens", str))
    firsts, others = [], []
    for key in ("h", "t"):
        _, kb_id, mentions = expect_row(get(item, key, list), (str, str, list), f"'{key}'")
        if not mentions or not all(expect_list(run, int, "a position") for run in mentions):
            raise DataError(f"'{key}' has no token positions.")
        found = [Entity(*words.range(min(run), max(run) + 1), "", kb_id) for run in mentions]
        firsts.append(found[0])
        others += found[1:]
    return _one_pair(words, firsts + others, label)


def _one_pair(content: Words | str, entities: list[Entity], label: str) -> Record:
    """A sentence in which only the pair from the first entity to the second was judged."""
    text, tokens = (content, None) if isinstance(content, str) else (content.text, content.tokens)
    links = [Link(0, 1, label)]
    return Record(text, entities, links, tokens=tokens, sentences=[(0, len(text))], judged=[(0, 1)])
