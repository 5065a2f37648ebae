"""ChemProt and DrugProt: three tables with no header, of abstracts, entities and relations."""

import re
from collections.abc import Iterator

from ..draft import Draft
from ..fields import brief
from ..record import DataError, Record
from ..report import DOC, Note, Report
from ..source import Source

NEEDS = (
    "ChemProt's format needs NAME_abstracts.tsv, NAME_entities.tsv and NAME_relations.tsv side by "
    "side, with tabs, no quoting and no header."
)

_ABSTRACTS = ("abstracts", "abstracs")  # DrugProt's own files have the second spelling
TABLE_NAME = re.compile(r"(.*)(abstract?s|entities|relations)(.*\.(?i:tsv)(?:\.gz)?)")
_ENTITY = re.compile(r"([^\t]+)\t([^\t]+)\t(\d{1,12})\t(\d{1,12})\t(.*)")
_RELATION = re.compile(r"(?:[^\t]+\t[^\t]+\t)?([^\t]+)\tArg1:(\S+) *\tArg2:(\S+)")


def abstracts_of(source: Source) -> Source | None:
    """The file of abstracts, if this is one of the three and the entities are there too."""
    abstracts = _table(source, *_ABSTRACTS)
    return abstracts if _table(source, "entities") else None


def is_chemprot(source: Source, first_line: str) -> bool:
    """Tables with a header may have the same names."""
    return abstracts_of(source) is not None and bool(re.match(r"\d+\t.*\t", first_line))


def read_chemprot(source: Source, report: Report) -> Iterator[Record]:
    """Offsets count the title, one character, and then the abstract."""
    abstracts, entities, relations = (
        _table(source, *names) for names in (_ABSTRACTS, ["entities"], ["relations"])
    )
    if not (abstracts and entities and relations):
        raise DataError(f"{source.name}: {NEEDS}")
    drafts: dict[str, Draft] = {}
    for place, line in abstracts.lines():
        name, *passages = line.split("\t", 2)
        if len(passages) < 2 or name.strip() in drafts:
            cause = f"expected a new id, a title and an abstract, not {brief(line)}."
            Note(report, place).fault(DOC, cause)
        else:
            record = Record("\n".join(passages), id=name.strip(), place=place)
            drafts[name.strip()] = Draft(record, Note(report, place))
    for draft, place, row in _rows(entities, drafts, "entity", report):
        with draft.entity(place=place):
            if not (match := _ENTITY.fullmatch(row)):
                raise DataError(f"expected an id, a type, two offsets and words: {brief(row)}.")
            with draft.entity(match[1].strip(), match[2], place) as add:
                add((int(match[3]), int(match[4])), words=match[5])
    for draft, place, row in _rows(relations, drafts, "relation", report):
        with draft.relation(place=place):
            if not (match := _RELATION.fullmatch(row)):
                raise DataError(f"expected a label, Arg1:ID and Arg2:ID: {brief(row)}.")
            draft.relate(match[2], match[3], match[1], place)
    yield from (draft.finish() for draft in drafts.values())


def _table(source: Source, *words: str) -> Source | None:
    if not (match := TABLE_NAME.fullmatch(source.path.name)):
        return None
    return next(filter(None, (source.beside(match[1] + word + match[3]) for word in words)), None)


def _rows(
    table: Source, drafts: dict[str, Draft], kind: str, report: Report
) -> Iterator[tuple[Draft, str, str]]:
    for place, line in table.lines():
        name, _, row = line.strip().partition("\t")
        if name.strip() in drafts:
            yield drafts[name.strip()], place, row
        else:
            Note(report, place).fault(kind, f"there is no abstract {brief(name)}.")
