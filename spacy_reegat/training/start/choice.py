"""Whether a run starts from a trained pipeline, by its options and the size of its data."""

from dataclasses import replace

from ...layers import shipped
from ..config import Options

LITTLE_DATA = 20_000
"""In words. The lead of the ready-made weights shrinks as the data grows, and is small here."""


def with_start(options: Options) -> Options:
    """`--encoder ready-made` is `--from ready-made`, unless other options shape the model."""
    if options.encoder == shipped.NAME and _is_plain(options) and not options.start:
        return replace(options, encoder=None, start=shipped.NAME)
    if options.start is None and (options.keep_labels or options.schema):
        raise ValueError("--keep-labels and --schema need --from MODEL, such as --from ready-made.")
    if options.start and (options.encoder or options.architecture != "reegat"):
        raise ValueError("With --from, the encoder and the architecture are those of that model.")
    return options


def prefers_ready_made(options: Options, words: int) -> bool:
    """For little English data, if the options say nothing of the model."""
    is_shaped = any(
        key.startswith(("nlp.", "initialize.")) or {"model", "factory"} & set(key.split("."))
        for key in options.overrides
    )
    is_open = not (options.start or options.encoder or is_shaped)
    return is_open and _is_plain(options) and words <= LITTLE_DATA


def _is_plain(options: Options) -> bool:
    return options.architecture == "reegat" and options.lang in (None, "en") and not options.config
