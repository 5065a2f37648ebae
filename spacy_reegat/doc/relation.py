"""`Relation`, and the doc attribute that holds a doc's relations."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span

from .store import Row, read_flags, read_pairs, table_keys, write_flag, write_pairs

ATTRIBUTE = "relations"

REFERENCE = "_REF"
"""The label of a mention that is no name, such as "she" or "the company". Its `Span.id` is that of
the entity that it stands for."""


@dataclass(frozen=True, slots=True)
class Relation:
    """A directed, labelled link from one span to another. Gold relations have a score of 1.

    `evidence` is the text that states it. Equality leaves it out.
    """

    head: Span
    tail: Span
    label: str
    score: float = 1.0
    evidence: Span | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if not (isinstance(self.head, Span) and isinstance(self.tail, Span)):
            raise TypeError("Write Relation(head, tail, label), with a Span for head and for tail.")
        if not isinstance(self.label, str) or not self.label:
            raise ValueError(f"A relation's label must be a non-empty string, not {self.label!r}.")

    def __repr__(self) -> str:
        return f"Relation({self.head.text!r} -{self.label}-> {self.tail.text!r}, {self.score:.2f})"


def get_relations(doc: Doc, attribute: str = ATTRIBUTE) -> tuple[Relation, ...]:
    """A doc's relations in text order: by head, then tail, then label.

    Each attribute has its own. One that was never set on this doc gives those that were set first.
    """
    relations = [
        Relation(head, tail, label, score, evidence)
        for head, tail, (label, score), evidence in read_pairs(doc, _table_to_read(doc, attribute))
    ]
    relations.sort(key=lambda r: (r.head.start, r.head.end, r.tail.start, r.tail.end, r.label))
    return tuple(relations)


def set_relations(doc: Doc, relations: Iterable[Relation], attribute: str = ATTRIBUTE) -> None:
    """Replace a doc's relations."""
    rows = []
    for relation in relations:
        if not isinstance(relation, Relation):
            raise TypeError(
                f"Expected a spacy_reegat.Relation, not {type(relation).__name__}. If another "
                "library also uses doc._.relations, call Doc.remove_extension('relations') "
                "before setting it up, and give reegat_rel another 'attribute'."
            )
        values = relation.label, float(relation.score)
        rows.append(Row(relation.head, relation.tail, values, relation.evidence))
    tables = _tables(doc)
    write_pairs(doc, _table(attribute), rows)
    write_flag(doc, "tables", tuple(dict.fromkeys([*tables, _table(attribute)])))


def has_relations(doc: Doc) -> bool:
    """Whether relations were ever set on the doc, if only to none."""
    return bool(_tables(doc))


def register_attribute(name: str) -> bool:
    """Offer the relations as `doc._.<name>`, and for `Doc.to_json` as `doc._.<name>_json`.

    False if another library holds that name.
    """
    if not Doc.has_extension(name):
        getter = partial(get_relations, attribute=name)
        Doc.set_extension(name, getter=getter, setter=partial(set_relations, attribute=name))
        Doc.set_extension(
            f"{name}_json",
            getter=partial(_get_json, attribute=name),
            setter=partial(_set_json, attribute=name),
            force=True,
        )
    return getattr(Doc.get_extension(name)[2], "func", None) is get_relations


def _get_json(doc: Doc, attribute: str) -> list[dict[str, Any]]:
    def fields(span: Span) -> dict[str, Any]:
        names = {"label": span.label_, "kb_id": span.kb_id_, "id": span.id_}
        return {
            "start": span.start_char,
            "end": span.end_char,
            **{k: v for k, v in names.items() if v},
        }

    return [
        {"head": fields(r.head), "tail": fields(r.tail), "label": r.label, "score": r.score}
        | ({} if r.evidence is None else {"evidence": fields(r.evidence)})
        for r in get_relations(doc, attribute)
    ]


def _set_json(doc: Doc, items: Iterable[dict[str, Any]], attribute: str) -> None:
    def span(item: dict[str, Any]) -> Any:
        label, kb_id, span_id = (item.get(key, "") for key in ("label", "kb_id", "id"))
        found = doc.char_span(item["start"], item["end"], label, kb_id, span_id=span_id)
        if found is None:
            raise ValueError(f"The doc has no tokens from {item['start']} to {item['end']}.")
        return found

    relations = [
        Relation(
            span(x["head"]),
            span(x["tail"]),
            x["label"],
            x.get("score", 1.0),
            span(x["evidence"]) if "evidence" in x else None,
        )
        for x in items
    ]
    set_relations(doc, relations, attribute)


def _table(attribute: str) -> str:
    return ATTRIBUTE if attribute == ATTRIBUTE else f"{ATTRIBUTE}.{attribute}"


def _tables(doc: Doc) -> list[str]:
    """The tables that were set, in that order. Format 1 has one table, and no list of them."""
    listed = [table for tables in read_flags(doc, "tables") for table in tables]
    return listed or [ATTRIBUTE] * bool(table_keys(doc, ATTRIBUTE))


def _table_to_read(doc: Doc, attribute: str) -> str:
    tables, own = _tables(doc), _table(attribute)
    return tables[0] if tables and own not in tables else own
