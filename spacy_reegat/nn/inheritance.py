"""Starting a module from a trained one that has other labels."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor, nn

from .batch import Pairs
from .heads import LinearEntityHead, PairAwareEntityHead
from .network import RelationNetwork

TYPE_ROWS = "head.features.type_embedding.weight"

_RIDGE = 0.2
_ITERATIONS = 50
_BIAS_INPUT = 20.0
"""Large, so that the prior hardly holds the bias."""


def label_rows(network: RelationNetwork) -> list[str]:
    """The names of the tensors that have rows for each label."""
    names = ["relations", "wordings"]
    if isinstance(network.head, PairAwareEntityHead):
        names += ["head.output.weight", "head.output.bias"]
    elif isinstance(network.head, LinearEntityHead):
        names += ["head.sentence.weight", "head.sentence.bias", "head.entity.weight"]
    return names


def inherit(
    module: nn.Module, source: Mapping[str, Tensor], mixes: Mapping[str, Tensor | None]
) -> None:
    """Copy the weights that fit. A tensor with a mix (own rows, source's rows) gets those weighted
    sums of the source's rows, and keeps its own where the mix is empty or None.
    """
    for name, own in module.state_dict().items():
        if name not in source:
            continue
        theirs = source[name].to(own.device)
        if name not in mixes:
            if own.shape == theirs.shape:
                own.copy_(theirs)
        elif (mix := mixes[name]) is not None:
            groups, mix = len(own) // len(mix), mix.to(own.device)
            if theirs.shape == (groups * mix.shape[1], *own.shape[1:]):
                rows, given = mix @ theirs.view(groups, mix.shape[1], -1), mix.any(1)
                own.view(groups, len(mix), -1)[:, given] = rows[:, given]


def fit_rows(output: nn.Linear, hidden: Tensor, errors: Tensor, weights: Tensor) -> None:
    """Ridge regression: change the layer so that its outputs for `hidden` (pairs, width) grow by
    about `errors` (pairs, labels). A pair counts as often as its weight says.
    """
    inputs = nn.functional.pad(hidden.double(), (0, 1), value=1.0)
    weighted, identity = inputs.T * weights, torch.eye(inputs.shape[1], device=inputs.device)
    gram = weighted @ inputs + _RIDGE * inputs.square().sum(1).mean() * identity
    change = torch.linalg.solve(gram, weighted @ errors.double()).float()
    with torch.no_grad():
        output.weight.add_(change[:-1].T)
        output.bias.add_(change[-1])


def learn_rows(
    output: nn.Linear, hidden: Tensor, loss: Callable[[Tensor], Tensor], spread: float
) -> None:
    """Change the layer so as to lower `loss`, which takes the growth of its outputs for `hidden`.
    A weight's change has a normal prior with the standard deviation `spread`.
    """
    inputs = nn.functional.pad(hidden.float(), (0, 1), value=_BIAS_INPUT)
    change = inputs.new_zeros(output.out_features, inputs.shape[1], requires_grad=True)
    solver = torch.optim.LBFGS([change], max_iter=_ITERATIONS, line_search_fn="strong_wolfe")

    def total() -> Tensor:
        solver.zero_grad()
        value = loss(inputs @ change.T) + (change / spread).square().sum() / 2
        value.backward()
        return value.detach()

    solver.step(total)
    with torch.no_grad():
        output.weight.add_(change[:, :-1])
        output.bias.add_(change[:, -1] * _BIAS_INPUT)


@contextmanager
def giving_hidden(head: PairAwareEntityHead) -> Iterator[None]:
    """In place of the logits of label texts, the head gives each pair's hidden vector."""
    text, head.text = head.text, _Hidden()  # type: ignore[assignment]
    try:
        yield
    finally:
        head.text = text


class _Hidden(nn.Module):
    def forward(self, *_: object) -> Callable[[Pairs, Tensor], Tensor]:
        return lambda _, hidden: hidden
