"""Finding an argument that a file gives as a string, with no offsets."""

import re
import unicodedata
from functools import lru_cache

from ..fields import brief
from ..offsets import Range, cuts_word
from ..record import DataError
from ..report import Note

_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN = str.maketrans("‘’ʼ`´“”„‐‑‒–—−øØłŁđĐı", "'''''\"\"\"------oOlLdDi", "\u00ad\u200b")
_ALWAYS_ACRONYM = 3
_MAYBE_ACRONYM = 5


def occurrences(text: str, string: str, note: Note, *, tokens: bool = False) -> list[Range]:
    """Where a string stands as whole tokens (if asked), else as whole words. Failing that, other
    accents, quotation marks, dashes and spacing are tried, and then other letter case.
    """
    exact = []
    end = 0
    while string and (start := text.find(string, end)) >= 0:
        exact.append((start, end := start + len(string)))
    if tokens and (found := [span for span in exact if not _around(text, span).strip()]):
        return found
    if found := _whole_words(text, exact):
        return found
    if found := _loosely(text, string, re.NOFLAG):
        note("argument found only with other accents, punctuation or spacing: kept there")
        return found
    found = _loosely(text, string, re.IGNORECASE)
    if found := [(s, e) for s, e in found if text.islower() or _is_same_word(string, text[s:e])]:
        note("argument found only with other letter case: kept there")
        return found
    where = "stands only inside a longer word" if exact else "is not in the text"
    raise DataError(f"{brief(string)} {where}.")


def _is_same_word(string: str, found: str) -> bool:
    """`US` is not "us" or "Us", and `AIDS` is not "aids", but `ACME` is "Acme"."""
    if not string.isupper() or len(string) > _MAYBE_ACRONYM:
        return True
    return len(string) > _ALWAYS_ACRONYM and not found.islower()


def _loosely(text: str, string: str, flags: re.RegexFlag) -> list[Range]:
    if not (words := "".join(map(_plain, string)).split()):
        return []
    plain, origins = _plain_text(text)
    matches = re.finditer(r"\s+".join(map(re.escape, words)), plain, flags)
    spans = [(origins[match.start()], origins[match.end()]) for match in matches]
    return _whole_words(text, [(start, end) for start, end in spans if start < end])


@lru_cache(maxsize=1)
def _plain_text(text: str) -> tuple[str, list[int]]:
    """The text without accents, and the offset in the text of each of its characters."""
    letters = list(map(_plain, text))
    origins = [offset for offset, letter in enumerate(letters) for _ in letter]
    return "".join(letters), [*origins, len(text)]


@lru_cache(maxsize=4096)
def _plain(letter: str) -> str:
    return _ACCENT.sub("", unicodedata.normalize("NFKD", letter.translate(_PLAIN)))


def _around(text: str, span: Range) -> str:
    start, end = span
    return text[max(start - 1, 0) : start] + text[end : end + 1]


def _whole_words(text: str, spans: list[Range]) -> list[Range]:
    return [
        (start, end)
        for start, end in spans
        if not (cuts_word(text, start) or cuts_word(text, end) or _ACCENT.match(text, end))
    ]
