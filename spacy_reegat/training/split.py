"""Cutting a dev set from the training data."""

import random
from collections.abc import Sequence

from ..data import Record

_DEV_SHARE = 0.12
_MAX_DEV = 800


def split_dev(records: Sequence[Record]) -> tuple[list[Record], list[Record]]:
    """The same split on every run. Records with one text stay together, and no label is left
    to the dev set alone. The dev set is empty if no relation can be spared.
    """
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(record.text, []).append(record)
    shuffled = list(groups.values())
    random.Random(0).shuffle(shuffled)
    size = min(round(_DEV_SHARE * len(shuffled)), _MAX_DEV)
    train = [record for group in shuffled[size:] for record in group]
    dev: list[Record] = []
    known = labels_of(train)
    for group in shuffled[:size]:
        (dev if labels_of(group) <= known else train).extend(group)
        known |= labels_of(group)
    return (train, dev) if labels_of(dev) else (list(records), [])


def labels_of(records: Sequence[Record]) -> set[str]:
    return {link.label for record in records for link in record.relations}
