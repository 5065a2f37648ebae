"""What an extraction run is told, in a form that can go to other processes and into a file."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spacy.language import Language

from ..layers.shipped import NAME
from ..pairs.schema import SchemaSetting, read_labels, write_labels
from ..pipeline.components import active_relation_pipes
from ..pipeline.gpu import use_gpu
from ..pipeline.saving import load_pipeline
from ..pipeline.schema_file import naming, read_schema


@dataclass(frozen=True)
class Settings:
    """The default `model` is the ready-made one. `schema` is JSON, and `label_vectors` are those of
    its new labels, if another process has read them. `near_misses` lowers the thresholds.
    """

    model: str | None = None
    threshold: float | None = None
    labels: tuple[str, ...] = ()
    schema: str | None = None
    references: str | None = None
    near_misses: bool = False
    gpu_id: int = -1
    schema_file: Path | None = None
    label_vectors: Mapping[str, list[float]] = field(default_factory=dict, compare=False)

    def __post_init__(self) -> None:
        if self.threshold is not None and not 0 <= self.threshold <= 1:
            raise ValueError(f"The threshold must be from 0 to 1, not {self.threshold}.")
        if self.references not in (None, "resolve", "keep", "off"):
            raise ValueError(
                f"references must be 'resolve', 'keep' or 'off', not {self.references!r}."
            )

    def to_json(self) -> dict[str, Any]:
        """All that decides the results."""
        given = {"references": self.references, "schema": json.loads(self.schema or "null")}
        always = {"model": self.model, "threshold": self.threshold, "labels": list(self.labels)}
        return always | {key: value for key, value in given.items() if value is not None}

    def load(self) -> Language:
        use_gpu(self.gpu_id)
        nlp = load_pipeline(self.model or NAME)
        for pipe in active_relation_pipes(nlp):
            if self.threshold is not None:
                pipe.threshold = self.threshold
            if self.schema is not None:
                pipe.cfg["text_vectors"] = label_vectors(nlp) | dict(self.label_vectors)
                with naming(self.schema_file):
                    pipe.schema = json.loads(self.schema)
            if self.references is not None:
                pipe.references = self.references  # type: ignore[assignment]
                pipe.predict([])  # refuses now what would fail on every record
        return nlp


def schema_settings(schema: SchemaSetting | str | Path | None) -> dict[str, Any]:
    """The fields of `Settings` for a schema, or for the name of its file."""
    if isinstance(schema, str | Path):
        return {"schema": json.dumps(read_schema(Path(schema))), "schema_file": Path(schema)}
    return {} if schema is None else {"schema": json.dumps(write_labels(read_labels(schema)))}


def label_vectors(nlp: Language) -> dict[str, list[float]]:
    """By their text, the vectors of the new labels that the pipeline has read."""
    return dict(active_relation_pipes(nlp)[-1].cfg.get("text_vectors", {}))
