"""Writing a table into a docs page, between `<!-- NAME -->` and `<!-- /NAME -->`."""

import re
from collections.abc import Sequence
from pathlib import Path

DOCS = Path(__file__).resolve().parents[1] / "docs"


def markdown(header: Sequence[str], rows: Sequence[Sequence]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def write_table(page: str, name: str, header: Sequence[str], rows: Sequence[Sequence]) -> None:
    table, path = markdown(header, rows), DOCS / page
    print(table)
    pattern = re.compile(rf"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    text, found = pattern.subn(lambda match: f"{match[1]}{table}\n{match[2]}", path.read_text())
    if not found:
        raise ValueError(f"{path} has no place for the table '{name}'.")
    path.write_text(text)
