"""Every format's fixture states the same three facts."""

import codecs
import gzip
import json
import random
import re
import shutil
import zipfile
from pathlib import Path

import pytest
import spacy

from spacy_reegat import get_relations
from spacy_reegat.data import DataError, Report, read_docs, read_records, record_to_doc
from spacy_reegat.data.docs import doc_to_record
from spacy_reegat.data.formats import READERS
from spacy_reegat.output.records import write_spacy

FIXTURES = Path(__file__).parent / "fixtures"
FILES = {path.stem: path for path in sorted(FIXTURES.glob("*.*"))}
FILES["brat"] = FIXTURES / "brat" / "doc.ann"
FILES["chemprot"] = FIXTURES / "chemprot" / "dev_entities.tsv"
FACTS = [
    ("Acme", "based_in", "Zürich"),
    ("Ada Byron", "works_for", "Acme"),
    ("Lin", "worked_for", "Borel"),
]
QUOTING = {"jsonl", "prodigy", "label-studio", "brat", "pubtator", "csv", "ubiai", "chemprot"}
NLP = spacy.blank("en")


def facts(path, **options):
    docs = read_docs(path, NLP, **options)
    return sorted((r.head.text, r.label, r.tail.text) for doc in docs for r in get_relations(doc))


def save(folder, name, data):
    """Save under a name that says nothing of the format, unless it is one of a set of files."""
    path = folder / "export"
    if name in ("brat", "chemprot"):
        shutil.copytree(FIXTURES / name, folder, dirs_exist_ok=True)
        path = folder / FILES[name].name
    path.write_bytes(data)
    return path


def test_every_format_has_a_fixture():
    assert set(FILES) | {"spacy"} == set(READERS)


@pytest.mark.parametrize("name", FILES)
def test_format_is_recognised_or_named(name, tmp_path):
    report = Report()
    path = save(tmp_path, name, FILES[name].read_bytes())
    assert facts(path, report=report) == facts(path, format=name) == FACTS
    assert list(report.formats.values()) == [name]


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "change",
    [
        gzip.compress,
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n"),
        lambda data: data.replace(b"\n", b"  \n"),
        bytes.rstrip,
    ],
    ids=["gzip", "bom", "crlf", "blank-lines", "trailing-spaces", "no-last-line-end"],
)
def test_ordinary_variations_change_nothing(name, change, tmp_path):
    assert facts(save(tmp_path, name, change(FILES[name].read_bytes()))) == FACTS


@pytest.mark.parametrize("name", FILES)
def test_records_survive_a_docbin(name, tmp_path):
    records = list(read_records(FILES[name]))
    write_spacy(records, tmp_path / "export")
    assert list(read_records(tmp_path / "export")) == records


@pytest.mark.parametrize(
    ("name", "level", "judged"),
    [
        ("spert", "mention", None),
        ("semeval", "mention", None),
        ("csv", "mention", None),
        ("tacred", "mention", [(0, 1)]),
        ("opennre", "mention", [(0, 1)]),
        ("fewrel", "mention", [(0, 1)]),
        ("docred", "entity", None),
        ("pubtator", "entity", None),
        ("webnlg", "entity", None),
    ],
)
def test_kind_of_gold(name, level, judged):
    record = next(read_records(FILES[name]))
    assert (record.level, record.judged) == (level, judged)
    assert all(entity.cluster for entity in record.entities) == (level == "entity")


@pytest.mark.parametrize("name", FILES)
def test_a_zip_reads_as_its_folder(name, tmp_path):
    files = (FIXTURES / name).iterdir() if (FIXTURES / name).is_dir() else [FILES[name]]
    with zipfile.ZipFile(tmp_path / "download", "w", zipfile.ZIP_DEFLATED) as archive:
        for file in files:
            archive.write(file, f"corpus/{file.name}")
            archive.writestr(f"__MACOSX/corpus/._{file.name}", b"\xff")
    assert facts(tmp_path / "download") == facts(tmp_path / "download", format=name) == FACTS


