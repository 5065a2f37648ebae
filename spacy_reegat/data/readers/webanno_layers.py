"""The header of a WebAnno TSV 3 file: which columns hold the entities and the relations."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ..report import Note

_LAYER = re.compile(r"#T_(SP|CH|RL)=(.*)")
_LABEL_FEATURES = ("value", "label", "labels", "type", "tag")
_KB_FEATURE = "identifier"
_BUILT_IN = "de.tudarmstadt.ukp.dkpro."


class Layer(NamedTuple):
    """`columns` gives each feature's column. A relation layer's `base` is the span layer that it
    joins, and its last column names the heads.
    """

    kind: str
    name: str
    columns: dict[str, int]
    base: str

    @property
    def features(self) -> list[str]:
        """Those with plain values. A slot takes two columns, `ROLE_NAME` and its target's type."""
        plain = (name for name in self.columns if not name.startswith(("ROLE_", "BT_")))
        return [name for name in plain if name and "." not in name and name != _KB_FEATURE]

    @property
    def label(self) -> int | None:
        name = min(self.features, key=lambda n: n.lower() not in _LABEL_FEATURES, default=None)
        return None if name is None else self.columns[name]

    @property
    def kb_id(self) -> int | None:
        return self.columns.get(_KB_FEATURE)


def read_layers(lines: Iterable[str], note: Note) -> tuple[list[Layer], list[Layer], int]:
    """The layers of entities, those of relations, and the number of columns of all layers."""
    layers, width = [], 0
    for match in filter(None, (_LAYER.fullmatch(line.strip()) for line in lines)):
        name, *features = match[2].split("|")
        features = features or [""]
        columns = {feature: width + index for index, feature in enumerate(features)}
        layers.append(Layer(match[1], name, columns, features[-1].removeprefix("BT_")))
        width += len(features)
    relations = [x for x in layers if x.kind == "RL" and not x.name.startswith(_BUILT_IN)]
    spans = [x for x in layers if x.kind == "SP"]
    # A file declares only the layers that it uses, so one with no relations has none to go by.
    entities = [x for x in spans if any(x.name == layer.base for layer in relations)] or [
        x for x in spans if not x.name.startswith(_BUILT_IN) or x.name.endswith(".NamedEntity")
    ]
    for layer in layers:
        short = layer.name.rpartition(".")[2]
        if layer not in entities + relations:
            note(f"layer '{short}': left out")
            continue
        for name in layer.columns:
            if name.startswith("ROLE_") or (
                name in layer.features and layer.columns[name] != layer.label
            ):
                note(f"feature '{name}' of the layer '{short}': left out")
    return entities, relations, width
