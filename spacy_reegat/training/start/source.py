"""The trained pipeline that a run starts from, and the config that follows from it."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, cast

from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.tokens import Doc
from spacy.util import load_config
from thinc.api import Config

from ...data import Record
from ...doc.relation import REFERENCE
from ...gold import SPANS_KEY
from ...layers import encoder, shipped
from ...layers.relation_model import get_references
from ...layers.word_vectors import WordVectors
from ...pipeline.components import entity_finders
from ...pipeline.quantize import torch_shims
from ...pipeline.saving import digest, load_pipeline
from ...pipeline.schema_file import read_schema
from ..config import Options, shipped_config
from ..datasets import has_overlaps

PIPE = "reegat_rel"

_KEEPING_RATE = 2e-4
_FROM_DATA = ("max_sentence_gap", "max_distance", "multi_label", "mutual")


class Source:
    """`pipe` is its relation pipe, and `finders` name its components that find entities.

    With no `--from` it is the ready-made pipeline, and lends only weights: the new model then does
    what its data shows, as one from a plain encoder would, so it has no `references` of the source.
    """

    def __init__(self, options: Options) -> None:
        self.options, self.keep = options, options.keep_labels
        self.name = str(options.start or shipped.NAME)
        self.schema = read_schema(options.schema) if options.schema else {}
        try:
            self.nlp = nlp = load_pipeline(self.name)
        except OSError as error:
            advice = "--from takes a trained pipeline, and --encoder a Hugging Face model."
            raise OSError(f"{error} {advice}") from None
        if PIPE not in nlp.pipe_names:
            raise ValueError(f"{self.name} has no component '{PIPE}', only: {nlp.pipe_names}.")
        if any("int8" in shim.cfg for shim in torch_shims(nlp)):
            raise ValueError(
                f"{self.name} is in int8, which cannot be trained. Start from the pipeline that it "
                "was made of, and run reegat quantize on the result."
            )
        if options.lang not in (None, nlp.lang):
            raise ValueError(f"{self.name} is for '{nlp.lang}', so --lang cannot name another.")
        self.pipe = cast(Any, nlp.get_pipe(PIPE))
        self.pipe.require_weights()
        self.references = get_references(self.pipe.model) if options.start else None
        self.finders = [name for name in entity_finders(nlp) if name in nlp.pipe_names]

    @property
    def types(self) -> list[str]:
        labels = (getattr(self.nlp.get_pipe(name), "labels", ()) for name in self.finders)
        return list(dict.fromkeys(name for group in labels for name in group))

    @property
    def settings(self) -> list[str]:
        """What a resumed run must share with the stopped one, besides the config."""
        return [digest(self.nlp), str(self.keep), repr(self.schema)]

    def make_config(self, records: Sequence[Record]) -> Config:
        """The pipeline is the source's. How to train it comes from a shipped config, or yours."""
        options, own = self.options, self.nlp.config.interpolate()
        names = [n for n in self.nlp.pipe_names if options.ner or n not in self.finders]
        finders = [name for name in self.finders if name in names]
        if options.config:
            config = load_config(options.config)
        else:
            config = shipped_config("spans" if finders else "minilm")
            if self.keep:
                # Dropout raises small probabilities on average, so imitation would lower scores.
                config["training"]["dropout"] = 0.0
                config["training"]["optimizer"]["learn_rate"]["initial_rate"] = _KEEPING_RATE
        components = config["components"] = {name: own["components"][name] for name in names}
        self._set_relation_settings(components[PIPE])
        nested = has_overlaps(records)
        for name in finders:
            if not self._can_go_on(name, judged_types(records), nested=nested):
                model = {"@architectures": "spacy-reegat.SpanModel.v1"}
                model["tok2vec"] = components[name]["model"]["tok2vec"]
                components[name] = {"factory": "reegat_ner", "model": model}
                components[PIPE]["spans_key"] = self.pipe.spans_key and SPANS_KEY
            elif "spans_key" in components[name]:
                config["training"]["score_weights"] = own["training"]["score_weights"]
        if nested:
            components[PIPE]["spans_key"] = components[PIPE]["spans_key"] or SPANS_KEY
        self._embed_lone_encoder(components)
        config["nlp"] = {**own["nlp"], "pipeline": list(components), "disabled": []}
        learning = {PIPE, *finders}
        config["training"]["frozen_components"] = [
            name
            for name, pipe in self.nlp.pipeline
            if name in components and getattr(pipe, "is_trainable", False)
            if learning.isdisjoint([name, *getattr(pipe, "listening_components", ())])
        ]
        return config

    def _can_go_on(self, name: str, types: list[str], *, nested: bool) -> bool:
        """spaCy's NER can gain types, but not lose them. Its span categorizer can do neither."""
        factory = self.nlp.get_pipe_meta(name).factory
        if factory != "ner" and not factory.startswith("spancat"):
            return True
        known = set(self.nlp.pipe_labels[name])
        can_gain = not nested if factory == "ner" else known.issuperset(types)
        if can_gain and (self.keep or known.issubset(types)):
            return True
        message = f"The '{name}' of {self.name} cannot take your entities, so one is learned anew."
        warnings.warn(message, stacklevel=2) if self.keep else print(message)
        return False

    def _set_relation_settings(self, settings: dict[str, Any]) -> None:
        """Labels that are kept must be decoded as before. Otherwise the data decides."""
        settings["schema"] = None
        for name in _FROM_DATA:
            settings[name] = self.pipe.setting(name) if self.keep else None
        del settings["threshold"]
        if not self.options.start:  # the ready-made model ignores types, to suit any NER
            settings["model"]["entity_types"] = True
        if self.keep:
            settings.update(threshold=self.pipe.threshold, binary_loss=self.pipe.cfg["binary"])

    def _embed_lone_encoder(self, components: dict[str, Any]) -> None:
        """An encoder that serves the relation pipe alone becomes a part of it."""
        if self.pipe.encoder.name != encoder.NAME or self.pipe.encoder is self.pipe.model.get_ref(
            "tok2vec"
        ):
            return
        for name, pipe in self.nlp.pipeline:
            if getattr(pipe, "model", None) is self.pipe.encoder:
                if components.keys() & pipe.listening_components != {PIPE}:  # type: ignore[attr-defined]
                    return
                del components[name]
        settings = encoder.get_shim(self.pipe.encoder).settings
        layer = {"@architectures": "spacy-reegat.Encoder.v1", **settings}
        components[PIPE]["model"]["tok2vec"] = layer


def judged_types(records: Sequence[Record]) -> list[str]:
    """The types that the entity finder is to learn."""
    types = {
        entity.label
        for record in records
        for entity in record.entities
        if record.judged_types is None or entity.label in record.judged_types
    }
    return sorted(types - {REFERENCE})


def read_docs(nlp: Language, read: Callable[[WordVectors], Any], docs: Sequence[Doc]) -> list[Any]:
    """The results of `read` for the word vectors of a few docs at a time."""
    for _, pipe in nlp.pipeline:
        # The relation pipe runs a shared tok2vec itself, but no transformer component.
        if PIPE in getattr(pipe, "listening_components", ()) and not isinstance(pipe, Tok2Vec):
            docs = list(pipe.pipe(docs))  # type: ignore[attr-defined]
    return nlp.get_pipe(PIPE).map_docs(lambda vectors: [read(vectors)], list(docs))  # type: ignore[attr-defined]
