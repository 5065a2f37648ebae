"""UBIAI's JSON export. Its `tokens` are the entities, and a relation names their first tokens."""

from ..draft import Draft
from ..fields import ID, Item, get, get_list
from ..record import Record
from ..report import Note


def read_ubiai(item: Item, note: Note) -> Record:
    draft = Draft(Record(get(item, "document", str), id=get(item, "documentName", ID, None)), note)
    for span in get_list(item, "tokens", dict, []):
        with draft.entity(span.get("token_start"), span.get("entityLabel")) as add:
            add(
                (get(span, "start", int), get(span, "end", int)), words=get(span, "text", str, None)
            )
    for link in get_list(item, "relations", dict, []):
        draft.relate(link.get("head"), link.get("child"), link.get("relationLabel"))
    return draft.finish()
