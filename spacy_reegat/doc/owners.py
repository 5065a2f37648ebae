"""The spellings of a document's names, and the full names that each can be short for."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from .countries import country
from .person_names import FORMAL_NAMES, person_fit
from .short_names import (
    FIRM_WORDS,
    PLACE_WORDS,
    acronyms,
    is_generic,
    organization_fit,
    other_fit,
    place_fit,
)
from .spelling import Name, has_legal_form, legal_form, name_words, normal

_FITS = {"PER": person_fit, "ORG": organization_fit, "LOC": place_fit, "MISC": other_fit}
MAX_RIVALS = 32
"""How many names with a word or its start in common are compared, which keeps the time linear."""


@dataclass(eq=False)
class Spelling:
    kind: str
    words: Name
    first: int
    texts: list[str] = field(default_factory=list)
    owners: list["Spelling"] = field(default_factory=list)
    """The full names that this one can be short for."""


def read_spellings(names: Sequence[tuple[str, str]]) -> list[Spelling]:
    """Each mention's spelling, which mentions with the same words and kind share.

    "Pell Ltd" and "Pell GmbH" are two firms, and a bare "Pell" is the first.
    """
    known = {normal(text): kind for text, kind in dict.fromkeys(names) if kind}
    by_key: dict[tuple[str, Name, str], Spelling] = {}
    forms: dict[Name, str] = {}
    by_name: dict[tuple[str, str], Spelling] = {}
    for position, (text, given) in enumerate(names):
        if (text, given) not in by_name:
            kind = given or known.get(normal(text)) or guess_kind(text)
            words = name_words(text, kind)
            form = legal_form(text) if kind == "ORG" else ""
            is_other = form and forms.setdefault(words, form) != form
            key = kind, words, form if is_other else ""
            spelling = by_key.setdefault(key, Spelling(kind, words, position))
            spelling.texts.append(text)
            by_name[text, given] = spelling
    return [by_name[text, kind] for text, kind in names]


def find_owners(
    mentions: Sequence[Spelling], apart: Collection[frozenset[Spelling]], headline: int
) -> None:
    """From the longest name down, so that two full names never meet through a short one."""
    by_word: dict[str, list[Spelling]] = defaultdict(list)
    by_initials: dict[str, list[Spelling]] = defaultdict(list)
    spellings = [s for s in dict.fromkeys(mentions) if s.kind not in ("TIME", "NUM") and s.words[0]]
    in_capitals = set(filter(_could_be_initials, spellings))
    for spelling in sorted(spellings, key=lambda s: (-len(s.words), -len("".join(s.words)))):
        words = spelling.words
        if spelling in in_capitals:
            letters = "".join(word for word in words if word != "and")
            spelling.owners = _spelled_out(spelling, by_initials[letters])
        if not spelling.owners:
            starts = [w[:5] for word in words for w in (word, *FORMAL_NAMES.get(word, ()))]
            rarest = min((by_word[start] for start in starts), key=lambda x: len(x) or 1e9)
            rivals = rarest[:MAX_RIVALS]
            if spelling.kind != "PER" or len(words) > 1:
                rivals = [full for full in rivals if frozenset((full, spelling)) not in apart]
            fits = {full: _fit(spelling, full, headline) for full in rivals}
            best = max(fits.values(), default=0)
            spelling.owners = [full for full, fit in fits.items() if fit == best > 0]
            if spelling.kind != "PER" and best < 3 and len(spelling.owners) > 1:
                spelling.owners = []  # the "Pell" of "Pell Air" and "Pell Mills" is their parent
        if not spelling.owners:
            for stem in {word[:5] for word in words}:
                by_word[stem].append(spelling)
        if in_capitals:
            written = (tuple(normal(text).split()) for text in spelling.texts)
            for initials in {a for name in (words, *written) for a in acronyms(name)}:
                by_initials[initials].append(spelling)


def guess_kind(text: str) -> str:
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


def _could_be_initials(spelling: Spelling) -> bool:
    is_short = len(spelling.words) == 1 or spelling.words[1:2] == ("and",)
    return is_short and any(sum(map(str.isupper, t)) > 1 and " " not in t for t in spelling.texts)


def _spelled_out(acronym: Spelling, with_initials: list[Spelling]) -> list[Spelling]:
    found = with_initials[:MAX_RIVALS]
    if len(acronym.words[0]) == 2 and acronym.kind in ("LOC", "PER"):
        found = [full for full in found if full.kind == acronym.kind]
        found = [full for full in found if full.first != acronym.first - 1]  # New Town, NT
    return [
        owner
        for full in found
        if acronym.kind in ("", full.kind) or {acronym.kind, full.kind} <= {"ORG", "LOC", "MISC"}
        if full.kind not in ("TIME", "NUM")
        for owner in full.owners[:1] or [full]
    ]


def _fit(short: Spelling, full: Spelling, headline: int) -> int:
    # An entity recognizer often takes a bare surname for MISC.
    is_vague = not short.kind or short.kind == "MISC" and full.kind == "PER"
    if not (is_vague or short.kind == full.kind) or full.kind not in _FITS:
        return 0
    if full.kind != "PER" and country(" ".join(short.words)):
        return 0
    if full.kind == "ORG" and has_legal_form(short.texts[0]):
        return 0
    fit = _FITS[full.kind](short.words, full.words)
    if full.kind == "PER" and fit > 1 and f"-{short.texts[0]}" in full.texts[0]:
        fit = 1  # "Lund" is Ola Lund rather than Ann Berg-Lund
    is_in_order = short.first > full.first or short.first < headline <= full.first < headline + 6
    return fit if fit and (is_in_order or _can_come_first(short, full, fit)) else 0


def _can_come_first(short: Spelling, full: Spelling, fit: int) -> bool:
    """A name is given in full first, but for a headline. A later, longer one is more often that of
    a subsidiary, of a town's province, or of a child whose middle name is a parent's.
    """
    is_tail = short.words[0] != full.words[0]
    if full.kind == "PER":
        return is_tail if len(short.words) == 1 else not is_tail or full.first - short.first < 3
    if full.kind != "ORG" or fit == 3:
        return fit == 3
    prefix = " ".join(full.words[: -len(short.words)])
    is_national = is_generic(short.words) and bool(country(prefix))
    return is_tail and (short.words[-1].endswith("s") or len(prefix) < 4 or is_national)
