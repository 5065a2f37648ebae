"""Whether one name can be a short form of another. A name is its normal words."""

from collections.abc import Iterator

from .countries import country

Name = tuple[str, ...]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_LINKS = _words("of for and the de in on at to du des la del")
_GENERATIONS = _words("jr sr junior senior ii iii iv")
_NICKNAMES = _words(
    """bill:william billy:william bob:robert bobby:robert dick:richard rick:richard jim:james
    jimmy:james joe:joseph jack:john johnny:john mike:michael tom:thomas tony:anthony ted:edward
    ted:theodore dave:david steve:stephen andy:andrew nick:nicholas chuck:charles charlie:charles
    harry:henry larry:lawrence liz:elizabeth betty:elizabeth kate:catherine kate:katherine
    kathy:kathleen peggy:margaret maggie:margaret sue:susan ed:edward"""
)
_DESCRIPTIONS = _words(
    """group holdings holding industries technologies systems motors motor airlines airways bank
    partners enterprises communications pharmaceuticals university college party football club fc
    afc"""
)
_BRANCHES = _words("foundation committee commission congress assembly fund academy press ventures")
FIRM_WORDS = (_DESCRIPTIONS | _BRANCHES) | _words(
    """international technology capital entertainment school institute association society company
    council agency department ministry court church army navy union hospital museum police
    government news records"""
)
_DEMONYM_ENDINGS = _words("n ns an ans ian ians er ers")
PLACE_WORDS = _words(
    """city river lake mount mt island islands province region special administrative autonomous
    town village valley"""
)
_BODIES = _words("house senate university bank council commission court ministry church")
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
    known = (word in _OFFICES or word in _PORTFOLIOS or word in _LINKS for word in name)
    return not _OFFICES.isdisjoint(name) and all(known)


def stands_for(short: Name, full: Name) -> bool:
    """Whether `short` is the initials of `full`, or lacks only words such as "Group"."""
    return " ".join(short) in acronyms(full) or organization_fit(short, full) == 3


def person_fit(short: Name, full: Name) -> int:
    """2 if `short` ends as `full` does, 1 if it is only given names, else 0."""
    suffixes = [name[-1] if name[-1] in _GENERATIONS else "" for name in (short, full)]
    if suffixes[0] != suffixes[1] and (suffixes[0] or len(short) > 1 and short == full[:-1]):
        return 0
    short, full = (name[:-1] if suffix else name for name, suffix in zip((short, full), suffixes))
    if not short or short[-1] not in full:
        return 0
    rest = iter(full)
    if not all(any(_same_given(word, other) for other in rest) for word in short[:-1]):
        return 0
    if len(short) == 2 and len(short[0]) == 1 and short[0] != full[0][0]:
        return 0  # W. Bush's initial is a middle one
    if short[-1] not in rest:
        return 0
    return 2 if short[-1] == full[-1] else 1


def organization_fit(short: Name, full: Name) -> int:
    """3 if `full` only adds words such as "Group", 2 for "Halden" in "Halden Paper", 1 for
    "Yankees" in "New York Yankees" or "Democrats" in "Democratic Party", else 0.
    """
    size = len(short)
    if size >= len(full):
        return int(_is_plural(full, short))
    rest = full[size:]
    if full[:size] == short and not (size == 1 and _is_common(short[0])):
        if _DESCRIPTIONS.issuperset(rest):
            return 3
        is_branch = not _BRANCHES.isdisjoint(rest) or country(rest[0]) or country(rest[-1])
        return 0 if is_branch or rest[-1].isdigit() else 2
    if size == 1 and short[0] in _BODIES and short[0] in full:
        return 1
    if rest == ("party",) and full[0].startswith(short[0].removesuffix("s")):
        return int(short[1:] == full[1:-1])
    if full[-size:] == short:
        return int(_LINKS.isdisjoint(full[:-size]) and _COMPASS.isdisjoint(full[:-size]))
    others = iter(full)
    is_cut = size > 1 and short[0] == full[0] and all(word in others for word in short)
    return int(is_cut and _LINKS.isdisjoint(short) and _BRANCHES.isdisjoint(full))


def place_fit(short: Name, full: Name) -> int:
    """1 for "Thames" in "River Thames", and for "California" and "Californian"."""
    if short[:-1] == full[:-1] and full[-1].removeprefix(short[-1]) in _DEMONYM_ENDINGS:
        return 1
    core = tuple(word for word in full if word not in PLACE_WORDS and word != "of")
    return int(core == short and full[-1] not in ("valley", "river"))


def other_fit(short: Name, full: Name) -> int:
    """1 for a singular and its plural, and for "Katrina" in "Hurricane Katrina"."""
    is_storm = full[1:] == short and full[0] in ("hurricane", "typhoon", "cyclone")
    return int(is_storm or _is_plural(full, short))


def abbreviates(letters: str, full: Name) -> bool:
    """Whether the letters are in the name in order, from its first, as in "JAXA" or "ComReg"."""
    others = iter("".join(full))
    return len(letters) > 2 and letters[0] == full[0][0] and all(c in others for c in letters)


def acronyms(full: Name) -> Iterator[str]:
    """The initials with and without those of "of" and "and", and without a parent body's."""
    for words in (full, [w for w in full if w not in _LINKS], [w for w in full if w != "and"]):
        initials = "".join(word[0] for word in words)
        if len(initials) > 1:
            yield initials
        yield from (initials[skip:] for skip in (1, 2) if len(initials) - skip > 2)


def _same_given(short: str, full: str) -> bool:
    if short == full or f"{short}:{full}" in _NICKNAMES:
        return True
    if min(len(short), len(full)) == 1:
        return short[0] == full[0]
    return len(short) > 2 and full.startswith(short) and len(full) > len(short) + 1


def _is_plural(plural: Name, name: Name) -> bool:
    return plural == (*name[:-1], f"{name[-1]}s")


def _is_common(word: str) -> bool:
    return word in FIRM_WORDS or word in _COMMON
