import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_reegat.data import DataError, Entity, Record, read_records
from spacy_reegat.data.parts import join, split
from spacy_reegat.extraction.inputs import Inputs


def read(*arguments, **options):
    return [
        str(task) if isinstance(task, DataError) else (task[0].id, task[0].text, task[0].meta)
        for task in Inputs(list(map(str, arguments)), **options)
    ]


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.csv", 'id,body,year\n7,"Zoë, ""Z""\nleft",1999\n'.encode()),
        ("a.CSV", '\ufeffID;Body ;year;\r\n;;;\r\n7;"Zoë, ""Z""\nleft";1999;\r\n\r\n'.encode()),
        ("a.csv", 'Our notes\n\nid, body, year\n7, "Zoë, ""Z""\nleft", 1999'.encode()),
        ("a.tsv.gz", gzip.compress('id\tbody\tyear\n7\t"Zoë, ""Z""\nleft"\t1999'.encode())),
        ("a.jsonl", b'\xef\xbb\xbf\r\n{"id":"7","body":"Zo\\u00eb, \\"Z\\"\\nleft","year":"1999"}'),
        ("a.json", b'[\n{"id":"7",\n"body":"Zo\\u00eb, \\"Z\\"\\nleft","meta":{"year":"1999"}}]'),
    ],
    ids=["plain", "excel", "typed", "gzip", "jsonl", "json"],
)
def test_files_as_people_save_them(tmp_path, name, data):
    (tmp_path / name).write_bytes(data)
    assert read(name, text_field="body") == [("7", 'Zoë, "Z"\nleft', {"year": "1999"})]


def test_bad_lines_are_named_and_the_rest_go_on(tmp_path):
    lines = [b'{"text": "a"}', b'{"text": ', b'{"text": "caf\xe9"}', b"", b'{"body": "b"}', b"[1]"]
    lines += [b'{"text": null}', b"[" * 10**5, b'{"text":"x","entities":[{"start":0,"end":9}]}']
    (tmp_path / "a.jsonl").write_bytes(b"\n".join([*lines, b'{"text": "z"}']))
    first, *errors, last = read("a.jsonl")
    assert (first[1], last[1]) == ("a", "z")
    causes = {
        2: "JSON",
        3: "UTF-8",
        5: "--text-field",
        6: "object",
        7: "string",
        8: "deep",
        9: "0-9",
    }
    for error, (line, cause) in zip(errors, causes.items(), strict=True):
        assert error.startswith(f"a.jsonl, line {line}: ") and cause in error


def test_bad_rows_are_named_and_the_rest_go_on(tmp_path):
    (tmp_path / "a.csv").write_text('text\n"a\nb"\nc, d\ne\n"f\ng\n')
    first, cells, third, quotes = read("a.csv")
    assert (first[1], third[1]) == ("a\nb", "e")
    assert cells.startswith("a.csv, line 4: the row has 2 cells")
    assert quotes.startswith("a.csv, line 6: the quotes from here to line 7")


def test_a_bad_file_does_not_stop_the_next(tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_reegat.data.source.MAX_CHARACTERS", 100)
    (tmp_path / "a.csv").write_text("body\nx\n")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress(b"some words")[:-9])
    (tmp_path / "c.txt").write_text("words", encoding="utf-16")
    (tmp_path / "d.jsonl").write_text("x" * 101)
    (tmp_path / "e.txt").write_text("fine")
    *errors, last = read(".")
    for error, cause in zip(errors, ["--text-field", "damaged", "UTF-8", "100 char"], strict=True):
        assert cause in error
    assert last == ("e.txt", "fine", {})


def test_fields_of_another_shape_become_metadata(tmp_path):
    other = {"id": 1.5, "entities": {"urls": []}, "level": "INFO", "tokens": 12, "meta": "m"}
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "a", **other}))
    assert read("a.jsonl") == [(None, "a", other)]


