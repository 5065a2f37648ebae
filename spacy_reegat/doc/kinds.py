"""The kinds of entity that labels and references know, under the names that NERs give them."""

from .countries import country
from .spelling import normal

KINDS = ("", "PER", "ORG", "LOC", "MISC", "TIME", "NUM", "INDUSTRY")
"""The first stands for a type that is not known."""

_OTHER_NAMES = {
    "PER": "PERSON PEOP PEOPLE",
    "ORG": "ORGANIZATION ORGANISATION COMPANY",
    "LOC": "GPE FAC LOCATION PLACE CITY COUNTRY",
    "MISC": "PRODUCT EVENT WORK_OF_ART LAW LANGUAGE",
    "TIME": "DATE",
    "NUM": "CARDINAL ORDINAL MONEY PERCENT QUANTITY",
}
_KIND_OF = {name: kind for kind in KINDS for name in [kind, *_OTHER_NAMES.get(kind, "").split()]}


def kind_of(entity_type: str, name: str = "") -> str:
    """Only the `name` tells a nationality, which stands for its country, from a faith or party."""
    if entity_type == "NORP" and country(normal(name)):
        return "LOC"
    return _KIND_OF.get(entity_type.upper(), "")
