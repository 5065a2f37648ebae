"""All that a killed run needs to go on, in one file that is replaced whole."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import srsly
from spacy.language import Language
from thinc.api import Model, Optimizer, to_numpy

from ..output.files import staged
from ..pipeline.quantize import torch_shims

_UNCHANGING = ["config", "meta", "tokenizer", "vocab"]
_MOMENTS = ("mom1", "mom2", "averages")


@dataclass
class Progress:
    """How far a run has come. `batches` are those done of this `epoch`, and `losses` those since
    the last of the `scores`. spaCy evaluates after the first step too, which tells nothing.
    """

    steps: int = 0
    epoch: int = 0
    batches: int = 0
    scores: list[float] = field(default_factory=lambda: [-1.0])
    losses: dict[str, float] = field(default_factory=dict)


def save_checkpoint(path: Path, progress: Progress, nlp: Language, optimizer: Optimizer) -> None:
    """A zip, so that one part is in memory at a time: a large encoder's are gigabytes."""
    with staged(path, overwrite=True) as draft, ZipFile(draft, "w") as parts:
        parts.writestr("progress", srsly.msgpack_dumps(asdict(progress)))
        parts.writestr("pipeline", nlp.to_bytes(exclude=_UNCHANGING))
        moments = [_moments(optimizer, key) for _, key in _parameters(nlp)]
        parts.writestr("thinc", srsly.msgpack_dumps(moments))
        for index, shim in enumerate(torch_shims(nlp)):
            parts.writestr(f"torch-{index}", shim.dump_optimizer())


class Checkpoint:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.progress = Progress(**srsly.msgpack_loads(self._read("progress")))

    def restore(self, nlp: Language, optimizer: Optimizer) -> None:
        nlp.from_bytes(self._read("pipeline"), exclude=_UNCHANGING)
        moments = srsly.msgpack_loads(self._read("thinc"))
        for (node, key), saved in zip(_parameters(nlp), moments, strict=True):
            optimizer.nr_update[key] = saved.pop("nr_update")
            for name, array in saved.items():
                getattr(optimizer, name)[key] = node.ops.asarray(array).copy()
        for index, shim in enumerate(torch_shims(nlp)):
            shim.load_optimizer(self._read(f"torch-{index}"), optimizer)

    def _read(self, name: str) -> bytes:
        try:
            with ZipFile(self.path) as parts:
                return parts.read(name)
        except (BadZipFile, KeyError) as error:
            raise ValueError(
                f"{self.path} is damaged. Start again with --overwrite and no --resume."
            ) from error


def _parameters(nlp: Language) -> Iterator[tuple[Model, tuple[int, str]]]:
    """The optimizer's keys hold ids that differ between processes, but their order does not."""
    for _, pipe in nlp.components:
        if isinstance(model := getattr(pipe, "model", None), Model):
            yield from ((n, (n.id, name)) for n in model.walk() for name in n.param_names)


def _moments(optimizer: Optimizer, key: tuple[int, str]) -> dict[str, Any]:
    tables = {name: getattr(optimizer, name) or {} for name in _MOMENTS}
    arrays = {name: to_numpy(table[key]) for name, table in tables.items() if key in table}
    return {**arrays, "nr_update": optimizer.nr_update.get(key, 0)}
