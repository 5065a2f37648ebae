"""Labels that say the same thing from the other end."""

from collections.abc import Collection

from .wikidata import PROPERTIES


def _with_properties(pairs: dict[str, str]) -> dict[str, str]:
    return pairs | {PROPERTIES[a]: PROPERTIES[b] for a, b in pairs.items() if a in PROPERTIES}


_SYMMETRIC = ("spouse", "sibling", "sister_city", "merged_with", "partner_of", "competitor_of")
SYMMETRIC = frozenset(_with_properties({label: label for label in _SYMMETRIC}))

_PREFERRED = _with_properties(
    {
        "subsidiary": "parent_organization",
        "has_part": "part_of",
        "followed_by": "follows",
        "replaced_by": "replaces",
        "capital_of": "capital",
        "participant": "participant_of",
        "characters": "present_in_work",
        "contains_administrative_territorial_entity": (
            "located_in_the_administrative_territorial_entity"
        ),
    }
)

SAYS_MORE = _with_properties({"father": "child", "mother": "child"})
"""Each of these implies its inverse, and is not implied by it."""


def turned_round(labels: Collection[str]) -> dict[str, str]:
    """The labels to replace with their inverses, so that a graph has one label of each pair."""
    return {label: inverse for label, inverse in _PREFERRED.items() if inverse in labels}
