"""Extraction on Ray Data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..data import DataError, record_to_json
from ..data.task import attempt, make_task
from ..pairs.schema import SchemaSetting
from .batches import batches
from .extractor import Extractor
from .settings import Settings, label_vectors, schema_settings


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
        schema: SchemaSetting | str | Path | None = None,
        references: str | None = None,
        label_vectors: Mapping[str, list[float]] | None = None,
        gpu_id: int = -1,
    ) -> None:
        """`schema` may name a file. `label_vectors` come from `prepare`."""
        self.text_field = text_field
        name = None if model is None else str(model)
        settings = Settings(
            name,
            threshold,
            tuple(labels),
            references=references,
            label_vectors=label_vectors or {},
            gpu_id=gpu_id,
            **schema_settings(schema),
        )
        self.extractor = Extractor(settings)

    @classmethod
    def prepare(cls, **arguments: Any) -> dict[str, Any]:
        """Check the class's arguments here, and return them for `fn_constructor_kwargs` with the
        schema read. Workers then need neither its file nor the encoder that reads new labels.
        """
        extractor = cls(**{key: arguments[key] for key in arguments if key != "gpu_id"}).extractor
        schema = None if arguments.get("schema") is None else extractor.pipes[-1].schema
        return arguments | {"schema": schema, "label_vectors": label_vectors(extractor.nlp)}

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
