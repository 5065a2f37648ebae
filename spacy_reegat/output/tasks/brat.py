"""A brat collection: numbered texts with their annotations, and the configs of the labels."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...data.origins import ORIGIN, pack_origin
from ...data.record import Record
from ..evidence import one_line
from .labels import Labels, safe_names

_UNSAFE = r"[^A-Za-z0-9_-]|^-|(?<=.{100}).+"
_FRAGMENT = re.compile(r"\S+(?: +\S+)*")
_ANY_PAIR = "Arg1:<ENTITY>, Arg2:<ENTITY>"


def write_brat(records: Sequence[Record], folder: Path, labels: Labels) -> None:
    names = safe_names([*labels.types, *labels.relations], _UNSAFE)

    def write(name: str, text: str) -> None:
        (folder / name).write_text(text, "utf-8", newline="")

    folder.mkdir()
    for number, record in enumerate(records, 1):
        write(f"{number:06}.txt", record.text)
        write(f"{number:06}.ann", "".join(_lines(record, names)))
        write(f"{number:06}.{ORIGIN}", pack_origin(record, names))
    config = ["[entities]", *(names[label] for label in labels.types), "[relations]"]
    config += [f"{names[label]}\t{_ANY_PAIR}" for label in labels.relations]
    config += [f"<OVERLAP>\t{_ANY_PAIR}, <OVL-TYPE>:<ANY>", "[events]", "[attributes]", ""]
    write("annotation.conf", "\n".join(config))
    shown = [f"{name} | {one_line(label).replace('|', '/')}" for label, name in names.items()]
    write("visual.conf", "\n".join(["[labels]", *shown, "[drawing]", ""]))


def _lines(record: Record, names: Mapping[str, str]) -> Iterator[str]:
    """A line cannot quote a line break or a tab, so an entity is in fragments round them."""
    for number, entity in enumerate(record.entities, 1):
        fragments = list(_FRAGMENT.finditer(record.text, entity.start, entity.end))
        offsets = ";".join(f"{match.start()} {match.end()}" for match in fragments)
        words = " ".join(match[0] for match in fragments)
        yield f"T{number}\t{names[entity.label]} {offsets}\t{words}\n"
    for number, link in enumerate(record.relations, 1):
        yield f"R{number}\t{names[link.label]} Arg1:T{link.head + 1} Arg2:T{link.tail + 1}\n"
