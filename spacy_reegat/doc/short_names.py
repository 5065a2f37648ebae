"""Whether one name can be a short form of another. A name is its normal words."""

from collections.abc import Iterator

from .countries import country
from .spelling import Name


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


LINKS = _words("of for and the de in on at to du des la del")
_DESCRIPTIONS = _words(
    """group holdings holding industries technologies systems motors motor airlines airways bank
    partners enterprises communications pharmaceuticals university college party football club fc
    afc"""
)
_BRANCHES = _words(
    """foundation committee commission congress assembly fund academy press ventures news division
    school council department court orchestra"""
)
FIRM_WORDS = (_DESCRIPTIONS | _BRANCHES) | _words(
    """international technology capital entertainment institute association society company
    agency ministry church army navy union hospital museum police
    government records"""
)
PLACE_WORDS = _words(
    """city river lake mount mt island islands province region special administrative autonomous
    town village valley state commonwealth principality sultanate
    republic strip sea ocean mountains"""
)
_THINGS = _words(
    """hurricane typhoon cyclone storm shuttle mv ss hms uss protocol treaty agreement conference
    festival award awards prize stakes series trophy"""
)
_BODIES = _words(
    """house senate university bank council commission court ministry church parliament congress
    assembly society"""
)
_COMPASS = _words("north south east west northern southern eastern western central")
_COMMON = _COMPASS | _words(
    """national federal general united royal first new state global world public high supreme air
    board house office center centre service services"""
)
_OFFICES = _words(
    """ministry department court council commission committee assembly senate congress parliament
    government cabinet police army navy treasury"""
)
_PORTFOLIOS = _COMMON | _words(
    """foreign affairs interior defence defense finance health justice education transport
    constitutional electoral appeal appeals city county district"""
)


def is_generic(name: Name) -> bool:
    """Whether many countries have a body of this name, such as "Ministry of Health"."""
    known = (word in _OFFICES or word in _PORTFOLIOS or word in LINKS for word in name)
    return not _OFFICES.isdisjoint(name) and all(known)


def stands_for(short: Name, full: Name) -> bool:
    """Whether `short` is the initials of `full`, or lacks only words such as "Group"."""
    return " ".join(short) in acronyms(full) or organization_fit(short, full) == 3


def organization_fit(short: Name, full: Name) -> int:
    """3 if `full` only adds words such as "Group", 2 for "Halden" in "Halden Paper", 1 for
    "Yankees" in "New York Yankees" or "Democrats" in "Democratic Party", else 0.
    """
    size = len(short)
    if size >= len(full):
        return 0
    if _is_contracted(short, full):
        return 3
    rest = full[size:]
    if full[:size] == short and not (size == 1 and _is_common(short[0])):
        if _DESCRIPTIONS.issuperset(rest):
            return 3
        if short[0] in _OFFICES or short[-1] == "university":
            return 0
        is_branch = not _BRANCHES.isdisjoint(rest) or country(rest[0]) or country(rest[-1])
        return 0 if is_branch or rest[-1].isdigit() else 2
    if size == 1 and short[0] in _BODIES and short[0] in full:
        return 1
    if rest == ("party",) and full[0].startswith(short[0].removesuffix("s")):
        return int(short[1:] == full[1:-1])
    if full[-size:] == short:
        return int(LINKS.isdisjoint(full[:-size]) and _COMPASS.isdisjoint(full[:-size]))
    return int(_is_cut(short, full) and LINKS.isdisjoint(short) and _BRANCHES.isdisjoint(full))


def place_fit(short: Name, full: Name) -> int:
    """1 for "Thames" in "River Thames", and for "Gaza" in "Gaza Strip"."""
    core = tuple(word for word in full if word not in PLACE_WORDS and word != "of")
    return int(
        core == short and full[-1] not in ("valley", "river", "lake") or _is_contracted(short, full)
    )


def other_fit(short: Name, full: Name) -> int:
    """1 for "Katrina" in "Hurricane Katrina" or "Kyoto" in "Kyoto Protocol", but not for "Orbit"
    in "Orbit 2".
    """
    size = len(short)
    if size >= len(full):
        return 0
    if full[:size] == short:
        return int(full[-1] in _THINGS)
    if full[-size:] == short:
        is_named = size > 1 or not (_THINGS.isdisjoint(full) and short[0].isalpha())
        return int(is_named and LINKS.isdisjoint(full[:-size]) and full[-size - 1] not in _COMPASS)
    return int(_is_cut(short, full) and short[-1] == full[-1] or _is_contracted(short, full))


def resembles(name: Name, other: Name) -> bool:
    """Whether they share the start of a word that is not in many names."""
    stems = {word[:4] for word in name if not (word in LINKS or _is_common(word))}
    return any(word[:4] in stems for word in other)


def abbreviates(letters: str, full: Name) -> bool:
    """Whether the letters are in the name in order, from its first, as in "JAXA" or "ComReg"."""
    others = iter("".join(full))
    return len(letters) > 2 and letters[0] == full[0][0] and all(c in others for c in letters)


def acronyms(full: Name) -> Iterator[str]:
    """The initials with and without those of "of" and "and", and without a parent body's."""
    for words in (full, [w for w in full if w not in LINKS], [w for w in full if w != "and"]):
        initials = "".join(word[0] for word in words)
        if len(initials) > 1:
            yield initials
        yield from (initials[skip:] for skip in (1, 2) if len(initials) - skip > 2)


def _is_common(word: str) -> bool:
    return word in FIRM_WORDS or word in _COMMON


def _is_cut(short: Name, full: Name) -> bool:
    """Whether `short` starts as `full` does, and leaves out some of its words."""
    others = iter(full)
    return len(short) > 1 and short[0] == full[0] and all(word in others for word in short)


def _is_contracted(short: Name, full: Name) -> bool:
    """Whether one word of `short` is the initials of several of `full`: "Vigo RFC"."""
    size = len(full) - len(short) + 1
    if size < 2 or len(short) < 2:
        return False
    at = next((index for index, word in enumerate(short) if word != full[index]), 0)
    return short[at + 1 :] == full[at + size :] and short[at] in acronyms(full[at : at + size])
