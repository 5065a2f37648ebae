"""Making a pipeline's encoders int8."""

import time
from collections.abc import Sequence
from typing import Any

from spacy.language import Language
from thinc.api import Model

from .components import entity_finders
from .data import Record
from .layers.encoder import EncoderShim
from .layers.shim import TorchShim
from .training.corpus import make_example
from .training.evaluate import evaluate


def quantize(nlp: Language) -> Language:
    """Change the pipeline in place, and return it. It can then be used and saved, not trained."""
    shims = torch_shims(nlp)
    encoders = [shim for shim in shims if isinstance(shim, EncoderShim)]
    if not encoders:
        raise ValueError("Only a pipeline on spacy-reegat.Encoder.v1 can be quantized.")
    for encoder in encoders:
        encoder.quantize()
    for shim in shims:
        shim.compact = True
    return nlp


def torch_shims(nlp: Language) -> list[TorchShim]:
    models = [getattr(pipe, "model", None) for _, pipe in nlp.components]
    nodes = [node for model in models if isinstance(model, Model) for node in model.walk()]
    return [shim for node in nodes for shim in node.shims if isinstance(shim, TorchShim)]


def measure(nlp: Language, records: Sequence[Record]) -> dict[str, Any]:
    """F1 in each mode that applies, and words a second."""
    scores = {mode: s["rel_micro_f"] for mode, s in evaluate(nlp, records).items() if s}
    given = not entity_finders(nlp)
    docs = [make_example(nlp, r, entities=given, raw_text=True).predicted for r in records]
    start = time.perf_counter()
    words = sum(map(len, nlp.pipe(docs)))
    return {**scores, "speed": words / (time.perf_counter() - start)}
