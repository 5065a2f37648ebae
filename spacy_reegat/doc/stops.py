"""The punctuation that ends a sentence, in clean text."""

import re
from collections.abc import Container, Iterator

from spacy.pipeline import Sentencizer


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_BEFORE_NAMES = _words(
    """mr mrs ms messrs mme mlle dr drs prof rev revd fr hon pres gov sen sens rep reps amb supt
    insp det lt lieut capt cpt col gen maj sgt cpl pvt pfc spc adm cmdr cdr brig atty asst assoc mt
    v vs e.g i.e cf viz approx ca incl esp feat"""
)
_BEFORE_NUMBERS = _words(
    """no nos fig figs eq eqs tab vol vols pp art sec sect ch chap para op ref refs est ext tel pop
    fl rs jan feb mar apr jun jul aug sep sept oct nov dec"""
)
_SHORT_FORMS = _words(
    """inc corp co cos ltd pty pvt bros jr sr esq st ste ft ave blvd rd dept univ inst assn govt
    intl natl mfg al etc ed eds phd calif fla tenn conn"""
)
_SURE_OPENERS = _words("the he she it they we this these there however")
_CASUAL_OPENERS = _SURE_OPENERS | _words("i you my what how if but so also please thanks")
OPENERS = _SURE_OPENERS | _words(
    """a an his her its their our my your you that those in on at as by for from with to but and or
    if when while after before during since although though because despite according under both
    many most some all each other another such one no not now then today here what who why how
    where meanwhile later also yet so thus instead moreover additionally currently previously prior
    following mr mrs ms"""
)
"""Words that have a capital only at the start of a sentence."""

_OTHER_STOPS = re.escape("".join(set(Sentencizer.default_punct_chars) - set(".!?")))
_STOP = re.compile(rf"""([.!?…{_OTHER_STOPS}](?: ?[.!?…])*+)((?:["'”’»)\]」』]| [”’)\]]| '')*+)""")
_WORD = re.compile(r"[^\W_]+(?:[.'’&][^\W_]+)*")
_NEXT_WORD = re.compile(r"""[ "'`“‘«¿¡(\[•–—-]{0,8}(\w*)(.?) ?(\w?)""")
_DOTTED = re.compile(r"(?:[^\W\d]{1,2}\.)+[^\W\d]{1,2}|[^\W\d]")
_CONTEXT = 200


def stops(text: str, *, kept_dots: Container[int]) -> Iterator[int]:
    """Yield the offset after each sentence's closing punctuation.

    `kept_dots` are the ends of the tokens that the tokenizer took for abbreviations.
    """
    last = 0
    for stop in _STOP.finditer(text):
        start, end = stop.span()
        if text.startswith(' " ', end) and text.count('"', max(last, end - 1000), end) % 2:
            end += 2
        if stop[1][0] not in ".!?…" or _ends_sentence(text, stop, end, last, kept_dots):
            yield end
            last = end


def is_one_case(text: str, offset: int) -> bool:
    """Whether the text around an offset is all in upper or all in lower case."""
    around = text[max(offset - _CONTEXT, 0) : offset + _CONTEXT]
    return around.islower() or around.isupper()


def opens_sentence(text: str, offset: int) -> bool:
    """Whether the word at an offset plainly begins a sentence."""
    word, after, _ = _next_word(text, offset)
    if is_one_case(text, offset):
        return word.lower() in _SURE_OPENERS
    is_initial = len(word) == 1 and after in (".", "&", "-")
    return word.istitle() and word.lower() in OPENERS and not is_initial


def ends_in_title(text: str) -> bool:
    """Whether the text ends in an abbreviation or an initial that a name or number follows."""
    word = _last_word(text, len(text) - 1).lower()
    return len(word) == 1 or word in _BEFORE_NAMES or word in _BEFORE_NUMBERS


def _last_word(text: str, offset: int) -> str:
    before = text[max(offset - 16, 0) : offset].removesuffix(" ")
    found = _WORD.match(before[::-1])
    return found[0][::-1].strip(".") if found else ""


def _next_word(text: str, offset: int) -> tuple[str, ...]:
    found = _NEXT_WORD.match(text, offset)
    assert found is not None
    return found.groups()


def _ends_sentence(
    text: str, stop: re.Match[str], end: int, last: int, kept_dots: Container[int]
) -> bool:
    start, marks, closers = stop.start(), stop[1], stop[2]
    following = _next_word(text, end)[0]
    word = _last_word(text, start)
    if text[end : end + 1] != " " and not (len(word) != 1 and text[end : end + 2].istitle()):
        return False
    if not following and text[end + 1 : end + 2] in ",;:":
        return False
    if following.islower():
        first_word = text[last : last + 40].lstrip().partition(" ")[0]
        is_casual = first_word.islower() or word.islower() and following in _CASUAL_OPENERS
        if closers or marks[-2:] == ".." or not (is_casual or is_one_case(text, end)):
            return False
    if marks == "!" and not closers and word.lower() in ("yahoo", "jeopardy"):
        return opens_sentence(text, end)
    if marks != ".":
        return marks.strip(".… ") != "" or bool(closers) or opens_sentence(text, end)
    key = word.lower()
    if closers and not text.startswith(")", start + 1):
        return True
    if key in _BEFORE_NAMES and (word.istitle() or word.islower() or is_one_case(text, end)):
        return word in ("V", "ms") and opens_sentence(text, end)
    if key in _BEFORE_NUMBERS and (key not in ("no", "art") or following[:1].isdigit()):
        return opens_sentence(text, end)
    if word.replace(".", "").isdigit() and len(word) < 4 and start - last <= len(word) + 1:
        return False  # an item's number
    if key in _SHORT_FORMS or _DOTTED.fullmatch(key) or start + 1 in kept_dots:
        return opens_sentence(text, end)
    return True
