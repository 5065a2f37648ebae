"""Fitting a new pipeline to its data, with all of its source's weights that still apply."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from spacy.language import Language
from spacy.training import Example
from thinc.api import Model
from torch import Tensor

from ...doc.kinds import kind_of
from ...layers import encoder
from ...layers.relation_model import get_references
from ...nn.heads import PairAwareEntityHead
from ...nn.inheritance import TYPE_ROWS, inherit, label_rows
from ...pipeline.entities import EntityFinder
from ...pipeline.listening import ListeningPipe
from .labels import LabelPlan
from .outputs import fit_to_data, imitate
from .source import PIPE

Examples = Callable[[], Iterable[Example]]


def start_pipeline(nlp: Any, plan: LabelPlan, types: list[str], get_examples: Examples) -> None:
    """In place of `nlp.initialize`, which would read the pretrained encoder and start afresh."""
    source = plan.source
    _copy(source.nlp.tokenizer, nlp.tokenizer)
    for name, pipe in nlp.pipeline:
        old: Any = source.nlp.get_pipe(name)
        if name == PIPE:
            _start_relations(nlp, plan, get_examples)
        elif isinstance(pipe, EntityFinder):
            labels = [*old.labels, *types] if source.keep else types
            _start_span_finder(nlp, pipe, old, list(dict.fromkeys(labels)), get_examples)
        else:
            _copy(old, pipe)
            for listener in getattr(pipe, "listeners", ()):
                if listener.has_dim("nO") is None:  # a transformer's gets it at initialization
                    listener.set_dim("nO", pipe.model.get_dim("nO"))
            for label in types if nlp.get_pipe_meta(name).factory == "ner" else ():
                pipe.add_label(label)


def _copy(old: Any, new: Any) -> None:
    if hasattr(old, "to_bytes"):
        new.from_bytes(old.to_bytes(exclude=["vocab"]), exclude=["vocab"])


def _start_relations(nlp: Language, plan: LabelPlan, get_examples: Examples) -> None:
    pipe: Any = nlp.get_pipe(PIPE)
    source, old, shim = plan.source, plan.source.pipe, pipe.shim
    with _holding(pipe.model, old):
        pipe.initialize(get_examples, nlp=nlp, labels=plan.names)
    if source.keep:
        pipe.cfg |= {key: getattr(old.reach, key) for key in ("reflexive", "cross_paragraphs")}
        if pipe.encoder is not pipe.model.get_ref("tok2vec"):
            encoder.join_sentences(pipe.encoder, pipe.reach)
    if plan.reads_text or any(plan.descriptions.values()):
        pipe.cfg |= {"descriptions": plan.descriptions, "text_labels": []}
    pipe.cfg |= {key: old.cfg[key] for key in ("text_encoder", "text_offset") if key in old.cfg}
    _start_network(shim, plan)
    wants_references = source.references or get_references(pipe.model)
    if wants_references and get_references(old.model) and not shim.settings["mark_entities"]:
        for own, theirs in zip(pipe.model.shims[1:], old.model.shims[1:]):
            own.from_bytes(theirs.to_bytes())
    if isinstance(shim.module.head, PairAwareEntityHead):
        imitate(nlp, plan, get_examples())
        if not source.keep:
            fit_to_data(nlp, plan, get_examples())


def _start_network(shim: Any, plan: LabelPlan) -> None:
    old, nodes = plan.source.pipe.shim, shim.module.relations
    shim.cfg["first_token"] &= old.cfg["first_token"]
    if plan.source.keep and shim.settings["entity_types"]:
        shim.cfg["types"] = sorted({*shim.cfg["types"], *old.cfg["types"]})
    if plan.reads_text:
        shim.cfg["wordings"] = [len(plan.labels), old.cfg["wordings"][1]]
    network = shim.build()
    network.relations = nodes
    shim.module, weights, count = network, old.module.state_dict(), len(plan.trained)
    if plan.reads_text:
        weights["wordings"] = weights["wordings"][:count]
    mixes = dict.fromkeys(label_rows(network), plan.mix())
    types = _by_type(["", *shim.cfg["types"]], ["", *old.cfg["types"]])
    types[~types.any(1), 0] = 1
    inherit(network, weights, {**mixes, TYPE_ROWS: types})
    if plan.texts is not None:
        network.wordings[plan.columns >= count] = plan.wordings


def _start_span_finder(
    nlp: Language, pipe: EntityFinder, old: Any, labels: list[str], get_examples: Examples
) -> None:
    with _holding(pipe.model, old):
        pipe.initialize(get_examples, nlp=nlp, labels=labels)
    pipe.cfg["nested"] |= nlp.get_pipe(PIPE).spans_key is not None  # type: ignore[attr-defined]
    if not isinstance(old, EntityFinder):
        return
    shim, longest = pipe.shim, old.shim.cfg["max_words"]
    shim.cfg["max_words"] = max(shim.cfg["max_words"], longest)
    shim.module = shim.build()
    types = _by_type(labels, old.labels)
    types[~types.any(1)] = 1 / len(old.labels)
    lengths = torch.eye(longest)[torch.arange(shim.cfg["max_words"]).clamp(max=longest - 1)]
    mixes = {"output.weight": types, "output.bias": types, "length.weight": lengths}
    inherit(shim.module, old.shim.module.state_dict(), mixes)


@contextmanager
def _holding(model: Model, old: Any) -> Iterator[None]:
    """Give a model that has a tok2vec of its own that of the pipe `old`, and keep it through
    initialization.
    """
    layer = model.get_ref("tok2vec")
    listens = any(hasattr(node, "upstream_name") for node in layer.walk())
    if listens or not isinstance(old, ListeningPipe):
        yield
        return
    layer.from_bytes(old.encoder.to_bytes())
    init, layer.init = layer.init, lambda *_, **__: None
    try:
        yield
    finally:
        layer.init = init


def _by_type(types: Sequence[str], known: Sequence[str]) -> Tensor:
    """Rows that pick the known type of the same name, else of the same kind, else none."""
    mix, kinds = torch.zeros(len(types), len(known)), [kind_of(name) or None for name in known]
    for row, name in enumerate(types):
        if name in known:
            mix[row, known.index(name)] = 1
        elif kind_of(name) in kinds:
            mix[row, kinds.index(kind_of(name))] = 1
    return mix
