"""A name's normal spelling."""

import re
import unicodedata
from functools import lru_cache

from .countries import country
from .layout import clean

Name = tuple[str, ...]

_LEGAL_FORM = re.compile(
    r"(?: (?:and )?(?:inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|lp|plc|pty"
    r"|pvt|pte|ag|gmbh|kg|kgaa|se|sa|sas|sarl|spa|srl|nv|bv|as|asa|a/s|ab|oy|oyj|kk|bhd|berhad|sdn|pllc|pcl)){1,3}$"
)
_ABBREVIATED = {
    "incorporated": "inc",
    "corporation": "corp",
    "company": "co",
    "limited": "ltd",
    "berhad": "bhd",
}
_TITLE = re.compile(r"^(?:(?:mr|mrs|ms|miss|dr|prof|professor|sir|dame|rev|president) )+")
_EDGES = re.compile(r"^the |'s$|(?<=s)'$")
_INITIALS = re.compile(r"(?<=\b\w)\. ?(?=\w\.|\w$)")
_LOOSE = re.compile(r"[\u0300-\u036f]|'s\b|[':]|^www\.|\.(?:com|org|net)$")
_BARE_WORDS = re.compile(r"[A-Za-z0-9.,&'-]+(?: [A-Za-z0-9.,&'-]+)*")
_PUNCTUATION = str.maketrans(
    {"’": "'", "‘": "'", "&": " and ", **dict.fromkeys(',!-‐‑–"“”()', " ")},
)


def without_layout(text: str) -> str:
    return text if _BARE_WORDS.fullmatch(text) else clean(text).text


@lru_cache(2**14)
def normal(text: str) -> str:
    """Without layout, case, punctuation, a leading "the" or a trailing "'s"."""
    plain = _fold(text).translate(_PUNCTUATION)
    plain = re.sub(r"\.(?!\w)|(?<=\b\w)\.", " ", _INITIALS.sub("", plain))
    return _EDGES.sub("", " ".join(plain.split())).strip() or _fold(text)


def has_legal_form(text: str) -> bool:
    return bool(legal_form(text))


@lru_cache(2**14)
def legal_form(text: str) -> str:
    """The last word of a firm's legal form, abbreviated, or ""."""
    last = found[0].split()[-1] if (found := _LEGAL_FORM.search(normal(text))) else ""
    return _ABBREVIATED.get(last, last)


@lru_cache(2**14)
def name_key(text: str, kind: str) -> str:
    """The same string for all spellings of one full name, in any document.

    `kind` is as in `group_names`. A firm loses its legal form, a person a title such as "Dr", and a
    demonym becomes its country. Dates and numbers lose only their case and layout.
    """
    if kind in ("TIME", "NUM") or not any(map(str.isalpha, text)):
        return _fold(text)
    key = normal(text)
    if kind == "PER":
        return _TITLE.sub("", key)
    if kind in ("LOC", "") and (found := country(key)):
        return found
    key = re.sub(r"^u[sk](?= )", lambda short: country(short[0]) or "", key)
    return _LEGAL_FORM.sub("", key) if kind in ("ORG", "") else key


@lru_cache(2**14)
def name_words(text: str, kind: str) -> Name:
    """The words of a name's key, without accents, apostrophes or an address's ending."""
    key = _LOOSE.sub("", unicodedata.normalize("NFD", name_key(text, kind)))
    return tuple(key.split()) or ("",)


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", without_layout(text)).casefold().strip()