def test_folder_reads_each_file_and_names_the_others(tmp_path):
    shutil.copytree(FIXTURES, tmp_path / "all")
    (tmp_path / "all" / "notes.txt").write_text("Ask Lin about the labels.")
    (tmp_path / "all" / ".hidden.json").write_text("{")
    report = Report()
    assert facts(tmp_path / "all", report=report) == sorted(FACTS * len(FILES))
    assert report.places["file in no known format: left out"] == [f"{tmp_path}/all/notes.txt"]


ODD_VALUES = [None, True, -1, 0, 3, 10**30, 1.5, "", " ", "x", "\ud800", [], [[]], [1], {}, [{}]]


def mutate_json(value, rng):
    """Delete, repeat or replace one part."""
    parent = None
    while isinstance(value, dict | list) and value and (parent is None or rng.random() < 0.85):
        parent = value
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value = parent[key]
    action = rng.random()
    if action < 0.2:
        del parent[key]
    elif action < 0.3 and isinstance(parent, list):
        parent.append(value)
    elif action < 0.6 and type(value) is int:
        parent[key] += rng.choice([-2, -1, 1, 2])
    else:
        parent[key] = rng.choice(ODD_VALUES)


def mutate(data, rng):
    if data[:1] in b"[{" and rng.random() < 0.7:
        items = json.loads(data) if data[:1] == b"[" else list(map(json.loads, data.splitlines()))
        mutate_json(items, rng)
        return json.dumps(items).encode()
    if rng.random() < 0.3 and (numbers := list(re.finditer(rb"\d+", data))):
        start, end = rng.choice(numbers).span()
        return data[:start] + str(rng.choice([0, 1, 20, 99, 10**20])).encode() + data[end:]
    start = rng.randrange(len(data))
    end = start + rng.choice([0, 0, 1, 1, 5, len(data)])
    insert = rng.choice([b"", b"", b"\t", b"\n", b'"', b",", b"|", b"-", b"9", b"\x00", b"\xff"])
    return data[:start] + insert + data[end:]


@pytest.mark.parametrize("name", READERS)
def test_mutated_file_gives_sound_records_or_a_clear_error(name, tmp_path):
    original = FILES.get(name, tmp_path / "original.spacy")
    if name == "spacy":
        write_spacy(read_records(FILES["docred"]), original)
    rng, refused = random.Random(name), 0
    for _ in range(200):
        data = mutate(original.read_bytes(), rng)
        path, report = save(tmp_path, name, data), Report()
        try:
            records = list(read_records(path, format=rng.choice([None, name]), report=report))
        except DataError as error:
            assert str(error).startswith(str(path)), data
            refused += 1
            continue
        for record in records:
            assert doc_to_record(record_to_doc(record, NLP)) == record, data
            if name in QUOTING and not report.notes:
                for entity in record.entities:
                    words = record.text[entity.start : entity.end]
                    assert is_named(words, data), data
    assert refused


def test_mutated_zip_gives_the_same_facts_or_a_clear_error(tmp_path):
    path = Path(shutil.make_archive(tmp_path / "a", "zip", FIXTURES / "chemprot"))
    original, rng = path.read_bytes(), random.Random(0)
    for _ in range(300):
        data = bytearray(original)
        data[rng.randrange(len(data))] = rng.randrange(256)
        path.write_bytes(data[: rng.choice([None, None, rng.randrange(len(data))])])
        try:
            assert facts(path) == FACTS
        except DataError as error:
            assert str(error).startswith(str(path))


def is_named(words, data):
    """Whether the file has these words as a field of their own, not only inside its text."""
    text = data.decode().replace("\\u00fc", "ü")
    unharmed = {name for head, _, tail in FACTS for name in (head, tail)}
    return words in unharmed or re.search(rf'["\t,]{re.escape(words)}["\t,\n]', text)
