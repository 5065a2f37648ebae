import gzip
import io
import sys
import zipfile

import pytest

from spacy_reegat.data import DataError
from spacy_reegat.data.source import Source
from spacy_reegat.data.texts import Texts

TEXT = "Pell & Sons\n\nMarta Ruiz leads Halden Paper, of Vigo.\n\nOslo\n\nBergen"
HTML = """<!DOCTYPE html><style>p {}</style><nav><ul><li>Home<svg></svg></ul></nav>
<h1>Pell &amp; Sons</h1><!-- draft --><script>Ada()</script><noscript>Ada</noscript>
<p><b>Marta</b>&nbsp;<b>Ru</b>iz
   leads <a href="x">Halden Paper</a>, of Vigo.<table><tr><td>Oslo<td>Bergen</table>"""
MARKDOWN = """---
title: x
---
# Pell &amp; Sons
<b>Marta</b> *Ruiz* leads [Halden Paper](a_(b).md "Firm"), of [Vigo][1].![photo](x.png)

| Oslo | Bergen |
|---|---|

[1]: vigo.md
"""


def docx():
    def paragraph(*runs):
        parts = (f'<w:r><w:t xml:space="preserve">{run}</w:t></w:r>' for run in runs)
        return f"<w:p>{''.join(parts)}</w:p>"

    cells = "".join(f"<w:tc>{paragraph(name)}</w:tc>" for name in ("Oslo", "Bergen"))
    body = paragraph("Pell &amp; Sons") + paragraph("Marta Ru", "iz leads Halden Paper, of Vigo.")
    with zipfile.ZipFile(data := io.BytesIO(), "w") as file:
        file.writestr(
            "word/document.xml",
            '<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">'
            f"<w:body>{body}<w:tbl><w:tr>{cells}</w:tr></w:tbl></w:body></w:document>",
        )
    return data.getvalue()


def pdf(*pages):
    """Each page is its lines, or None for one that holds only a picture."""
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    kids = " ".join(f"{3 + 2 * i} 0 R" for i in range(len(pages)))
    parts = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Count {len(pages)}/Kids[{kids}]>>"]
    for lines in pages:
        shown = "".join(f"({line})' " for line in lines or ())
        drawn = f"BT /F 12 Tf 14 TL 50 700 Td {shown}ET" if lines else "0 0 99 99 re f"
        parts += [
            f"<</Type/Page/Parent 2 0 R/MediaBox[0 0 600 800]/Resources{font}"
            f"/Contents {len(parts) + 2} 0 R>>",
            f"<</Length {len(drawn)}>>stream\n{drawn}\nendstream",
        ]
    objects = "".join(f"{number} 0 obj\n{part}\nendobj\n" for number, part in enumerate(parts, 1))
    return f"%PDF-1.4\n{objects}trailer<</Root 1 0 R>>\n%%EOF".encode()


def read(path, data, encoding="utf-8", **options):
    path.write_bytes(data)
    [result] = Texts(Source(path, encoding), **options)
    return str(result) if isinstance(result, DataError) else result.record.text


@pytest.mark.parametrize(
    ("name", "data", "encoding"),
    [
        ("a.html", HTML.encode(), "utf-8"),
        ("A.HTM", HTML.replace("\n", "\r\n").encode("utf-16"), "utf-16"),
        ("page", HTML.encode("utf-8-sig"), "utf-8"),
        ("a.md", MARKDOWN.encode(), "utf-8"),
        ("a.markdown.gz", gzip.compress(MARKDOWN.replace("\n", "\r\n").encode()), "utf-8"),
        ("a.docx", docx(), "utf-8"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_markup_gives_its_text(tmp_path, name, data, encoding):
    assert read(tmp_path / name, data, encoding) == TEXT


def test_line_breaks_stay_and_markdown_can_be_read_as_it_is(tmp_path):
    assert read(tmp_path / "a.html", b"A<br>B<pre>C\n\n<b>D\nE</b></pre>") == "A\nB\n\nC\n\nD\nE"
    assert read(tmp_path / "a.md", b"A\nB\n\n---\n\nC") == "A\nB\n\nC"
    assert read(tmp_path / "a.md", MARKDOWN.encode(), format="text") == MARKDOWN


def test_a_pdf_gives_its_lines_and_names_its_scanned_pages(tmp_path):
    data = pdf(["Marta Ruiz leads Hal-", "den Paper,"], None, ["of Vigo."])
    with pytest.warns(UserWarning, match="a.pdf: no text on page 2, as in a scan"):
        text = read(tmp_path / "a.pdf", data)
    assert text == "Marta Ruiz leads Hal\xadden Paper,\nof Vigo."


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("a.pdf", pdf(None), "a.pdf: the PDF has no text, so it may be a scan"),
        ("a.pdf", b"", "a.pdf: this cannot be read as a PDF"),
        ("a.docx", docx()[:-30], "a.docx: this cannot be read as a DOCX file"),
        ("a.html", "<p>Société".encode("cp1252"), "--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named(tmp_path, name, data, message):
    assert message in read(tmp_path / name, data)


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    message = "a.pdf: reading a PDF needs pypdfium2, which is in the 'documents' extra"
    assert message in read(tmp_path / "a.pdf", pdf(["Oslo"]))
