"""All that a killed run needs to go on, in one file that is replaced whole."""

import zlib
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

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
    state = {
        "progress": asdict(progress),
        "pipeline": nlp.to_bytes(exclude=_UNCHANGING),
        "thinc": [_moments(optimizer, key) for _, key in _parameters(nlp)],
        "torch": [shim.dump_optimizer() for shim in torch_shims(nlp)],
    }
    data = srsly.msgpack_dumps(state)
    with staged(path, overwrite=True) as draft, draft.open("wb") as file:
        file.writelines([_checksum(data), data])


class Checkpoint:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            checksum, data = file.read(4), file.read()
        if checksum != _checksum(data) or not data:
            raise ValueError(f"{path} is damaged. Start again with --overwrite and no --resume.")
        self.state = srsly.msgpack_loads(data)
        self.progress = Progress(**self.state["progress"])

    def restore(self, nlp: Language, optimizer: Optimizer) -> None:
        nlp.from_bytes(self.state.pop("pipeline"), exclude=_UNCHANGING)
        for (node, key), saved in zip(_parameters(nlp), self.state.pop("thinc"), strict=True):
            optimizer.nr_update[key] = saved.pop("nr_update")
            for name, array in saved.items():
                getattr(optimizer, name)[key] = node.ops.asarray(array).copy()
        for shim, saved in zip(torch_shims(nlp), self.state.pop("torch"), strict=True):
            shim.load_optimizer(saved, optimizer)


def _parameters(nlp: Language) -> Iterator[tuple[Model, tuple[int, str]]]:
    """The optimizer's keys hold ids that differ between processes, but their order does not."""
    for _, pipe in nlp.components:
        if isinstance(model := getattr(pipe, "model", None), Model):
            yield from ((n, (n.id, name)) for n in model.walk() for name in n.param_names)


def _moments(optimizer: Optimizer, key: tuple[int, str]) -> dict[str, Any]:
    tables = {name: getattr(optimizer, name) or {} for name in _MOMENTS}
    arrays = {name: to_numpy(table[key]) for name, table in tables.items() if key in table}
    return {**arrays, "nr_update": optimizer.nr_update.get(key, 0)}


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4)
