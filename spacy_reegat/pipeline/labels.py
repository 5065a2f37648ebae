"""A relation pipe's labels: those in its `cfg`, and those that its schema names.

`cfg` has the trained `labels`; their `descriptions`, if training was given any; `text_labels`,
which training only scores by their text; labels `added` since; and new labels' `text_vectors`.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import Model

from ..layers.encoder import build_encoder
from ..layers.relation_model import label_vectors
from ..pairs.schema import Label, Schema, read_labels


def described(cfg: Mapping[str, Any], names: Sequence[str]) -> list[Label]:
    known = cfg.get("descriptions", {})
    return read_labels({name: known.get(name) for name in names}) if names else []


def make_schema(cfg: Mapping[str, Any], wanted: Sequence[Label] | None, pipe: str) -> Schema:
    trained = described(cfg, cfg["labels"])
    labels = [Label(label.name) for label in trained] if wanted is None else list(wanted)
    names = {label.name for label in labels}
    schema = Schema(labels + [Label(x) for x in cfg.get("added", ()) if x not in names], trained)
    if schema.texts and "text_encoder" not in cfg:
        new = next(label.name for label in schema.labels if label.like is None)
        raise ValueError(
            f"'{pipe}' cannot take the new label '{new}': its model was not trained to read labels "
            f"as text, as the ready-made one is. Its labels are: {', '.join(cfg['labels'])}."
        )
    return schema


def text_doc(vocab: Vocab, text: str) -> Doc:
    """One sentence, however it is punctuated."""
    words = text.split() or ["_"]
    return Doc(vocab, words=words, sent_starts=[i == 0 for i in range(len(words))])


def text_vectors(cfg: dict[str, Any], texts: Sequence[str]) -> torch.Tensor | None:
    """Training has changed the pipe's encoder, so the pretrained one reads new labels, once."""
    known = cfg.get("text_vectors", {})
    if missing := [text for text in texts if text not in known]:
        encoder: Model = build_encoder(cfg["text_encoder"], mixed_precision=False)
        encoder.initialize()
        vectors = label_vectors(encoder, [text_doc(Vocab(), text) for text in missing])
        known = cfg["text_vectors"] = {**known, **dict(zip(missing, vectors.tolist()))}
    return torch.tensor([known[text] for text in texts]) if texts else None
