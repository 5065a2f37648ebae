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
from ...gold import Gold
from ...layers import encoder
from ...layers.relation_model import get_references
from ...layers.word_vectors import WordVectors
from ...nn.heads import PairAwareEntityHead
from ...nn.inheritance import TYPE_ROWS, fit_rows, giving_hidden, inherit, label_rows
from ...pipeline.entities import EntityFinder
from ...pipeline.listening import ListeningPipe
from .labels import LabelPlan
from .rehearsal import mentions_of, source_logits, windows_of
from .source import PIPE, read_docs

Examples = Callable[[], Iterable[Example]]

_FITTED_WORDS = 20_000
_RELATED_WEIGHT = 20.0
"""Related pairs are few, and would otherwise be fitted worst."""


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
    if get_references(old.model) and not shim.settings["mark_entities"]:
        for own, theirs in zip(pipe.model.shims[1:], old.model.shims[1:]):
            own.from_bytes(theirs.to_bytes())
    if isinstance(shim.module.head, PairAwareEntityHead):
        _imitate(nlp, plan, get_examples())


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


def _imitate(nlp: Language, plan: LabelPlan, examples: Iterable[Example]) -> None:
    """Fit the output rows to what the source says of the training pairs: by a label's text, or by
    a trained label whose graph had other nodes.
    """
    pipe: Any = nlp.get_pipe(PIPE)
    is_fitted = plan.columns >= (len(plan.trained) if plan.source.keep else 0)
    windows, words = {}, 0
    for example in examples:
        mentions = mentions_of(example.predicted.copy(), Gold(example.reference, pipe.spans_key))
        if found := windows_of(pipe, mentions):
            windows[id(mentions.doc)] = found
            if (words := words + len(mentions)) > _FITTED_WORDS:
                break
    if not (windows and is_fitted.any()):
        return

    def of(vectors: WordVectors) -> list[Any]:
        return [window for doc in vectors.docs for window in windows[id(doc)]]

    docs, head = [found[0].mentions.doc for found in windows.values()], pipe.shim.module.head
    wanted = torch.cat(read_docs(plan.source.nlp, lambda v: source_logits(plan, v, of(v)), docs))
    for doc in docs:
        doc.tensor = doc.tensor[:0]
    with giving_hidden(head):
        own = torch.cat(read_docs(nlp, lambda v: pipe.shim.score(v, of(v), wanted), docs))
    logits, hidden = own[:, : len(is_fitted)], own[:, len(is_fitted) :]
    weights = 1 + _RELATED_WEIGHT * wanted[:, is_fitted].amax(1).sigmoid()
    fit_rows(head.output, hidden, (wanted - logits) * is_fitted.to(wanted.device), weights)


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
