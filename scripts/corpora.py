"""Get a corpus, and write it as `train.jsonl`, `dev.jsonl` and `test.jsonl`."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path
from urllib.request import urlopen

from spacy_reegat.output import write
from spacy_reegat.output.files import staged
from spacy_reegat.pipeline.corpus import read_annotated
from spacy_reegat.training.split import split_dev

SAMPLE = Path("assets/sample.jsonl")


def prepare_corpus(name: str, *, folder: Path = Path("corpus"), source: str = "") -> Path:
    """`source` is a folder that already holds the public files; without it they are downloaded.

    A corpus with no dev split of its own gets a seeded one from its training data.
    """
    corpora = json.loads(Path(__file__).with_name("corpora.json").read_bytes())
    if name == "sample":
        splits = dict(zip(("train", "test"), split_dev(read_annotated(SAMPLE))))
    elif name in corpora:
        splits = {
            split: read_annotated(fetch(entry, folder=folder / "downloads", source=source))
            for split, entry in corpora[name].items()
        }
    else:
        raise ValueError(f"There is no corpus '{name}'. Choose from: sample, {', '.join(corpora)}.")
    if "dev" not in splits:
        splits["train"], splits["dev"] = split_dev(splits["train"])
    for split, records in splits.items():
        write(records, folder / name / f"{split}.jsonl", overwrite=True)
    return folder / name


def ready_made_sources(*, folder: Path = Path("corpus"), source: str = "") -> Path:
    """The folder that has all the public files that the ready-made pipeline needs, checked."""
    corpora = json.loads(Path(__file__).with_name("corpora.json").read_text())
    entries = json.loads((Path(__file__).parent / "ready_made/sources.json").read_text())
    for entry in (*entries, *corpora["docred"].values(), *corpora["wiki80_small"].values()):
        fetch(entry, folder=folder / "downloads", source=source)
    return Path(source) if source else folder / "downloads"


def fetch(entry: Mapping[str, str], *, folder: Path, source: str = "") -> Path:
    """The local copy of a file. A download is kept only if its checksum is right."""
    source = source.strip('"')  # on Windows, `spacy project run` passes the quotes on
    path = (Path(source) if source else folder) / entry["path"]
    if source and not path.exists():
        path = Path(source) / path.name
    if source or path.exists():
        if not path.exists():
            raise FileNotFoundError(f"{source} holds neither {entry['path']} nor {path.name}.")
        _verify(path, entry["sha256"], origin=str(path))
        return path
    if not entry["url"]:
        raise ValueError(f"{entry['path']} has no public address. Name a folder that holds it.")
    with staged(path, overwrite=False) as draft:
        try:
            with urlopen(entry["url"], timeout=60) as response, draft.open("wb") as file:
                shutil.copyfileobj(response, file)
        except OSError as error:
            raise OSError(f"Could not download {entry['url']}: {error}") from error
        _verify(draft, entry["sha256"], origin=entry["url"])
    return path


def _verify(path: Path, expected: str, *, origin: str) -> None:
    found = hashlib.sha256(path.read_bytes()).hexdigest()
    if found != expected:
        raise ValueError(f"{origin} has the SHA-256 checksum {found}, not {expected}.")
