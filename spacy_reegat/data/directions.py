"""Relations that have no direction, though a file must list one of their entities first."""

from collections.abc import Collection
from dataclasses import replace

from .checks import link_order
from .record import Record

ALL = "all"


def is_undirected(label: str, undirected: Collection[str]) -> bool:
    return label in undirected or ALL in undirected


def both_ways(record: Record, undirected: Collection[str]) -> Record:
    """The record with each such relation in both directions, so that neither is a negative."""
    if not undirected:
        return record
    links = {(link.head, link.tail, link.label): link for link in record.relations}
    for link in record.relations:
        if is_undirected(link.label, undirected):
            mirrored = replace(link, head=link.tail, tail=link.head)
            links.setdefault((link.tail, link.head, link.label), mirrored)
    relations = sorted(links.values(), key=lambda link: link_order(link, record.entities))
    unjudged = sorted({*record.unjudged, *((tail, head) for head, tail in record.unjudged)})
    return replace(record, relations=relations, unjudged=unjudged)
