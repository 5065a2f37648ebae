"""Text from the tokens of a corpus that kept no spaces."""

import re
from collections.abc import Iterable

_CLOSING = re.compile(r"[.,;:!?%)\]]+|['’]s?|n't")
_OPENING = re.compile(r"[($£€\[]|US\$")


def join_tokens(tokens: Iterable[str]) -> tuple[str, list[tuple[int, int]]]:
    """Tokens as people would type them, and each token's characters."""
    text, ranges, glued, quoted = "", [], True, False
    for token in tokens:
        closes = _CLOSING.fullmatch(token) or token == "-" or (token == '"' and quoted)
        text += "" if glued or closes else " "
        ranges.append((len(text), len(text) + len(token)))
        text += token
        quoted ^= token == '"'
        glued = bool(_OPENING.fullmatch(token)) or token == "-" or (token == '"' and quoted)
    return text, ranges
