"""What the words around a document's names say about them: that two are one entity, or are not."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .countries import country
from .layout import CleanText
from .lines import line_ends
from .short_names import abbreviates, resembles
from .spelling import name_words, normal

Names = Sequence[tuple[str, str]]

_NAMED = ("PER", "ORG", "LOC", "MISC", "")
_MAX_GAP = 160
_MAX_HEADLINE = 200
_MAX_ASIDE = 1000
_QUOTE = "[\"“”'‘’`]"
_LEAD = rf"(?: ?(?:simply|just|the|an?)\b)*[,:]? ?{_QUOTE}{{0,2}}$"
_RENAMED = (
    r"(?:known|referred to|styli[sz]ed|rebranded|relaunched|trading|doing business|abbreviated)"
    r"(?: \w+ly| today| to \w+(?: \w+)?)? as|re-?named(?: as| to)?|nicknamed|shortened to"
    r"|(?:formerly|originally) (?:named|called)"
    r"|chang(?:ed|ing) (?:its|their|his|her) (?:\w+ )?name to"
    r"|(?:known )?(?:under|by) the (?:\w+ )?(?:name|nickname|pseudonym)s?(?: of)?"
    r"|(?:real|birth|stage|pen|ring|maiden|full|courtesy) name(?: is| was)?"
)
_BESIDE = (
    r"a\.?k\.?a\.?|d[./]?b[./]?a\.?|f/k/a|alias|n[ée]e|born|formerly|previously|originally"
    r"|or simply|(?:also|often|sometimes|commonly|or) (?:called|written|spell?ed|spelt|styled)"
)
_ADVERBS = (
    r"(?:(?:which|who|or|but|is|was|are|were|has|been|also|now|then|later|better|best|more|most"
    r"|often|sometimes|once|\w+ly|and(?= (?:also|formerly|previously|then))) )*"
)
_CUE = re.compile(rf"{_QUOTE}?(?:[ ,;–—]|- |\d)*{_ADVERBS}(?:{_RENAMED}|{_BESIDE}){_LEAD}", re.I)
_CUE_IN_BRACKETS = re.compile(
    rf"(?:\b(?:{_RENAMED}|{_BESIDE}|now|later|today|officially|formally|sometimes|or|hereafter))"
    + _LEAD,
    re.I,
)
_AFTER_LABEL = re.compile(
    r"\b(?!Source|Photo|Image|Credit|Parent|Owner)"
    rf"(?:[A-Z][\w-]*|pinyin|romani[sz]ed|lit|ticker|symbol|code) ?:{_LEAD}"
)
_CUE_OF_SUBJECT = re.compile(
    rf"(?:^|[.!?] )(?:In [^.]{{4,20}} )?(?:it|he|she|the (?:company|firm|group|club|band|school))"
    rf" (?:\w+ ){{0,3}}(?:{_RENAMED}){_LEAD}",
    re.I,
)
_APPOSED = re.compile(r",? or |, | [/–—-] |/")
_BARE = re.compile(rf"[ ,;]*(?:the )?{_QUOTE}{{0,2}}", re.I)
_OPENS = re.compile(rf"(?:{_QUOTE}|'s|[.,])? ?[(\[<]")
_CLOSES = re.compile(r"[)>]|](?!;)")
_ENDS_ALIAS = re.compile(rf"\.?{_QUOTE}{{0,2}}(?: ?[)\]>;,–—]| or | and )")
_LATIN = re.compile("[A-Za-z]")
_CODE = re.compile(r"[^\sa-z]+")
_UMBRELLA = re.compile("NYSE|NASDAQ|AMEX|LSE|TSX|ASX|FTSE|NBA|NFL|NHL|MLB|MLS|NCAA")
"""In brackets these are where a firm is listed or a team plays, unless they are its initials."""
_LABEL = re.compile(r"(?:[ /-]\w+){0,2} ?:")
_AFTER_HEADING = re.compile(r"(?: \([^()]*\))? (?:[A-Z]\w+\.? ){0,2}")
_DEFINES = re.compile(r",? \((?:born|n[ée]e|\d|$)|(?: \([^()]*\))?,? (?:is|was) (?:an?|the) ")
_LISTS = re.compile(r"(?:,|,? and) (?:the )?")
_GOES_ON = re.compile(r"['’]s| (?!and |or )[a-z]")
_SEPARATES = re.compile(
    r"(?:,? in|['’]s?) (?:the )?|.*\b(?:subsidiary|unit|division|arm|parent|owned|son|daughter"
    r"|father|mother|wife|husband|brother|sister)(?: company)?(?: of| by|,)? (?:[a-z]+ ){0,2}"
)


class Context(NamedTuple):
    """`gaps[i]` is the clean text before name `i`, back to the name before it, and the last gap
    ends the text. The first `headline` names are in its headline.
    """

    gaps: Sequence[str]
    headline: int = 0


def read_context(original: str, text: CleanText, ranges: Sequence[tuple[int, int]]) -> Context:
    """`ranges` are the names' characters in the original text, in order."""
    edges = [0, *np.searchsorted(text.starts, np.ravel(ranges)).tolist(), len(text.text)]
    gaps = [text.text[start:end] for start, end in zip(edges[::2], edges[1::2])]
    opening = original[: 4 * _MAX_HEADLINE]
    end = next((end for end in line_ends(opening) if opening[:end].strip()), 0)
    return Context(gaps, bisect_left(ranges, (end, 0)) if end < _MAX_HEADLINE else 0)


