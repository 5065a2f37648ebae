"""`Relation`, and the doc attribute that holds a doc's relations."""

from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc, Span

from .store import read_pairs, write_pairs


@dataclass(frozen=True, slots=True)
class Relation:
    """A directed, labelled link from one span to another. Gold relations have a score of 1."""

    head: Span
    tail: Span
    label: str
    score: float = 1.0

    def __post_init__(self) -> None:
        if not (isinstance(self.head, Span) and isinstance(self.tail, Span)):
            raise TypeError("Write Relation(head, tail, label), with a Span for head and for tail.")
        if not isinstance(self.label, str) or not self.label:
            raise ValueError(f"A relation's label must be a non-empty string, not {self.label!r}.")

    def __repr__(self) -> str:
        return f"Relation({self.head.text!r} -{self.label}-> {self.tail.text!r}, {self.score:.2f})"


def get_relations(doc: Doc) -> tuple[Relation, ...]:
    """A doc's relations in text order: by head, then tail, then label."""
    relations = [Relation(head, tail, *rest) for head, tail, rest in read_pairs(doc, "relations")]
    relations.sort(key=lambda r: (r.head.start, r.head.end, r.tail.start, r.tail.end, r.label))
    return tuple(relations)


def set_relations(doc: Doc, relations: Iterable[Relation]) -> None:
    """Replace a doc's relations."""
    rows = []
    for relation in relations:
        if not isinstance(relation, Relation):
            raise TypeError(
                f"Expected a spacy_reegat.Relation, not {type(relation).__name__}. If another "
                "library also uses doc._.relations, call Doc.remove_extension('relations') "
                "before setting it up, and give reegat_rel another 'attribute'."
            )
        rows.append((relation.head, relation.tail, (relation.label, float(relation.score))))
    write_pairs(doc, "relations", rows)


def register_attribute(name: str) -> bool:
    """Offer the relations as `doc._.<name>`. False if another library holds that name."""
    if not Doc.has_extension(name):
        Doc.set_extension(name, getter=get_relations, setter=set_relations)
    return Doc.get_extension(name)[2] is get_relations
