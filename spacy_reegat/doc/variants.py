"""Names that are one name written in two ways, rather than a short form and a full one."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from os.path import commonprefix

from .countries import country
from .owners import MAX_RIVALS, Spelling
from .short_names import LINKS
from .spelling import Name
from .states import STATES

_TABLE = """
conservative/conservative party/tory/tories; democrat/democratic/democratic party;
republican/republican party/gop; federal reserve/fed; islamic state/isis/isil/daesh;
united states marine corps/united states marines/marine corps; european union/eu;
islam/islamic/muslim; christianity/christian; judaism/jewish/jew; kurd/kurdish;
catholic/roman catholic/catholicism; buddhism/buddhist; hinduism/hindu;
world war i/first world war/wwi; world war ii/second world war/wwii; olympic/olympic games;
mumbai/bombay; kolkata/calcutta; chennai/madras; bengaluru/bangalore; kyiv/kiev; beijing/peking;
yangon/rangoon; venice/venetian; naples/neapolitan; moscow/muscovite; flanders/flemish;
catalonia/catalan; quebec/quebecois; chechnya/chechen; mars/martian; washington dc/dc
"""
_USUAL = {
    name: entry.split("/")[0].strip()
    for entry in _TABLE.split(";")
    for name in entry.strip().split("/")
}
_DEMONYM_ENDINGS = ("n", "an", "ian", "ean", "er", "ese", "i", "ite", "ish")


def variants(spellings: Iterable[Spelling]) -> Iterator[tuple[Spelling, Spelling]]:
    """Two short forms that each have a full name stay with those: "Hansen" and "Hanson"."""
    by_key: dict[tuple[str, str], Spelling] = {}
    by_start: dict[tuple[str, int, str], list[Spelling]] = defaultdict(list)
    for spelling in spellings:
        kind, words = spelling.kind, spelling.words
        if kind in ("TIME", "NUM") or not words[0]:
            continue
        same = [by_key.setdefault((kind, key), spelling) for key in _keys(words, kind)]
        for start in {words[0][:2], words[-1][:2]}:
            similar = by_start[kind, len(words), start]
            same += [s for s in similar[:MAX_RIVALS] if _is_variant(words, s.words, kind)]
            similar.append(spelling)
        for other in same:
            if other.words != words and not (other.owners and spelling.owners):
                yield other, spelling


def _keys(words: Name, kind: str) -> Iterator[str]:
    """Two names of one kind that share a key are one. Spaces, plurals and "of" do not count."""
    if kind == "PER":
        yield "".join(words)
        return
    name = " ".join(words)
    if usual := _USUAL.get(name) or _USUAL.get(name.removesuffix("s")):
        yield usual.replace(" ", "").removesuffix("s")
    elif kind == "LOC" and (state := STATES.get(name.upper())):
        yield state.lower().replace(" ", "").removesuffix("s")
    yield "".join(words).removesuffix("s")
    if len(words) > 1:
        stems = (country(word) or word.replace("isation", "ization") for word in words)
        yield " ".join(sorted(stem.removesuffix("s") for stem in stems if stem not in LINKS))


def _is_variant(name: Name, other: Name, kind: str) -> bool:
    """Whether they differ by a misspelt word, or are a place and its people."""
    if len(name) != len(other):
        return False
    different = [index for index, word in enumerate(name) if word != other[index]]
    if len(different) != 1:
        return False
    short, long = sorted((name[different[0]], other[different[0]]), key=len)
    if not (short + long).isalpha() or country(short) and country(long):
        return False
    if kind == "LOC" and different[0] == len(name) - 1 and _is_demonym(long, short):
        return True
    if kind == "PER" and short[-1] != long[-1] and different[0] < len(name) - 1:
        return False  # Mario and Maria
    return len(long) > (4 if len(name) > 1 else 6 if kind == "PER" else 7) and _is_misspelt(
        short, long
    )


def _is_misspelt(word: str, other: str) -> bool:
    """Whether one letter is added, dropped or changed, or two are swapped."""
    same = len(commonprefix([word, other]))
    a, b = word[same:], other[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]


def _is_demonym(word: str, place: str) -> bool:
    stems = (place, place[:-1]) if place[-1] in "aeioys" and len(place) > 4 else (place,)
    word = word.removesuffix("s")
    return any(word == stem + ending for stem in stems for ending in _DEMONYM_ENDINGS)
