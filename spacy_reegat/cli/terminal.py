"""Labels and file names come from other people's files, and a terminal obeys what is in them."""

import io
import re
from typing import Any, TextIO

_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_CONTROL = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Without escape sequences, and without carriage returns but for a progress bar's."""
    if not text.startswith("\r"):
        text = text.replace("\r\n", "\n").replace("\r", "\ufffd")
    return _CONTROL.sub("\ufffd", _COLOUR.sub("", text))


class PlainStream:
    """A text stream that writes only what is printable, and never fails on its encoding, which on
    Windows is a legacy one once the output is redirected.
    """

    def __init__(self, stream: TextIO) -> None:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        self.unfiltered = stream

    def write(self, text: str) -> int:
        self.unfiltered.write(printable(text))
        return len(text)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.unfiltered, name)
