"""A name's normal spelling."""

import re
import unicodedata
from functools import lru_cache

from .countries import country
from .layout import clean

_LEGAL_FORM = re.compile(
    r"(?: (?:and )?(?:inc|incorporated|corp|corporation|co|company|ltd|limited|llc|llp|lp|plc|pty"
    r"|pvt|pte|ag|gmbh|kg|kgaa|se|sa|sas|sarl|spa|srl|nv|bv|as|asa|a/s|ab|oy|oyj|kk|bhd)){1,3}$"
)
_TITLE = re.compile(r"^(?:(?:mr|mrs|ms|miss|dr|prof|professor|sir|dame|rev|president) )+")
_EDGES = re.compile(r"^the |'s$|(?<=s)'$")
_INITIALS = re.compile(r"(?<=\b\w)\. ?(?=\w\.|\w$)")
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
    return _LEGAL_FORM.search(normal(text)) is not None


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


def _fold(text: str) -> str:
    return unicodedata.normalize("NFKC", without_layout(text)).casefold().strip()
