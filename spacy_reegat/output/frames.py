"""One row for each fact of the graph, as a data frame or as Parquet."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..data.record import Record
from ..extras import require
from .aliases import Aliases, AliasSource
from .graph import Edge, GraphOptions, build_graph
from .items import Items, as_records

if TYPE_CHECKING:
    import pandas

_ROW_GROUP = 50_000


def to_dataframe(
    docs: Items, *, aliases: AliasSource = None, keep_all: bool = False
) -> "pandas.DataFrame":
    """The graph's facts, with merged names, and the best `evidence` and its `document`."""
    for library in ("pandas", "pyarrow"):
        require(library, "to_dataframe")
    _, edges = build_graph(as_records(docs), GraphOptions(Aliases(aliases), keep_all))
    return _table(edges).to_pandas()


def write_parquet(records: Iterable[Record], path: Path, options: GraphOptions) -> None:
    parquet = require("pyarrow.parquet", "Parquet")
    _, edges = build_graph(records, options)
    with path.open("wb") as file, parquet.ParquetWriter(file, _table([]).schema) as writer:
        for start in range(0, len(edges), _ROW_GROUP):
            writer.write_table(_table(edges[start : start + _ROW_GROUP]))


def _table(edges: list[Edge]) -> Any:
    import pyarrow as pa

    text, texts = pa.string(), pa.list_(pa.string())
    columns = {"head": text, "label": text, "tail": text, "score": pa.float64()}
    columns |= {"count": pa.int64(), "evidence": text, "document": text}
    columns |= dict.fromkeys(("head_type", "tail_type", "head_id", "tail_id"), text)
    columns |= {"sentences": texts, "documents": texts}
    return pa.Table.from_pylist(list(map(_row, edges)), pa.schema(columns))


def _row(edge: Edge) -> dict[str, Any]:
    best = max(edge.statements, key=lambda found: found.score)
    row = {"label": edge.label, "evidence": best.sentence, "document": best.document or None}
    for end, node in (("head", edge.head), ("tail", edge.tail)):
        row |= {end: node.text, f"{end}_type": node.type, f"{end}_id": node.key}
    return row | edge.attributes()
