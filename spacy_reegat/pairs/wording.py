"""The grammar of a label's text, which tells its direction where a mean of its words cannot."""

import re

_NAMES = [
    r".* by",
    r"(?:has|have|had) .*",
    r".* (?:of|for)",
    r".* (?:in|on|at|to|from|with|after|against|as|into|under|over)",
    r"\w+ed(?: .*)?",
    r"\w+[^su]s(?: .*)?",
    r".*",
]
_BE = r"(?:is|are|was|were|(?:has|have|had) been)\b"
_LINKS = [rf"{_BE}.* by\b.*", rf"{_BE} (?:the|an?|one)\b.*", rf"{_BE}.*", r".*"]
_ROLES = re.compile(r"\b(head|tail)\b(.*?)\b(?!\1)(?:head|tail)\b")
FORMS = len(_NAMES) + 2 * len(_LINKS)


def forms(text: str) -> list[float]:
    """Flags for "name, aliases: description": the name's shape, and which of "head" and "tail"
    the description puts first, with the kind of verb between them.
    """
    name, _, description = text.lower().partition(":")
    found = [_first(_NAMES, name.split(",")[0].strip())]
    if roles := _ROLES.search(description or name):
        link = _first(_LINKS, roles[2].strip())
        found.append(len(_NAMES) + 2 * link + (roles[1] == "tail"))
    return [float(form in found) for form in range(FORMS)]


def _first(patterns: list[str], text: str) -> int:
    return next(i for i, pattern in enumerate(patterns) if re.fullmatch(pattern, text, re.DOTALL))
