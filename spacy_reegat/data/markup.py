"""The text of an HTML, Markdown, PDF or DOCX file, with a blank line between paragraphs."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any
from zipfile import ZipFile

from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from ..extras import require
from .record import DataError
from .source import MAX_BYTES, Source

_BLOCKS = """address, article, aside, blockquote, button, caption, dd, details, div, dl, dt,
    fieldset, figcaption, figure, footer, form, h1, h2, h3, h4, h5, h6, header, hr, legend, li,
    main, ol, p, pre, section, summary, table, td, th, title, tr, ul"""
_NOT_PROSE = "script, style, template, noscript, iframe, svg, select, nav, rt, rp"
_FRONT_MATTER = re.compile(r"\A---[ \t]*\r?\n(?=[\w-]+:)(?s:.*?)^---[ \t]*\r?$", re.MULTILINE)
_PARAGRAPH, _LINE = "\u2029", "\u2028"
_PDF_HYPHEN = str.maketrans(dict.fromkeys("\x02\ufffe", "\xad"))


def html_text(html: str) -> str:
    tree = LexborHTMLParser(html)
    for node in reversed(tree.css(_NOT_PROSE)):
        node.decompose()
    for node in tree.css("pre, pre *"):
        for part in list(node.iter(include_text=True)):
            if part.is_text_node:
                part.replace_with((part.text_content or "").replace("\n", _LINE))
    for node in tree.css("br"):
        node.insert_after(_LINE)
    for node in tree.css(_BLOCKS):
        node.insert_before(_PARAGRAPH)
        node.insert_after(_PARAGRAPH)
    paragraphs = (
        "\n".join(" ".join(line.split()) for line in paragraph.split(_LINE)).strip()
        for paragraph in tree.text().split(_PARAGRAPH)
    )
    return "\n\n".join(filter(None, paragraphs))


def markdown_text(markdown: str) -> str:
    parser = MarkdownIt("commonmark", {"breaks": True, "maxNesting": 200}).enable(
        ["table", "strikethrough"]
    )
    return html_text(parser.render(_FRONT_MATTER.sub("", markdown)))


def docx_text(source: Source) -> str:
    with _reading(source, "mammoth", "a DOCX file") as (mammoth, file):
        if sum(part.file_size for part in ZipFile(file).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES:,} bytes")
        html = mammoth.convert_to_html(
            file, convert_image=lambda image: [], include_embedded_style_map=False
        ).value
    return html_text(html)


def pdf_text(source: Source) -> str:
    pages, scans = [], []
    with _reading(source, "pypdfium2", "a PDF") as (pdfium, file), pdfium.PdfDocument(file) as pdf:
        for number, page in enumerate(pdf, 1):
            with closing(page):
                pages.append(page.get_textpage().get_text_range().strip())
                if not pages[-1] and any(True for _ in page.get_objects()):
                    scans.append(str(number))
    advice = "Give it a text layer with an OCR tool, such as OCRmyPDF."
    if not any(pages):
        raise DataError(f"{source.name}: the PDF has no text, so it may be a scan. {advice}")
    if scans:
        where = f"page{'s' * (len(scans) > 1)} {', '.join(scans)}"
        warnings.warn(f"{source.name}: no text on {where}, as in a scan. {advice}", stacklevel=1)
    return "\n".join(filter(None, pages)).replace("\r\n", "\n").translate(_PDF_HYPHEN)


@contextmanager
def _reading(source: Source, library: str, kind: str) -> Iterator[tuple[Any, io.BytesIO]]:
    file = io.BytesIO(source.data)
    try:
        yield require(library, f"reading {kind}"), file
    except ImportError as error:
        raise DataError(f"{source.name}: {error}") from None
    except Exception as error:  # The libraries pass on the errors of all the parsers below them.
        raise DataError(f"{source.name}: this cannot be read as {kind} ({error}).") from None
