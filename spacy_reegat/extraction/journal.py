"""Results kept on disk as they come, so that a killed run can go on.

A new `.jsonl` output is its own journal. Any other output is written at the end, from
`OUTPUT.partial`. `OUTPUT.resume` holds the settings, and exists until the run has finished.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from pathlib import Path

from ..data import DataError, Record, record_from_json
from ..data.jsonl import record_to_line
from ..data.task import Task
from ..output import check_output, write
from ..output.files import check_free, explain_full_disk, staged
from .extractor import Settings

_ADVICE = "Free some space, then run the same command with --resume."


def json_lines(records: Iterable[Record]) -> bytes:
    return "".join(map(record_to_line, records)).encode()


def own_files(output: Path) -> list[Path]:
    return [output.with_name(output.name + ending) for ending in ("", ".partial", ".resume")]


class Journal:
    """Making one only checks what is on disk. `start` is the first step that changes it."""

    def __init__(self, output: Path, settings: Settings, *, resume: bool, overwrite: bool) -> None:
        self.is_jsonl = check_output(output, overwrite=True) == ".jsonl"
        self.output, self.partial, self.marker = own_files(output)
        self.settings = json.loads(json.dumps(asdict(settings)))
        self.resumes = resume and self.marker.exists()
        self.is_finished = resume and not (self.resumes or overwrite) and output.exists()
        if self.resumes:
            saved = json.loads(self.marker.read_bytes())
            if saved.get("settings") != self.settings:
                raise ValueError(
                    f"{output} was begun with other settings: {json.dumps(saved.get('settings'))}. "
                    "Resume with those, or start again with --overwrite and no --resume."
                )
            self.path = output if saved["in_place"] else self.partial
            return
        if self.marker.exists() and not overwrite:
            raise FileExistsError(
                f"{output} has an unfinished run. Go on with --resume, or start again with "
                "--overwrite."
            )
        for path in (output, self.partial):
            check_free(path, overwrite=overwrite or self.is_finished)
        self.path = output if self.is_jsonl and not output.exists() else self.partial

    def start(self) -> None:
        if not self.resumes:
            self.partial.unlink(missing_ok=True)
            with staged(self.marker, overwrite=True) as draft:
                state = {"settings": self.settings, "in_place": self.path == self.output}
                draft.write_text(json.dumps(state))
        with explain_full_disk(self.path, _ADVICE), self.path.open("ab+") as file:
            file.seek(0)
            file.truncate(sum(len(line) for line in file if line.endswith(b"\n")))

    def skip_done(
        self, tasks: Iterator[Task | DataError], retry: Callable[[Task], Record | DataError]
    ) -> Iterator[Record | DataError]:
        """Take from `tasks` all that the journal covers, and yield their results again."""
        for record in self._records():
            for task in tasks:
                if isinstance(task, DataError):
                    yield task
                elif (task.record.id, task.record.text) == (record.id, record.text):
                    yield record
                    break
                elif isinstance(error := retry(task), DataError):
                    yield error
                else:
                    raise self._changed(f"{record.place} does not match {task.record.place}")
            else:
                raise self._changed(f"the input ends before {record.place}")

    def append(self, records: Iterable[Record]) -> None:
        with explain_full_disk(self.path, _ADVICE), self.path.open("ab") as file:
            file.write(json_lines(records))

    def finish(self, lang: str) -> None:
        if self.path == self.partial and self.is_jsonl:
            self.partial.replace(self.output.resolve())
        elif self.path == self.partial:
            write(self._records(), self.output, overwrite=True, lang=lang)
            self.partial.unlink()
        self.marker.unlink()

    def _records(self) -> Iterator[Record]:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, 1):
                place = f"{self.path}, line {number}"
                try:
                    item = json.loads(line)
                except ValueError:
                    raise self._changed(f"{place} is damaged") from None
                yield record_from_json(item, place)

    def _changed(self, cause: str) -> ValueError:
        return ValueError(
            f"Cannot resume: {cause}. Give the same input as before, or start again with "
            "--overwrite and no --resume."
        )
