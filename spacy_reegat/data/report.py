"""What a reading found, and what it left out or repaired."""

from collections import Counter
from collections.abc import Callable

from .record import DataError, Record

PLACES_SHOWN = 3

Note = Callable[[str], None]
"""Takes a reason, and notes it at the place being read."""


class Report:
    """Counts of what was read, and each thing left out or repaired with its first few places."""

    def __init__(self) -> None:
        self.formats: dict[str, str] = {}
        self.docs = 0
        self.entities = 0
        self.relations: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()
        self.places: dict[str, list[str]] = {}

    def count(self, record: Record) -> None:
        self.docs += 1
        self.entities += len(record.entities)
        self.relations.update(link.label for link in record.relations)

    def note(self, reason: str, place: str) -> None:
        self.notes[reason] += 1
        places = self.places.setdefault(reason, [])
        if len(places) < PLACES_SHOWN and place not in places:
            places.append(place)

    def summary(self) -> str:
        formats = ", ".join(dict.fromkeys(self.formats.values()))
        lines = [
            f"Read {_count(self.docs, 'doc', 'docs')}, "
            f"{_count(self.entities, 'entity', 'entities')} and "
            f"{_count(self.relations.total(), 'relation', 'relations')}"
            + (f" ({formats})." if formats else ".")
        ]
        lines += [f"{count:>9,}  {label}" for label, count in self.relations.most_common()]
        spellings: dict[str, list[str]] = {}
        for label in self.relations:
            spellings.setdefault(label.casefold(), []).append(repr(label))
        lines += [
            f"The labels {' and '.join(alike)} differ only in case, and are kept apart."
            for alike in spellings.values()
            if len(alike) > 1
        ]
        return "\n".join(lines + self._note_lines())

    def require_relations(self) -> None:
        """Raise a DataError if nothing read so far held a relation."""
        if self.relations:
            return
        files = ", ".join(list(self.formats)[:PLACES_SHOWN]) or "The input"
        if len(self.formats) > PLACES_SHOWN:
            files += f" and {len(self.formats) - PLACES_SHOWN} more"
        message = f"{files}: there are no relations in {_count(self.docs, 'doc', 'docs')}."
        if "spacy" in self.formats.values():
            message += " A DocBin keeps relations only if it is made with store_user_data=True."
        elif not self.notes:
            message += " Check that relations were annotated, and that the export includes them."
        raise DataError("\n".join([message, *self._note_lines()]))

    def _note_lines(self) -> list[str]:
        lines = ["Left out or repaired:"] if self.notes else []
        for reason, count in self.notes.most_common():
            lines.append(f"{count:>9,}  {reason}")
            lines += [f"{'':13}{place}" for place in self.places[reason]]
        return lines


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
