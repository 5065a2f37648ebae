"""The labels that a pipe gives: what each is called and means, and which types it can join."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from difflib import get_close_matches
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..doc.kinds import KINDS, kind_of
from .candidates import Ints

SchemaSetting = Mapping[str, Any] | Sequence[str]


@dataclass(frozen=True)
class Label:
    """`like` is the trained label that scores it. Without one it is scored by its text."""

    name: str
    description: str = ""
    aliases: Sequence[str] = ()
    head: Sequence[str] = ()
    tail: Sequence[str] = ()
    threshold: float | None = None
    like: str | None = None
    mutual: bool | None = None

    @property
    def text(self) -> str:
        names = ", ".join([label_words(self.name), *self.aliases])
        return f"{names}: {self.description}" if self.description else names

    def wordings(self) -> list[str]:
        """Its text, and three shorter ones that a user might have written."""
        short = replace(self, aliases=())
        other = self.aliases[0] if self.aliases else self.description or short.text
        return [self.text, short.text, label_words(self.name), other]


def label_words(label: str) -> str:
    """'Located_In' and 'locatedIn' both give 'located in'."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", label)
    return spaced.strip().lower() or label


def read_labels(setting: SchemaSetting) -> list[Label]:
    """The labels of a `schema` setting, as they are written."""
    if isinstance(setting, str) or not isinstance(setting, Mapping | Sequence) or not setting:
        raise ValueError("A schema is a list of labels, or maps each label to its description.")
    items = setting.items() if isinstance(setting, Mapping) else ((name, None) for name in setting)
    return list({label.name: label for label in (_read_label(*item) for item in items)}.values())


def write_labels(labels: Sequence[Label]) -> dict[str, Any]:
    """The inverse of `read_labels`."""
    return {
        label.name: {
            k: v for k, v in vars(label).items() if k != "name" and v not in (None, "", ())
        }
        for label in labels
    }


def check_types(labels: Sequence[Label], known: Collection[str]) -> None:
    """`known` are the entity types of the pipeline."""
    for label in labels:
        for name in (*label.head, *label.tail):
            if name not in known and not kind_of(name):
                raise ValueError(
                    f"The schema's label '{label.name}' names the entity type '{name}', which "
                    f"the pipeline lacks.{_hint(name, [*known, *KINDS[1:]])}"
                )


class Schema:
    """Labels as columns of a model's output: the trained labels, then one for each of `texts`.

    A name that is a trained label, with no description of its own, is that label.
    """

    def __init__(self, labels: Sequence[Label], trained: Sequence[Label]) -> None:
        by_name = {label.name: label for label in trained}
        self.labels = [_inherit(label, by_name) for label in labels]
        self.texts = [label.text for label in self.labels if label.like is None]
        index, new = dict(zip(by_name, range(len(trained)))), iter(range(len(self.texts)))
        self.columns = np.array(
            [index[x.like] if x.like else len(trained) + next(new) for x in self.labels], dtype=int
        )
        self.one_way = {
            index
            for index, label in enumerate(self.labels)
            if label.mutual is False or (label.mutual is None and label.like is None)
        }
        self._roles: dict[str, NDArray[np.bool_]] = {}

    def thresholds(self, default: float) -> NDArray[np.float32]:
        values = [default if x.threshold is None else x.threshold for x in self.labels]
        return np.array(values, dtype=np.float32)

    def allowed(self, types: Sequence[str]) -> "Allowed":
        """The labels that can join mentions of these types."""
        names = {name: index for index, name in enumerate(dict.fromkeys(types))}
        for name in names.keys() - self._roles.keys():
            fits = [[_fits(name, x.head), _fits(name, x.tail)] for x in self.labels]
            self._roles[name] = np.array(fits, dtype=bool)
        roles = np.array([self._roles[name] for name in names], dtype=bool)
        roles = roles.reshape(len(names), len(self.labels), 2)
        indices = np.array([names[name] for name in types], dtype=np.int64)
        return Allowed(roles[:, None, :, 0] & roles[None, :, :, 1], indices)


class Allowed(NamedTuple):
    """A table (head type, tail type, label), and the index in it of each mention's type."""

    table: NDArray[np.bool_]
    types: Ints

    def labels(self, pairs: Ints) -> NDArray[np.bool_]:
        return self.table[tuple(self.types[pairs].T)]

    def possible(self, pairs: Ints) -> Ints:
        """The pairs that some label can join."""
        return pairs[np.any(self.table, axis=-1)[tuple(self.types[pairs].T)]]


def _fits(entity_type: str, wanted: Sequence[str]) -> bool:
    """A type of no known kind may be of any kind, but is not another such type."""
    if not wanted or entity_type in wanted:
        return True
    kind, kinds = kind_of(entity_type), set(map(kind_of, wanted)) - {""}
    return kind in kinds if kind else bool(kinds)


def _inherit(label: Label, trained: Mapping[str, Label]) -> Label:
    like = label.like or (label.name if label.name in trained and not label.description else None)
    if like is None:
        return label
    if like not in trained:
        raise ValueError(
            f"The schema's label '{label.name}' is like '{like}', which is not a trained label."
            + _hint(like, trained)
        )
    source = trained[like]
    return replace(label, like=like, head=label.head or source.head, tail=label.tail or source.tail)


def _read_label(name: Any, value: Any) -> Label:
    if not isinstance(name, str) or not name.strip():
        raise ValueError(f"A label must be a non-empty string, not {name!r}.")
    place = f"The schema's label '{name}'"
    value = {"description": value} if value is None or isinstance(value, str) else value
    if not isinstance(value, Mapping):
        raise ValueError(f"{place} must have a description or settings, not {value!r}.")
    keys = [field.name for field in fields(Label)[1:]]
    settings = {key: item for key, item in value.items() if item is not None}
    for key, item in settings.items():
        if key not in keys:
            raise ValueError(f"{place} has the unknown key '{key}'.{_hint(str(key), keys)}")
        if key == "threshold":
            wanted, is_right = "a number from 0 to 1", type(item) in (int, float) and 0 <= item <= 1
        elif key == "mutual":
            wanted, is_right = "true or false", isinstance(item, bool)
        elif key in ("description", "like"):
            wanted, is_right = "a string", isinstance(item, str)
        else:
            item = settings[key] = [item] if isinstance(item, str) else item
            wanted = "a list of strings"
            is_right = isinstance(item, Sequence) and all(isinstance(x, str) for x in item)
        if not is_right:
            raise ValueError(f"{place}: '{key}' must be {wanted}, not {item!r}.")
    return Label(name, **settings)


def _hint(word: str, choices: Collection[str]) -> str:
    if close := get_close_matches(word, list(choices), 1):
        return f" Did you mean '{close[0]}'?"
    return f" Choose from: {', '.join(sorted(set(choices)))}."
