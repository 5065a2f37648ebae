"""What the writers accept: one Doc or Record, or any number of them."""

from collections.abc import Iterable, Iterator

from spacy.tokens import Doc

from ..data import Record, doc_to_record

Items = Doc | Record | Iterable[Doc | Record]


def as_records(items: Items, *, tokens: bool = False) -> Iterator[Record]:
    for item in [items] if isinstance(items, Doc | Record) else items:
        if isinstance(item, Doc):
            yield doc_to_record(item, tokens=tokens)
        elif isinstance(item, Record):
            yield item
        else:
            raise TypeError(
                f"Expected a Doc or a Record, not {type(item).__name__}. Call nlp() on a text, "
                "and as_doc(copy_user_data=True) on a Span."
            )
