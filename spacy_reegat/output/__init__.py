"""Relations as files, graphs and pictures."""

from .frames import to_dataframe
from .graph import to_networkx
from .tasks.labels import Labels
from .view import render
from .writing import check_output, write, write_comparison

__all__ = [
    "Labels",
    "check_output",
    "render",
    "to_dataframe",
    "to_networkx",
    "write",
    "write_comparison",
]
