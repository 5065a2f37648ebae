"""Running a pipeline over many documents: from files in one process or several, or on Ray."""

from .cluster import local_ray
from .ray import ExtractBatch

__all__ = ["ExtractBatch", "local_ray"]
