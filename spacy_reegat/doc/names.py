"""Which of a document's names stand for the same entity."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from .glosses import Context, Names, aliases, neighbours
from .owners import Spelling, find_owners, read_spellings
from .spelling import has_legal_form, name_key
from .variants import variants

__all__ = ["group_names", "name_key"]

_BEFORE_A_PERSON = re.compile(r"\b(?:by|founder|mr|mrs|ms|dr)\.? $", re.I)
_BEFORE_A_THING = re.compile(
    r"\b(?:at|in|near|from|founded|established|started|created|launched|joined|left|runs|leads|owns"
    r"|(?:founder|head|chairman|chair|president|executive|ceo|owner) of) $",
    re.I,
)


def group_names(names: Names, context: Context | None = None) -> list[int]:
    """A group number, counted from 0, for each (text, kind) in the order of the text.

    A kind is "PER", "ORG", "LOC", "TIME", "NUM", "MISC", or "" if unknown. A short name that fits
    several full ones goes to the document's first person, else to the one last mentioned.
    """
    spellings = read_spellings(names)
    gaps, headline = context or Context(["\n"] * (len(names) + 1))
    apart = {frozenset((spellings[a], spellings[b])) for a, b in neighbours(gaps)}
    find_owners(spellings, apart, headline)
    owners = list(_choose_owners(spellings))
    joined: dict[Spelling, Spelling] = {}

    def root(spelling: Spelling) -> Spelling:
        while spelling in joined:
            joined[spelling] = joined.get(joined[spelling], joined[spelling])
            spelling = joined[spelling]
        return spelling

    owner_of = dict(zip(reversed(spellings), reversed(owners)))
    alike = (pair for pair in variants(dict.fromkeys(spellings)) if frozenset(pair) not in apart)
    pairs = [(owner_of[a], owner_of[b]) for a, b in alike]
    for pair in (*pairs, *_glossed(names, gaps, owners), *_mistyped(gaps, spellings, owners)):
        first, second = map(root, pair)
        if first is not second:
            joined[second] = first
    numbers: dict[Spelling, int] = {}
    return [numbers.setdefault(root(owner), len(numbers)) for owner in owners]


def _choose_owners(spellings: Sequence[Spelling]) -> Iterator[Spelling]:
    main = next(((s.owners or [s])[0] for s in spellings if s.kind == "PER"), None)
    last_seen: dict[Spelling, int] = {}
    for position, spelling in enumerate(spellings):
        owner = max(
            spelling.owners or [spelling], key=lambda s: (s is main, last_seen.get(s, -s.first - 1))
        )
        last_seen[owner] = position
        yield owner


def _glossed(
    names: Names, gaps: Sequence[str], owners: Sequence[Spelling]
) -> Iterator[tuple[Spelling, Spelling]]:
    """What is in brackets after two different names is their parent, country or party."""
    pairs = [(owners[name], owners[alias]) for name, alias in aliases(names, gaps)]
    glossed: dict[Spelling, set[Spelling]] = defaultdict(set)
    for name, alias in pairs:
        glossed[alias].add(name)
    for name, alias in pairs:
        if len(glossed[alias]) - (alias in glossed[alias]) < 2:
            yield name, alias


def _mistyped(
    gaps: Sequence[str], spellings: Sequence[Spelling], owners: Sequence[Spelling]
) -> Iterator[tuple[Spelling, Spelling]]:
    """An NER that reads one sentence at a time now and then takes "Ruiz" for a firm or a place.

    Such a name has no other form of its own kind. It joins the larger group that has its words,
    or the person whose surname it is, unless the text uses it as in "founded Pell" or "Mr Pell".
    """
    sizes, forms = Counter(owners), Counter(owner for _, owner in set(zip(spellings, owners)))
    marked = {
        spelling
        for spelling, gap in zip(spellings, gaps)
        if (_BEFORE_A_PERSON if spelling.kind == "PER" else _BEFORE_A_THING).search(gap[-16:])
    }
    by_words: dict[tuple[str, ...], list[Spelling]] = defaultdict(list)
    for spelling, owner in dict.fromkeys(zip(spellings, owners)):
        if spelling.kind not in ("TIME", "NUM"):
            by_words[spelling.words].append(owner)
    surnames = {s.words[-1:]: s for s in reversed(sizes) if s.kind == "PER" and len(s.words) > 1}
    for lone in (s for s in sizes if forms[s] == 1 and s.words in by_words):
        main = max(by_words[lone.words], key=sizes.__getitem__)
        if main is lone and lone.kind == "ORG" and sizes[lone] < 3:
            main = surnames.get(lone.words, lone)
        elif sizes[main] == sizes[lone]:
            continue
        if "PER" in (lone.kind, main.kind):
            is_namesake = lone in marked or any(
                has_legal_form(s.texts[0]) for s in (lone, main) if s.words == lone.words
            )
        else:
            is_namesake = {lone.kind, main.kind} == {"LOC", "ORG"} and main.words != lone.words
        if lone.kind != main.kind and not is_namesake:
            yield main, lone
