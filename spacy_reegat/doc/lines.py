"""The line breaks that end a headline or a list item, as against those that wrap a sentence."""

import re
from collections.abc import Iterator

from .layout import LINE_BREAK, clean
from .stops import OPENERS, ends_in_title, is_one_case, opens_sentence

_BREAK = rf"(?>{LINE_BREAK.pattern})"
BLANK_LINE = re.compile(rf"{_BREAK}(?:(?!{_BREAK})[\s\u200b\ufeff])*+{_BREAK}|\u2029")
_BULLET = re.compile(r"\s*(?:[•▪◦‣●■]|(?:[-–*+]|#{1,6}|\(?\d{1,2}[.)])\s)")
_LEADS_ON = re.compile(
    r"(?:[,&/(–—-]|\b(?:an?|the|of|in|on|at|by|for|from|with|to|and|or|as|is|was|are|were))$"
)
_WIDEST = 250
_FULL = 0.9
"""A line that would pass this share of the width with one more word may have been wrapped."""


def line_ends(text: str) -> Iterator[int]:
    """Yield the offset after each line that no sentence runs on from."""
    start = 0
    for blank in BLANK_LINE.finditer(text):
        yield from _ends_in_paragraph(text, start, blank.start())
        yield blank.start()
        start = blank.end()
    yield from _ends_in_paragraph(text, start, len(text))


def _ends_in_paragraph(text: str, start: int, end: int) -> Iterator[int]:
    paragraph = text[start:end].rstrip()
    breaks = [start + found.start() for found in LINE_BREAK.finditer(paragraph)]
    if not breaks:
        return
    raw = LINE_BREAK.split(paragraph)
    lines = [clean(line).text.strip() for line in raw]
    # The length that each line would have with the next one's first word.
    reach = [len(a.rstrip()) + 1 + len("".join(b.split()[:1])) for a, b in zip(raw, raw[1:])]
    bullets = [bool(_BULLET.match(line)) for line in raw]
    has_case = not paragraph.islower()
    runs_on = [
        not bullet and (bool(_LEADS_ON.search(a[-8:])) or has_case and b.split(" ")[0].islower())
        for a, b, bullet in zip(lines, lines[1:], bullets[1:])
    ]
    longest = max(len(line.rstrip()) for line in raw)
    width = min([longest, *(n - 1 for n, on in zip(reach, runs_on) if on)])
    is_prose = any(runs_on) or lines[-1].rstrip("\"'”’)").endswith((".", "!", "?"))
    is_list = len(lines) > 2 and not is_prose or width > _WIDEST and not any(runs_on)
    in_list = sum(bullets) > 1
    for i, offset in enumerate(breaks):
        line, following = lines[i], lines[i + 1]
        if runs_on[i] or not line:
            continue
        is_short = reach[i] <= _FULL * width
        if line.endswith(".") and not bullets[i + 1] and (not is_short or ends_in_title(line)):
            continue  # judged as any other full stop
        is_item = bullets[i + 1] and (in_list or line.endswith(":") or raw[i + 1][0] == "#")
        is_title = raw[i].startswith("#") or i == 0 and not any(runs_on) and _is_title(line)
        if is_short or is_list or is_item or is_title or _starts_afresh(line, following):
            yield offset


def _is_title(line: str) -> bool:
    words = [word for word in line.split() if word not in OPENERS and len(word) > 3]
    return len(words) > 3 and all(word.istitle() for word in words) and "," not in line


def _starts_afresh(line: str, following: str) -> bool:
    """An unpunctuated line, and then "The deal" but not "The Times"."""
    words = following.split(" ", 2)
    return (
        line[-1].isalnum()
        and len(words) > 1
        and len(words[0]) > 1
        and words[0].isalpha()
        and words[1].islower()
        and not is_one_case(following, 0)
        and opens_sentence(following, 0)
    )
