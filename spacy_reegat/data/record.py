"""The one record that every reader makes and every writer takes."""

from dataclasses import dataclass, field, replace
from typing import Any

from ..gold import Level


class DataError(ValueError):
    """Bad input. The message names the file, the record and the cause."""


@dataclass(frozen=True, slots=True)
class Entity:
    """A mention, by character offsets with the end exclusive.

    `kb_id` identifies it across documents. `cluster` joins the mentions of one entity within a
    document, and is `Span.id_` on a doc.
    """

    start: int
    end: int
    label: str
    kb_id: str = ""
    cluster: str = ""

    def shifted(self, by: int) -> "Entity":
        return replace(self, start=self.start + by, end=self.end + by)


@dataclass(frozen=True, slots=True)
class Link:
    """A relation, by indices into the record's entities. `evidence` is the characters that
    state it.
    """

    head: int
    tail: int
    label: str
    score: float | None = None
    evidence: tuple[int, int] | None = None


@dataclass(slots=True)
class Record:
    """One document.

    `judged` lists the (head, tail) pairs that were looked at, and is None if all were. With
    `level="entity"` a relation joins the clusters of its two mentions, and holds for at least one
    pair of their mentions; with `level="sentence"`, of their mentions in that sentence.

    `unjudged` pairs may have relations besides the listed ones. `judged_labels` and `judged_types`
    are the relation labels and entity types that were looked for, and None if all were. `place`
    says where the record was read, for messages.
    """

    text: str
    entities: list[Entity] = field(default_factory=list)
    relations: list[Link] = field(default_factory=list)
    id: str | int | None = None
    meta: dict[str, Any] = field(default_factory=dict)
    tokens: list[tuple[int, int]] | None = None
    sentences: list[tuple[int, int]] | None = None
    judged: list[tuple[int, int]] | None = None
    level: Level = "mention"
    unjudged: list[tuple[int, int]] = field(default_factory=list)
    judged_labels: list[str] | None = None
    judged_types: list[str] | None = None
    place: str = field(default="", compare=False)
