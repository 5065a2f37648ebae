"""Making a pipeline's encoders int8."""

from spacy.language import Language
from thinc.api import Model

from ..layers.encoder_shim import EncoderShim
from ..layers.shim import TorchShim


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