def aliases(names: Names, gaps: Sequence[str]) -> Iterator[tuple[int, int]]:
    """(name, its alias): in brackets, after words such as "formerly", or under a heading."""
    first = anchor = -1
    between, is_open = "", False
    for index, (text, kind) in enumerate(names):
        between, after = between[-_MAX_GAP:] + gaps[index], gaps[index + 1]
        if anchor >= 0 and not is_open and (opening := _OPENS.match(between)):
            between, is_open = between[opening.end() :], True
        is_heading = anchor == first >= 0 and not gaps[first]
        while is_open and len(between) < _MAX_ASIDE and (closing := _CLOSES.search(between)):
            between = between[closing.end() :]
            opening = _OPENS.match(between)
            between, is_open = between[opening.end() if opening else 0 :], bool(opening)
        is_open &= len(between) < _MAX_GAP
        if kind not in _NAMED or is_open and _LABEL.match(after):
            between += text  # a date, or a language or stock exchange before a colon
            continue
        if anchor < 0:
            first = anchor = index
        elif is_open:
            if _is_gloss(names[anchor], names[index], between, after, is_subject=anchor == first):
                yield anchor, index
                between = ""
            else:
                between += text
            continue
        elif len(between) < _MAX_GAP and _CUE.fullmatch(between):
            if _may_be_one(names[anchor][1], kind) and not _has_country(names[anchor][0], text):
                yield anchor, index
        elif _APPOSED.fullmatch(between) and kind == names[anchor][1] == "ORG":
            if not text[1:].islower() and abbreviates(normal(text), name_words(*names[anchor])):
                yield anchor, index
        elif is_heading and _AFTER_HEADING.fullmatch(between):
            if _is_subject(names[anchor], names[index], after):
                yield anchor, index
                first = index
        elif kind == names[first][1] and _CUE_OF_SUBJECT.search(between[-_MAX_GAP:]):
            yield first, index
        anchor, between = index, ""


def neighbours(gaps: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Names that the text sets against each other: "Orange, Orange County" and "Pell's Pell Air",
    but not "Pell Air, Pell said".
    """
    for index, gap in enumerate(gaps[1:-1]):
        is_list = _LISTS.fullmatch(gap) and not _GOES_ON.match(gaps[index + 2])
        if is_list or len(gap) < 48 and _SEPARATES.fullmatch(gap):
            yield index, index + 1


def _is_gloss(
    name: tuple[str, str], inner: tuple[str, str], before: str, after: str, *, is_subject: bool
) -> bool:
    """Bare brackets also hold a player's club, an actor's part and a town's state."""
    (text, kind), (other, other_kind) = name, inner
    if _LATIN.search(text) and not _LATIN.search(other) and not other.isascii():
        return True
    if _has_country(text) != _has_country(other) and not other.isupper():
        return False
    if _CUE_IN_BRACKETS.search(before):
        return _may_be_one(kind, other_kind)
    if _AFTER_LABEL.search(before):
        return kind == other_kind != "" or kind == "ORG" and other.isupper()
    if not (_BARE.fullmatch(before.rpartition(";")[2]) and _ENDS_ALIAS.match(after)):
        return False
    short, full = sorted((name_words(text, kind), name_words(other, other_kind)), key=len)
    if abbreviates("".join(short), full) and "PER" not in (kind, other_kind):
        return True
    if kind == "LOC":
        return other_kind == kind and other.isupper() and other[0] == text[:1] and len(other) > 2
    if resembles(short, full):
        return kind == other_kind
    if not kind or kind != other_kind:
        return False
    if kind == "PER":
        return is_subject
    if _CODE.fullmatch(other) or _CODE.fullmatch(text):
        return not _UMBRELLA.fullmatch(other)
    return not after.startswith((",", " and "))


def _is_subject(heading: tuple[str, str], name: tuple[str, str], after: str) -> bool:
    """A heading that is one name, as a byline is too, and the name that starts the text."""
    if not _may_be_one(heading[1], name[1]):
        return False
    is_defined = heading[1] == "PER" and _DEFINES.match(after) is not None
    return is_defined or resembles(name_words(*heading), name_words(*name))


def _has_country(*texts: str) -> bool:
    return any(country(normal(text)) for text in texts)


def _may_be_one(kind: str, other: str) -> bool:
    return kind == other or "" in (kind, other)
