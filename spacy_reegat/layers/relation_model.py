"""The thinc model of the relation pipe: any tok2vec, then the torch network."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from spacy import registry
from spacy.tokens import Doc
from thinc.api import Model, xp2torch
from thinc.types import Floats2d
from torch import Tensor

from ..nn.loss import cross_entropy, pool_bags
from ..nn.network import PartBuilder, RelationNetwork
from ..pairs.targets import Targets
from ..pairs.windows import Window
from ..pairs.wording import FORMS, forms
from . import encoder
from .collation import collate, window_rows
from .references import References
from .shim import TorchShim
from .span_model import reading_model
from .word_vectors import WordVectors

_TEXT_LOSS_WEIGHT = 0.3


@dataclass(frozen=True)
class Setup:
    """What initialization needs from the data.

    `names` has a doc of each label's words. For a model that scores labels by their text, `texts`
    has the wordings of each label and then of those that are only ever scored that way.
    """

    names: list[Doc]
    types: list[str]
    texts: list[list[Doc]]
    references: bool


class NetworkShim(TorchShim):
    def __init__(self, settings: dict[str, Any]) -> None:
        super().__init__(mixed_precision=settings["mixed_precision"])
        self.settings = settings

    def build(self) -> RelationNetwork:
        return RelationNetwork(
            input_width=self.cfg["input_width"],
            labels=self.cfg["labels"],
            types=len(self.cfg["types"]),
            wordings=self.cfg.get("wordings"),
            forms=FORMS,
            **{key: self.settings[key] for key in ("width", "graph", "head")},
        )

    def score(
        self,
        vectors: WordVectors,
        windows: Sequence[Window],
        texts: Tensor | None = None,
        dropout: float | None = None,
    ) -> Tensor:
        """The logits of the windows' pairs: for the trained labels, then for each of `texts`."""
        lengths = np.array([len(window) for window in windows])
        firsts = None
        if vectors.tok2vec.name == encoder.NAME and not vectors.has_read_docs:
            words, firsts = vectors.of_windows(windows, marks=self.settings["mark_entities"])
        else:
            words = vectors.of_tokens([(window.mentions.doc, window.tokens) for window in windows])
        if firsts is None or not self.cfg["first_token"]:
            firsts = torch.segment_reduce(words, "mean", lengths=self.tensor(lengths))
        types = {name: index + 1 for index, name in enumerate(self.cfg["types"])}
        entities, pairs = zip(*(window_rows(window, types) for window in windows))
        batches, order = collate(lengths, entities, pairs, self.tensor)
        is_train = vectors.is_train
        return self.run(words, firsts, batches, texts, is_train=is_train, dropout=dropout)[order]

    def loss(
        self, vectors: WordVectors, targets: Targets, dropout: float | None, *, binary: bool
    ) -> Tensor:
        """A model that reads label texts also learns every judged label by its text."""
        if not targets.windows:
            return torch.zeros((), device=self.device)
        rows, bags, truth, judged, text_labels = map(self.tensor, targets.arrays())
        texts = self.module.draw_texts(text_labels) if self.cfg.get("wordings") else None
        logits = self.score(vectors, targets.windows, texts, dropout)
        pooled, count = pool_bags(logits[rows], bags, len(truth)), self.cfg["labels"]
        loss = cross_entropy(pooled[:, :count], truth[:, :count], judged[:, :count], binary=binary)
        if texts is None:
            return loss
        by_text = pooled[:, count:], truth[:, text_labels], judged[:, text_labels]
        return loss + _TEXT_LOSS_WEIGHT * cross_entropy(*by_text, binary=True)


@registry.architectures("spacy-reegat.RelationModel.v1")
def build_relation_model(
    tok2vec: Model[list[Doc], list[Floats2d]],
    graph: PartBuilder,
    head: PartBuilder,
    width: int | None = 256,
    label_names: bool = True,
    entity_types: bool = True,
    mark_entities: bool = False,
    mixed_precision: bool = True,
) -> Model[list[Doc], WordVectors]:
    if mark_entities and tok2vec.name != encoder.NAME:
        raise ValueError("mark_entities needs spacy-reegat.Encoder.v1 as the model's own tok2vec.")
    settings = {
        "graph": graph,
        "head": head,
        "width": width,
        "label_names": label_names,
        "entity_types": entity_types,
        "mark_entities": mark_entities,
        "mixed_precision": mixed_precision,
    }
    shims = [NetworkShim(settings), *References.make_shims(mixed_precision=mixed_precision)]
    return reading_model("reegat", tok2vec, shims, _initialize)


def get_shim(model: Model) -> NetworkShim:
    shim = model.shims[0]
    assert isinstance(shim, NetworkShim)
    return shim


def get_references(model: Model) -> References | None:
    references = References(*model.shims[1:])  # type: ignore[arg-type]
    return references if references.ranker.is_ready else None


def mean_vectors(tok2vec: Model, docs: Sequence[Doc]) -> Tensor:
    """The vectors of labels' texts: the mean of their words."""
    means = [words.mean(0) for words in tok2vec.predict(docs)]
    return xp2torch(tok2vec.ops.xp.stack(means)).cpu()


def label_vectors(tok2vec: Model, docs: Sequence[Doc]) -> Tensor:
    """What the text scorer takes: each text's mean vector, and the flags of its form."""
    flags = torch.tensor([forms(doc.text) for doc in docs], device="cpu")
    return torch.cat([mean_vectors(tok2vec, docs), flags], dim=1)


def _initialize(model: Model, X: list[Doc], Y: Setup) -> None:
    tok2vec, shim = model.get_ref("tok2vec"), get_shim(model)
    if Y.references and shim.settings["mark_entities"]:
        raise ValueError("A model with mark_entities cannot learn references.")
    tok2vec.initialize(X=X)
    names = mean_vectors(tok2vec, Y.names)
    shim.cfg = {
        "input_width": names.shape[1],
        "labels": len(names),
        "first_token": tok2vec.name == encoder.NAME and not Y.references,
        "types": Y.types if shim.settings["entity_types"] else [],
    }
    if Y.texts:
        shim.cfg["wordings"] = [len(Y.texts), len(Y.texts[0])]
    network = shim.build()
    if Y.texts:
        vectors = label_vectors(tok2vec, [doc for docs in Y.texts for doc in docs])
        network.wordings = vectors.unflatten(0, shim.cfg["wordings"])
    if shim.settings["label_names"] and len(names) > 1:
        network.start_relations_from(names)
    shim.module = network
    References(*model.shims[1:]).initialize(names.shape[1] if Y.references else None)  # type: ignore[arg-type]