def test_folders_are_read_in_order_without_the_output(tmp_path):
    for name in ("b/2.txt", "b/1.md", "a.txt", ".hidden.txt", "out.jsonl", "scan.png"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(b"x\r\ny")
    inputs = Inputs(["."], skip=[tmp_path / "out.jsonl"])
    assert [task.record.id for task in inputs] == ["a.txt", "b/1.md", "b/2.txt"]
    assert list(inputs.report.places.values()) == [["scan.png"]]
    assert inputs.position == inputs.size == 12
    assert read("a.txt") == [("a.txt", "x\r\ny", {})]
    assert read("a.txt", format="lines") == [("a.txt:1", "x", {}), ("a.txt:2", "y", {})]


def test_a_mistyped_file_is_not_taken_for_text():
    long = "Ada joined Acme. " * 100
    assert read(long, texts=["Ada"]) == [(None, long, {}), (None, "Ada", {})]
    for name in ("notes", "my notes.txt"):
        with pytest.raises(FileNotFoundError, match="--text"):
            read(name)


@pytest.mark.parametrize(
    ("data", "texts"),
    [
        (b"a\nb", ["a\nb"]),
        (b"[1] a", ["[1] a"]),
        (b' [\n{"text": "a"}, "b"]', ["a", "b"]),
        (gzip.compress(b'{"text": "a"}\n{"text": "b"}'), ["a", "b"]),
    ],
    ids=["text", "bracket", "array", "gzipped jsonl"],
)
def test_standard_input(monkeypatch, data, texts):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
    assert [text for _, text, _ in read("-")] == texts


@settings(derandomize=True, max_examples=100, deadline=None)
@given(st.text("ab .\n。", min_size=1, max_size=80), st.integers(2, 30), st.data())
def test_parts_cover_the_text_and_keep_entities_whole(text, limit, data):
    starts = data.draw(st.lists(st.integers(0, len(text) - 1), max_size=4, unique=True))
    record = Record(text, [Entity(start, min(start + 3, len(text)), "X") for start in starts])
    parts = list(split(record, limit))
    assert "".join(part.text for _, part in parts) == text
    assert all(e.end <= len(part.text) for _, part in parts for e in part.entities)
    assert all(len(part.text) <= limit or part.entities for _, part in parts)
    assert sum(len(part.entities) for _, part in parts) == len(starts)
    assert join(record, parts) == record


@pytest.mark.parametrize("name", ["My Articles/", "My Articles/2024", "~/My Files", "a scan.pdf"])
def test_a_missing_path_with_a_space_is_not_taken_for_text(name):
    with pytest.raises(FileNotFoundError):
        read(name)
    for text in ("Ada joined AC/DC.", "Ada joined Booking.com"):
        assert read(text) == [(None, text, {})]


def test_quotes_in_a_tsv_swallow_no_rows(tmp_path):
    texts = ['"Go, she said', "plain", 'and left"', '"Yes," he said', '"The end']
    rows = [f"{number}\t{text}\n" for number, text in enumerate(texts)]
    rows.insert(4, 'x\t"two\nlines, ""quoted"""\n')
    (tmp_path / "a.tsv").write_text("id\ttext\n" + "".join(rows))
    assert [text for _, text, _ in read("a.tsv")] == [*texts[:4], 'two\nlines, "quoted"', texts[4]]


def test_an_entity_type_is_its_label(tmp_path):
    entities = [{"start": 0, "end": 3, "type": "PER"}]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Ada", "entities": entities}))
    assert [task.record.entities for task in Inputs(["a.jsonl"])] == [[Entity(0, 3, "PER")]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(tmp_path, encoding):
    files = {
        "a.txt": "Zoë",
        "b.csv": "text\nZoë",
        "c.json": '[{"text": "Zoë"}]',
        "d": '{"text": "Zoë"}',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding)
        assert "--encoding" in read(name)[0]
        assert [text for _, text, _ in read(name, encoding=encoding)] == ["Zoë"]
    (tmp_path / "e.csv").write_text("text,head,tail,label\nZoë of Acme,Zoë,Acme,in", encoding)
    assert [r.text for r in read_records("e.csv", encoding=encoding)] == ["Zoë of Acme"]


def test_linked_folders_are_read_once(tmp_path):
    for folder in ("in", "elsewhere"):
        (tmp_path / folder).mkdir()
    (tmp_path / "elsewhere/a.jsonl").write_text('{"text": "a"}')
    links = {"a": "../elsewhere", "b": "../elsewhere", "c": ".", "d": "..", "e": "e"}
    for name, target in links.items():
        (tmp_path / "in" / name).symlink_to(target)
    assert len(list(inputs := Inputs(["in"]))) == 1 and inputs.report.notes.total() == 4
    assert len(list(read_records("in"))) == 1
