"""The names that a user merges or splits by hand."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..data.delimited import find_header, split_rows
from ..data.folders import ending_of
from ..data.record import DataError
from ..data.source import Source
from ..doc.spelling import normal
from .evidence import one_line
from .mentions import Name

AliasSource = str | Path | Mapping[str, Iterable[str]] | None

_COLUMNS = ("name", "alias", "document", "type")


class Aliases:
    """From a CSV file with the columns above, or from a mapping of each name to its aliases.

    `splits` are the names that are given only in some document, or to some type.
    """

    def __init__(self, given: AliasSource = None) -> None:
        self._names: dict[tuple[str, str, str], str] = {}
        if isinstance(given, str | Path):
            rows = list(_read(Source(Path(given))))
        else:
            rows = [
                ("aliases", name, alias, "", "")
                for name, listed in (given or {}).items()
                for alias in ([listed] if isinstance(listed, str) else [*listed, name])
            ]
        for place, name, alias, document, entity_type in rows:
            key = normal(alias or name), document, entity_type.upper()
            if (first := self._names.setdefault(key, name)) != name:
                raise DataError(
                    f"{place}: {alias or name!r} is given to both {first!r} and {name!r}. Keep "
                    "one, or tell them apart by 'document' or 'type'."
                )
        self.splits = {name for (_, *limits), name in self._names.items() if any(limits)}
        limited = {alias for alias, *limits in self._names if any(limits)}
        for place, name, *_ in rows:
            if (key := (normal(name), "", ""))[0] in limited:
                continue
            if normal(other := self._names.setdefault(key, name)) != key[0]:
                raise DataError(
                    f"{place}: {name!r} is both a name and an alias of {other!r}. Give its aliases "
                    f"to {other!r}."
                )

    def name_of(self, mention: Name, document: str) -> str:
        """The name that the most specific row gives to a mention, or ""."""
        if self._names:
            for alias in (normal(mention.text), mention.key):
                for place in (document, ""):
                    for entity_type in (mention.type.upper(), ""):
                        if name := self._names.get((alias, place, entity_type)):
                            return name
        return ""


def _read(source: Source) -> Iterator[tuple[str, str, str, str, str]]:
    if not source.path.exists():
        raise FileNotFoundError(f"There is no alias file {source.name}.")
    lines = source.text.splitlines(keepends=True)
    header = find_header(
        lines,
        lambda cells: {"name", "alias"} <= set(map(str.casefold, cells)),
        is_tsv=ending_of(source.path) == ".tsv",
    )
    if header is None:
        raise DataError(f"{source.name}: an alias file is a CSV with the columns name and alias.")
    columns = [cell.casefold() for cell in header.cells]
    if unknown := [column for column in columns if column not in (*_COLUMNS, "note", "")]:
        raise DataError(
            f"{source.place(header.line)}: there is no column {unknown[0]!r}. An alias file may "
            f"have {', '.join(_COLUMNS)} and note."
        )
    for found in split_rows(lines, header, source.place):
        if isinstance(found, DataError):
            raise found
        place, row = found[0], dict(zip(columns, found[1]))
        name, alias, document, entity_type = (one_line(row.get(key, "")) for key in _COLUMNS)
        if not name:
            raise DataError(f"{place}: the row has no name.")
        yield place, name, alias, document, entity_type
