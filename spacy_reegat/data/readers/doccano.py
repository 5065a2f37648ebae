"""doccano's JSONL export of a sequence labelling project."""

from functools import partial

from ..counting import fit_words
from ..draft import Draft
from ..fields import ID, Item, expect_row, get, get_list
from ..origins import ORIGIN, restore_origin
from ..record import Record
from ..report import Note

_FIELDS = {"id", "text", "entities", "relations", "label", ORIGIN}
_OWN_FIELDS = {
    "meta",
    "version",
    "level",
    "tokens",
    "sentences",
    "judged",
    "judged_labels",
    "judged_types",
}


def is_idle(item: Item) -> bool:
    """Whether this may be a text in the file of a member who annotated nothing."""
    is_empty = item.get("entities", item.get("label")) == []
    has_id = type(item.get("id")) is int or ORIGIN in item
    return is_empty and has_id and _OWN_FIELDS.isdisjoint(item)


def read_doccano(item: Item, note: Note) -> Record:
    meta = {key: value for key, value in item.items() if key not in _FIELDS and value != []}
    draft = Draft(Record(get(item, "text", str), id=get(item, "id", ID, None), meta=meta), note)
    spans = get_list(item, "entities", dict, [])
    if "entities" not in item:  # a project with relations switched off
        for row in get(item, "label", list):
            with draft.entity():
                start, end, label = expect_row(row, (int, int, str), "a span")
                spans.append({"start_offset": start, "end_offset": end, "label": label})
    for span in spans:
        with draft.entity(span.get("id"), span.get("label")) as add:
            add((get(span, "start_offset", int), get(span, "end_offset", int)))
    for link in get_list(item, "relations", dict, []):
        draft.relate(link.get("from_id"), link.get("to_id"), link.get("type"))
    record = draft.finish(partial(fit_words, sure=ORIGIN in item))
    return restore_origin(record, item.get(ORIGIN), note)
