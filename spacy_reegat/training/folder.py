"""The output folder of a run: what it holds already, and where this run writes until it is done."""

import shutil
from pathlib import Path
from typing import Any

import srsly
from spacy.training.loop import DIR_MODEL_BEST, DIR_MODEL_LAST

from ..data.folders import PREPARED
from ..output.files import check_free, put_in_place, staged
from ..pipeline.saving import check_target, dropping_old_components

UNFINISHED = "unfinished-training"
META_KEY = "reegat_run"
"""In a pipeline's meta: digests of the data and of the settings that it was trained with."""

_MODELS = (DIR_MODEL_BEST, DIR_MODEL_LAST)


class RunFolder:
    """A run writes straight into an output that holds no model. Beside an earlier model it writes
    into `unfinished-training`, which exists until the run is done and holds its checkpoint.
    """

    def __init__(self, output: Path, *, resume: bool, overwrite: bool) -> None:
        self.output, self.resume, self.overwrite = output, resume, overwrite
        self.unfinished = output / UNFINISHED
        self.checkpoint = self.unfinished / "checkpoint"
        self.state: dict[str, Any] = {}
        self._state_file = self.unfinished / "run.json"

    def check(self, inputs: list[Path]) -> None:
        """Raise what needs no data to know."""
        for name in (PREPARED, UNFINISHED):
            check_free(self.output / name, overwrite=True, inputs=inputs)
        if self.checkpoint.exists() and not (self.resume or self.overwrite):
            raise FileExistsError(
                f"{self.output} has an unfinished run. Go on with --resume, or start again with "
                "--overwrite."
            )
        if not (self.resume and self._state_file.exists()):
            for name in _MODELS:
                replace = self.overwrite or self.resume
                check_target(self.output / name, overwrite=replace, inputs=inputs)

    def start(self, digests: dict[str, str]) -> bool:
        """Take up the run with these digests, or begin it. False if it is finished already."""
        state = _read(self._state_file) if self.resume else {}
        if state and (self.checkpoint.exists() or state["digests"] == digests):
            self._require(state["digests"], digests)
            self.state = state
            return True
        earlier = _read(self.output / DIR_MODEL_LAST / "meta.json").get(META_KEY)
        if self.resume and earlier == digests:
            return False
        if self.resume and earlier and not self.overwrite:
            self._require(earlier, digests)
        for name in _MODELS:
            check_target(self.output / name, overwrite=self.overwrite)
        if self._state_file.exists():
            shutil.rmtree(self.unfinished)
        check_free(self.unfinished, overwrite=False)
        self.note(digests=digests, in_place=not any((self.output / n).exists() for n in _MODELS))
        return True

    @property
    def work(self) -> Path:
        return self.output if self.state["in_place"] else self.unfinished

    def note(self, **state: Any) -> None:
        self.state |= state
        with staged(self._state_file, overwrite=True) as draft:
            srsly.write_json(draft, self.state)

    def finish(self) -> None:
        for name in (*_MODELS, PREPARED):
            if (self.unfinished / name).exists():
                with dropping_old_components(self.output / name):
                    put_in_place(self.unfinished / name, self.output / name, overwrite=True)
        self.checkpoint.unlink(missing_ok=True)
        shutil.rmtree(self.unfinished)

    def _require(self, saved: dict[str, str], digests: dict[str, str]) -> None:
        if changed := [name for name in digests if saved.get(name) != digests[name]]:
            raise ValueError(
                f"Cannot resume: the run in {self.output} had other {' and '.join(changed)}. Give "
                "the same as before, or start again with --overwrite and no --resume."
            )


def _read(path: Path) -> Any:
    return srsly.read_json(path) if path.is_file() else {}
