"""Results kept on disk as they come, so that a killed run can go on.

A new `.jsonl` output is its own journal. Any other output is written at the end, from
`OUTPUT.partial`. `OUTPUT.resume` holds the settings, and exists until the run has finished.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from ..data import DataError, Record, record_from_json
from ..data.jsonl import record_to_line
from ..data.task import Task
from ..output import Labels, check_output, write
from ..output.files import check_free, explain_full_disk, locked, put_in_place, staged
from ..output.tasks.writing import files_for
from .settings import Settings

_ADVICE = "Free some space, then run the same command with --resume."
_START_AGAIN = "or start again with --overwrite and no --resume."


def json_lines(records: Iterable[Record]) -> bytes:
    return "".join(map(record_to_line, records)).encode()


class Journal:
    """Making one only checks what is on disk. `start` is the first step that changes it, and from
    there on the caller holds the output's lock.
    """

    def __init__(
        self,
        output: Path,
        settings: Settings,
        *,
        to: str | None = None,
        resume: bool,
        overwrite: bool,
        **options: Any,
    ) -> None:
        """`options` go to the writer."""
        self.options: dict[str, Any] = options | {"to": to}
        self.outputs = files_for(output, to)
        self.is_jsonl = check_output(output, to=to, overwrite=True) == ".jsonl"
        self.output, self.resume, self.overwrite = output, resume, overwrite
        self.partial, self.marker = (Path(f"{output}.{name}") for name in ("partial", "resume"))
        self.settings = settings.to_json() | ({"to": to} if to else {})
        if self.marker.exists():
            with locked(output):
                pass  # a run that is still going is not one to resume
        self._plan()

    @property
    def own_files(self) -> list[Path]:
        """The files that this run, or the one that it goes on with, has made."""
        return [self.partial, self.marker] + self.outputs * (self.resumes or self.is_finished)

    def start(self, model: str) -> None:
        """`model` is the digest of the pipeline's files."""
        self._plan()  # another run may have come and gone while the pipeline loaded
        if self.resumes:
            if self.state.get("model", model) != model:
                raise ValueError(
                    f"{self.output} was begun with another model of this name. Resume with that "
                    f"one, {_START_AGAIN}"
                )
            return
        check_free(self.output, overwrite=self.overwrite)
        self.partial.unlink(missing_ok=True)
        with staged(self.marker, overwrite=True) as draft:
            draft.write_text(json.dumps(self.state | {"model": model}), "utf-8")

    def skip_done(
        self, tasks: Iterator[Task | DataError], retry: Callable[[Task], Record | DataError]
    ) -> Iterator[Record | DataError]:
        """Take from `tasks` all that the journal covers, and yield their results again."""
        for record in self._records() if self.path.exists() else ():
            for task in tasks:
                if isinstance(task, DataError):
                    yield task
                elif (task.record.id, task.record.text) == (record.id, record.text):
                    yield record
                    break
                elif isinstance(error := retry(task), DataError):
                    yield error
                else:
                    raise _changed(f"{record.place} does not match {task.record.place}")
            else:
                raise _changed(f"the input ends before {record.place}")
        with explain_full_disk(self.path, _ADVICE), self.path.open("ab+") as file:
            file.seek(0)
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))

    def append(self, records: Iterable[Record]) -> None:
        with explain_full_disk(self.path, _ADVICE), self.path.open("ab") as file:
            file.write(json_lines(records))

    def finish(self, lang: str, labels: Labels) -> None:
        if self.path == self.partial:
            self._check_unchanged()
            if self.is_jsonl:
                put_in_place(self.partial, self.output, overwrite=True)
            else:
                write(
                    self._records(),
                    self.output,
                    overwrite=True,
                    lang=lang,
                    labels=labels,
                    **self.options,
                )
                self.partial.unlink()
        self.marker.unlink()

    def abandon(self) -> str:
        """End the run and leave the output as it was. Returns what to tell the user."""
        self.marker.unlink()
        if self.path.stat().st_size:
            return f"{self.output} is left as it was. The other results are in {self.path}."
        self.path.unlink()
        return f"{self.output} is {'left as it was' if self.output.exists() else 'not written'}."

    def _plan(self) -> None:
        output = self.output
        self.resumes = self.resume and self.marker.exists()
        self.is_finished = self.resume and not (self.resumes or self.overwrite) and output.exists()
        if self.resumes:
            self.state = json.loads(self.marker.read_bytes())
            if (saved := self.state.get("settings")) != self.settings:
                raise ValueError(
                    f"{output} was begun with other settings: {json.dumps(saved)[:1000]}. Resume "
                    f"with those, {_START_AGAIN}"
                )
        elif self.marker.exists() and not self.overwrite:
            raise FileExistsError(
                f"{output} has an unfinished run. Go on with --resume, {_START_AGAIN}"
            )
        else:
            for path in (*self.outputs, self.partial):
                check_free(path, overwrite=self.overwrite or self.is_finished)
            in_place = self.is_jsonl and not output.exists()
            self.state = {"settings": self.settings, "in_place": in_place, "found": _stamp(output)}
        self.path = output if self.state["in_place"] else self.partial
        if self.resumes and self.path == self.partial:
            self._check_unchanged()

    def _check_unchanged(self) -> None:
        """Only the output that was there when the run began may be replaced unasked."""
        stamp = _stamp(self.output)
        if stamp and stamp != self.state.get("found", stamp) and not self.overwrite:
            raise FileExistsError(
                f"{self.output} was written by something else since this run began. Move it away "
                "and use --resume, or replace it with --resume --overwrite."
            )

    def _records(self) -> Iterator[Record]:
        """A last line that was cut short is left out, if it can be one of ours."""
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                place = f"{self.path}, line {number}"
                try:
                    record = record_from_json(json.loads(line), place)
                except ValueError:
                    if line.endswith(b"\n") or not _could_start_a_record(line):
                        raise _changed(f"{place} is damaged") from None
                    return
                if line.endswith(b"\n"):
                    yield record
                elif json_lines([record]) != line + b"\n":
                    raise _changed(f"{place} is not from this run")


def _could_start_a_record(line: bytes) -> bool:
    return any(start.startswith(line[: len(start)]) for start in (b'{"id": ', b'{"text": '))


def _stamp(path: Path) -> list[int] | None:
    return [path.stat().st_size, path.stat().st_mtime_ns] if path.exists() else None


def _changed(cause: str) -> ValueError:
    return ValueError(f"Cannot resume: {cause}. Give the same input as before, {_START_AGAIN}")
