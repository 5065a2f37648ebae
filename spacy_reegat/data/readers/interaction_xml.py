"""The XML of the DDI corpus and of the protein interaction corpora, such as AIMed and BioInfer."""

import re
from collections.abc import Iterator
from functools import partial
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..draft import Draft
from ..fields import brief
from ..offsets import Range
from ..record import DataError, Record
from ..report import DOC, Note, Report
from ..source import Source
from . import checked

_START = re.compile(r"\s*<.*?<sentence\s[^>]*?\btext\s*=", re.DOTALL)
_OFFSETS = re.compile(r"\d{1,12}-\d{1,12}([;,]\d{1,12}-\d{1,12})*")
_UNNAMED = "interaction"


def is_interaction_xml(source: Source) -> bool:
    return bool(
        _START.match(source.data[:10_000].decode(source.encoding, "ignore").lstrip("\ufeff"))
    )


def read_interaction_xml(source: Source, report: Report) -> Iterator[Record]:
    try:
        root = _parse(source)
    except DataError as error:
        if source.data.count(b"<document") > 1:
            raise
        report.fault(DOC, str(error))
        return
    extra = _end_correction(root)
    for number, document in enumerate(list(root.iter("document")) or [root], 1):
        note = Note(report, f"{source.name}, document {document.get('id', number)}")
        yield from checked(note, partial(_read_document, document, extra))


def _parse(source: Source) -> Element:
    if "<!ENTITY" in source.text:
        raise DataError(f"{source.name}: XML that declares entities of its own is not read.")
    try:
        return ElementTree.fromstring(source.text.lstrip())
    except ElementTree.ParseError as error:
        raise DataError(f"{source.name}: this is not valid XML ({error}).") from None


def _end_correction(root: Element) -> int:
    """An end is the last character, as in DDI, unless more words are as long as the next makes
    them, as in the files that TEES writes.
    """
    votes = [0, 0]
    for entity in root.iter("entity"):
        if _OFFSETS.fullmatch(entity.get("charOffset", "")) and "text" in entity.attrib:
            start, end = _pieces(entity, 0)[0]
            if (extra := len(entity.attrib["text"]) - (end - start)) in (0, 1):
                votes[extra] += 1
    return int(votes[1] >= votes[0])


def _read_document(document: Element, extra: int, note: Note) -> Record:
    """Its sentences are joined into one text."""
    draft = Draft(Record("", id=document.get("id")), note)
    texts: list[str] = []
    sentences, start = [], 0
    for sentence in document.iter("sentence"):
        if (text := sentence.get("text")) is None:
            raise DataError(f"the sentence {brief(sentence.get('id'))} has no text.")
        for entity in sentence.iter("entity"):
            with draft.entity(entity.get("id"), entity.get("type")) as add:
                pieces = _pieces(entity, extra)
                if max(end for _, end in pieces) > len(text):
                    raise DataError(f"the entity {brief(entity.get('id'))} runs past its sentence.")
                add(*((start + s, start + e) for s, e in pieces), words=entity.get("text"))
        sentences.append((start, start + len(text)))
        texts.append(text if text[-1:].isspace() else text + " ")
        start += len(texts[-1])
    draft.record.text, draft.record.sentences = "".join(texts), sentences
    for link in document.iter():
        if link.tag in ("pair", "ddi", "interaction"):
            with draft.relation(
                link.get("e1"), link.get("e2"), link.get("type", _UNNAMED)
            ) as relate:
                if _holds(link):
                    relate()
    return draft.finish()


def _pieces(entity: Element, extra: int) -> list[Range]:
    if not _OFFSETS.fullmatch(offsets := entity.get("charOffset", "")):
        raise DataError(f"charOffset must be like 0-5 or 0-5;9-12, not {brief(offsets)}.")
    return [(int(start), int(end) + extra) for start, end in re.findall(r"(\d+)-(\d+)", offsets)]


def _holds(link: Element) -> bool:
    """A `pair` is a candidate, with its answer. The other elements list only true ones."""
    answer = link.get("ddi", link.get("interaction", "" if link.tag == "pair" else "true"))
    if answer.lower() not in ("true", "false"):
        raise DataError(f"the pair {brief(link.get('id'))} is marked neither true nor false.")
    return answer.lower() == "true"
