"""A clean text, and the ways in which real files lay it out."""

import re
import textwrap
import unicodedata

SENTENCES = [
    "Lt. Col. José Muñoz joined Nordvik Energy Inc. in 2009, as Fig. 2 of Berg et al. shows.",
    "Halden's U.S.-based arm was sold to Pell Mills Inc.",
    "The buyer, led by J. A. Åkesson, is listed in the U.S. and in Oslo.",
    '"Is it worth it?" asked Capt. Ruiz.',
    "Émile Durand of the Lyon-based Société Générale Marine said no.",
    "Nobody else spoke!",
]
TEXT = " ".join(SENTENCES)

LAYOUTS = {
    "double spaces": lambda text: text.replace(" ", "  "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "margins": lambda text: f"\ufeff \n{text} \n\n",
    "wrapped": lambda text: textwrap.fill(text, 37),
    "crlf": lambda text: textwrap.fill(text, 60).replace("\n", "\r\n"),
    "soft hyphens": lambda text: re.sub(r"(?<=[a-z]{2})(?=[a-z]{2})", "\xad", text),
    "zero width": lambda text: text.replace(" ", "\u200b \u200e"),
    "nfd": lambda text: unicodedata.normalize("NFD", text),
    "citations": lambda text: re.sub(r"(?<=[.,!])(?= |$)", "[3][a]", text),
    "spaced citations": lambda text: re.sub(r"(?=,)", " [citation needed]", text),
    "bold": lambda text: re.sub(r"\b[A-ZÉÅ]\w{3,}", r"**\g<0>**", text),
    "italics and code": lambda text: re.sub(r"Pell (Mills) (Inc)", r"_Pell_ `\1` __\2__", text),
    "links": lambda text: text.replace("Oslo", "[Oslo](https://example.org/Oslo_(city))"),
}
