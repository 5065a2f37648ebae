"""What a reading found, and what it left out or repaired."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from .record import DataError, Record

PLACES_SHOWN = 3
FAULTS_SHOWN = 100
MAX_BAD_SHARE = 0.25

DOC = "doc"


class Report:
    """Counts of what was read, and each thing left out or repaired with its first few places.

    A bad annotation or doc is left out. An input is refused if over a quarter of its annotations
    or of its docs are bad, or with `strict` if any is.
    """

    def __init__(self, *, strict: bool = False) -> None:
        self.strict = strict
        self.formats: dict[str, str] = {}
        self.docs = 0
        self.entities = 0
        self.relations: Counter[str] = Counter()
        self.notes: Counter[str] = Counter()
        self.places: dict[str, list[str]] = {}
        self._bad: Counter[str] = Counter()
        self._faults: list[str] = []

    def count(self, record: Record) -> None:
        self.docs += 1
        self.entities += len(record.entities)
        self.relations.update(link.label for link in record.relations)

    def note(self, reason: str, place: str) -> None:
        self.notes[reason] += 1
        places = self.places.setdefault(reason, [])
        if len(places) < PLACES_SHOWN and place not in places:
            places.append(place)

    def fault(self, kind: str, message: str) -> None:
        """Count a bad doc, entity, relation or other annotation. `message` opens with its place."""
        self.note(f"bad {kind}: left out", message)
        self._bad[DOC if kind == DOC else "annotation"] += 1
        if len(self._faults) < FAULTS_SHOWN:
            self._faults.append(message)

    @contextmanager
    def judging(self, name: str) -> Iterator[None]:
        """Refuse, once all its faults are known, the input that is read inside."""
        before = self._kept()
        self._bad, self._faults = Counter(), []
        yield
        bad, total = self._bad, self._kept() - before + self._bad
        is_over = any(bad[unit] > MAX_BAD_SHARE * total[unit] for unit in bad)
        if not is_over and not (self.strict and bad):
            return
        shares = " and ".join(f"{bad[u]:,} of {_count(total[u], u, u + 's')}" for u in bad)
        verdict = "which is over a quarter" if is_over else "and strict reading takes none"
        faults = self._faults[: None if self.strict else FAULTS_SHOWN // 10]
        if rest := bad.total() - len(faults):
            faults.append(f"and {rest:,} more")
        verb = "is" if bad.total() == 1 else "are"
        raise DataError("\n  ".join([f"{name}: {shares} {verb} bad, {verdict}:", *faults]))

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

    def _kept(self) -> Counter[str]:
        return Counter({DOC: self.docs, "annotation": self.entities + self.relations.total()})

    def _note_lines(self) -> list[str]:
        lines = ["Left out or repaired:"] if self.notes else []
        for reason, count in self.notes.most_common():
            lines.append(f"{count:>9,}  {reason}")
            lines += [f"{'':13}{place}" for place in self.places[reason]]
        return lines


class Note(NamedTuple):
    """A report at the place being read. With no report, the first fault is raised."""

    report: Report | None = None
    place: str = ""

    def __call__(self, reason: str) -> None:
        if self.report is not None:
            self.report.note(reason, self.place)

    def at(self, place: str | None) -> "Note":
        return self if place is None else Note(self.report, place)

    def fault(self, kind: str, cause: object) -> None:
        if self.report is None:
            raise DataError(str(cause))
        self.report.fault(kind, f"{self.place}: {cause}")


def _count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"
