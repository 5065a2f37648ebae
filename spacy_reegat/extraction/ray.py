"""Extraction on Ray Data."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..data import DataError, record_to_json
from ..data.task import attempt, make_task
from .batches import batches
from .extractor import Extractor, Settings


class ExtractBatch:
    """A class for `Dataset.map_batches`, which makes one, and so loads the pipeline, per worker.

    It returns the rows with the columns `entities`, `relations` and `error`.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        text_field: str = "text",
        threshold: float | None = None,
        labels: Sequence[str] = (),
        gpu_id: int = -1,
    ) -> None:
        self.text_field = text_field
        name = None if model is None else str(model)
        self.extractor = Extractor(Settings(name, threshold, tuple(labels), gpu_id=gpu_id))

    def __call__(self, batch: Any) -> Any:
        import pyarrow as pa

        table = pa.table(batch)
        if self.text_field not in table.column_names:
            raise ValueError(
                f"There is no column '{self.text_field}' in {table.column_names}. Name the one "
                "that holds the text with text_field."
            )
        used = [n for n in table.column_names if n in (self.text_field, "entities")]
        rows = table.select(used).to_pylist()
        tasks = (attempt(make_task, row, "this row", self.text_field) for row in rows)
        results = [result for part in batches(tasks) for result in self.extractor(part)]
        number, text = pa.int64(), pa.string()
        entity = {"start": number, "end": number, "label": text, "text": text, "kb_id": text}
        link = {"head": number, "tail": number, "label": text, "score": pa.float64()}
        link |= {"evidence": pa.list_(number)}
        schema = {"entities": pa.list_(pa.struct(entity | {"cluster": text}))}
        schema |= {"relations": pa.list_(pa.struct(link)), "error": text}
        items = [
            {"error": str(r)} if isinstance(r, DataError) else record_to_json(r) for r in results
        ]
        table = table.drop_columns([name for name in schema if name in table.column_names])
        for name, kind in schema.items():
            table = table.append_column(name, pa.array([item.get(name) for item in items], kind))
        return table
