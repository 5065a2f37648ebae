"""Which of a document's names stand for the same entity."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from .countries import country
from .short_names import (
    FIRM_WORDS,
    PLACE_WORDS,
    Name,
    abbreviates,
    acronyms,
    organization_fit,
    other_fit,
    person_fit,
    place_fit,
)
from .spelling import has_legal_form, name_key, normal

__all__ = ["group_names", "name_key"]

_FITS = {"PER": person_fit, "ORG": organization_fit, "LOC": place_fit, "MISC": other_fit}
_HEADLINE = 3
"""About how many names a headline has."""
_MAX_RIVALS = 32
"""How many full names with one word in common are compared, which keeps the time linear."""


@dataclass(eq=False)
class _Spelling:
    kind: str
    words: Name
    first: int
    texts: list[str] = field(default_factory=list)
    owners: list["_Spelling"] = field(default_factory=list)
    """The full names that this one can be short for."""


def group_names(names: Sequence[tuple[str, str]]) -> list[int]:
    """A group number, counted from 0, for each (text, kind) in the order of the text.

    A kind is "PER", "ORG", "LOC", "TIME", "NUM", "MISC", or "" if unknown. A short name that fits
    several full ones goes to the document's first person, else to the one last mentioned.
    """
    spellings = _read(names)
    _find_owners(spellings)
    main = next((s for s in spellings if s.kind == "PER" and not s.owners), None)
    last_seen: dict[_Spelling, int] = {}
    numbers: dict[_Spelling, int] = {}
    groups = []
    for position, spelling in enumerate(spellings):
        owner = max(
            spelling.owners or [spelling], key=lambda s: (s is main, last_seen.get(s, -s.first - 1))
        )
        last_seen[owner] = position
        groups.append(numbers.setdefault(owner, len(numbers)))
    return groups


def _read(names: Sequence[tuple[str, str]]) -> list[_Spelling]:
    """Each mention's spelling, which mentions with one key and kind share."""
    known = {normal(text): kind for text, kind in dict.fromkeys(names) if kind}
    by_key: dict[tuple[str, Name], _Spelling] = {}
    by_name: dict[tuple[str, str], _Spelling] = {}
    for position, (text, given) in enumerate(names):
        if (text, given) not in by_name:
            kind = given or known.get(normal(text)) or _guess_kind(text)
            words = tuple(_without_accents(name_key(text, kind)).split()) or ("",)
            spelling = by_key.setdefault((kind, words), _Spelling(kind, words, position))
            spelling.texts.append(text)
            by_name[text, given] = spelling
    return [by_name[text, kind] for text, kind in names]


def _guess_kind(text: str) -> str:
    """A single word stays unknown, and can be short for a name of any kind."""
    words = normal(text).split()
    if any(map(str.isdigit, text)):
        return "NUM"
    if has_legal_form(text) or not FIRM_WORDS.isdisjoint(words):
        return "ORG"
    if country(" ".join(words)) or not PLACE_WORDS.isdisjoint(words):
        return "LOC"
    if len(words) < 2:
        return ""
    return "MISC" if {"of", "for", "and", "new", "north", "south"} & set(words) else "PER"


def _find_owners(mentions: list[_Spelling]) -> None:
    """From the longest name down, so that two full names never meet through a short one."""
    by_word: dict[str, list[_Spelling]] = defaultdict(list)
    by_initials: dict[str, list[_Spelling]] = defaultdict(list)
    spellings = dict.fromkeys(mentions)
    in_capitals = set(filter(_could_be_initials, spellings))
    for spelling in sorted(spellings, key=lambda s: (-len(s.words), -len("".join(s.words)))):
        words = spelling.words
        if spelling.kind in ("TIME", "NUM") or not words[0]:
            continue
        if spelling in in_capitals:
            spelling.owners = _spelled_out(spelling, by_initials[words[0]], mentions)
        if not spelling.owners:
            rarest = min((by_word[word[:5]] for word in words), key=lambda x: len(x) or 1e9)
            fits = {full: _fit(spelling, full) for full in rarest[:_MAX_RIVALS]}
            best = max(fits.values(), default=0)
            spelling.owners = [full for full, fit in fits.items() if fit == best > 0]
        if not spelling.owners:
            for stem in {word[:5] for word in words}:
                by_word[stem].append(spelling)
        if in_capitals:
            written = (tuple(normal(text).split()) for text in spelling.texts)
            for initials in {a for name in (words, *written) for a in acronyms(name)}:
                by_initials[initials].append(spelling)


def _could_be_initials(spelling: _Spelling) -> bool:
    return len(spelling.words) == 1 and any(sum(map(str.isupper, t)) > 1 for t in spelling.texts)


def _spelled_out(
    acronym: _Spelling, with_initials: list[_Spelling], mentions: list[_Spelling]
) -> list[_Spelling]:
    """The names with these initials, or else the one just before, as in "Name (Acronym)"."""
    before = mentions[max(acronym.first - 1, 0)]
    found = with_initials[:_MAX_RIVALS]
    is_defined = before is not acronym and len("".join(before.words)) > len(acronym.words[0])
    if not found and is_defined and abbreviates(acronym.words[0], before.words):
        found = [before]
    if len(acronym.words[0]) == 2 and acronym.kind in ("LOC", "PER"):
        found = [full for full in found if full.kind == acronym.kind and full is not before]
    return [
        owner
        for full in found
        if acronym.kind in ("", full.kind) or {acronym.kind, full.kind} <= {"ORG", "LOC", "MISC"}
        if full.kind not in ("TIME", "NUM")
        for owner in full.owners[:1] or [full]
    ]


def _fit(short: _Spelling, full: _Spelling) -> int:
    # An entity recognizer often takes a bare surname or firm's name for MISC.
    is_vague = not short.kind or short.kind == "MISC" and full.kind in ("PER", "ORG")
    if not (is_vague or short.kind == full.kind) or full.kind not in _FITS:
        return 0
    if full.kind != "PER" and country(" ".join(short.words)):
        return 0
    fit = _FITS[full.kind](short.words, full.words)
    if full.kind != "ORG" or len(short.words) == len(full.words):
        return fit
    # A firm is named in full first, but for a headline. A later, longer name is a subsidiary's.
    is_late = short.first < full.first and (full.first > _HEADLINE or len(short.words) > 1)
    return 0 if has_legal_form(short.texts[0]) or is_late and fit < 3 else fit


def _without_accents(text: str) -> str:
    if text.isascii():
        return text
    return "".join(c for c in unicodedata.normalize("NFD", text) if not "\u0300" <= c <= "\u036f")
