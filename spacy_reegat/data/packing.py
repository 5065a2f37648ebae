"""Packing and unpacking many Docs quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from srsly import msgpack_decoders, msgpack_encoders


@contextmanager
def fixed_codecs() -> Iterator[None]:
    """Inside, srsly looks for its msgpack extensions once. It otherwise searches all installed
    entry points three times for each doc of a DocBin, which is most of the time that one takes.
    """
    registries = msgpack_encoders, msgpack_decoders
    for registry in registries:
        vars(registry).setdefault("get_all", cache(registry.get_all))
    try:
        yield
    finally:
        for registry in registries:
            vars(registry).pop("get_all", None)
