"""The ready-made labels, and the facts that follow from one that a text states."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import srsly

from spacy_reegat.data import Link

ASSETS = Path(__file__).parents[2] / "assets"
TRAINED: dict[str, Any] = srsly.read_yaml(ASSETS / "labels.yml")  # type: ignore[assignment]

NAME_TYPES = ["LOC", "MISC", "NUM", "ORG", "PER", "TIME"]
WITHIN = "located_in_the_administrative_territorial_entity"
GEOGRAPHY = {"country", WITHIN, "contains_administrative_territorial_entity"}

# fmt: off
STRICT = GEOGRAPHY | {
    "acquired", "board_member", "chairperson", "chief_executive_officer", "competitor_of",
    "continent", "country_of_citizenship", "employer", "founded_by", "head_of_government",
    "head_of_state", "headquarters_location", "industry", "member_of_political_party",
    "merged_with", "parent_organization", "partner_of", "residence", "shareholder_of",
    "stock_exchange", "subsidiary", "supplier_of",
}
"""Wikidata's facts with these labels are often true but unstated, so they are not learned."""

BROAD = {
    "applies_to_jurisdiction", "conflict", "country_of_origin", "dissolved_abolished_or_demolished",
    "followed_by", "follows", "has_part", "location", "member_of", "part_of", "production_company",
    "religion",
}
"""DocRED uses these more widely than our labels do, so on Wikipedia ours give no negatives."""

UNSEEN = [
    "competition class", "constellation", "crosses", "field of work", "instrument",
    "military rank", "movement", "nominated for", "operating system", "participating team",
    "position played on team / speciality", "said to be the same as", "sport",
    "sports season of league or competition", "taxon rank",
]
"""Wiki80's labels that test new labels, and are in no training data."""

HELD_OUT = [
    "after a work by", "architect", "distributor", "heritage designation",
    "licensed to broadcast to", "main subject", "occupant", "place served by transport hub",
    "successful candidate", "voice type",
]
"""Wiki80's labels that stand in for those when settings are chosen."""

_SYMMETRIC = ("competitor_of", "merged_with", "partner_of", "sibling", "sister_city", "spouse")
_OPPOSITE = {
    "capital": "capital_of", "characters": "present_in_work", "follows": "followed_by",
    "parent_organization": "subsidiary", "part_of": "has_part", "participant": "participant_of",
    "replaces": "replaced_by",
}
_MAKERS = ("author", "composer", "creator", "director", "lyrics_by", "performer", "screenwriter")
# fmt: on
_INVERSES = {
    **{label: label for label in _SYMMETRIC},
    **_OPPOSITE,
    **{second: first for first, second in _OPPOSITE.items()},
    **dict.fromkeys(_MAKERS, "notable_work"),
    **dict.fromkeys(("father", "mother"), "child"),
}


def with_inverses(links: Iterable[Link]) -> list[Link]:
    links = list(links)
    links += [Link(x.tail, x.head, _INVERSES[x.label]) for x in links if x.label in _INVERSES]
    return list(dict.fromkeys(links))
