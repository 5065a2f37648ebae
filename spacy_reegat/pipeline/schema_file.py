"""A schema in a YAML or JSON file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import srsly

from ..data.source import Source
from ..pairs.schema import read_labels, write_labels


def read_schema(path: Path) -> dict[str, Any]:
    """The file's labels, as a `schema` setting."""
    text = Source(path).text
    parse: Any = json.loads if path.suffix.lower() == ".json" else srsly.yaml_loads
    with naming(path):
        return write_labels(read_labels(parse(text)))


@contextmanager
def naming(path: Path | str | None) -> Iterator[None]:
    """Say which file a schema's error is in, if it is from one."""
    try:
        yield
    except ValueError as error:
        if path is None:
            raise
        raise ValueError(f"{path}: {error}") from None
