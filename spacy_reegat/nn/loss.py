"""Losses for annotation that may be partial. Each is a sum, and "none" has the fixed logit 0."""

import torch
from torch import Tensor
from torch.nn import functional


def probabilities(logits: Tensor, *, binary: bool) -> Tensor:
    """A sigmoid for each column, or a softmax over the columns and "none"."""
    return logits.sigmoid() if binary else _with_none(logits).softmax(-1)[:, 1:]


def cross_entropy(logits: Tensor, truth: Tensor, judged: Tensor, *, binary: bool) -> Tensor:
    """`truth` and `judged` are booleans in the shape of `logits`.

    Under a softmax, a row with nothing true may be "none" or any column that was not judged.
    """
    if binary:
        weight = (truth | judged).float()
        return functional.binary_cross_entropy_with_logits(
            logits, truth.float(), weight, reduction="sum"
        )
    scores, is_true = _with_none(logits).log_softmax(-1), truth.any(1)
    shares = truth[is_true] / truth[is_true].sum(1, keepdim=True)
    possible = functional.pad(~judged[~is_true], (1, 0), value=True)
    return _any_of(scores[~is_true], possible) - (scores[is_true, 1:] * shares).sum()


def marginal_loss(logits: Tensor, truth: Tensor) -> Tensor:
    """Any true column is right, and "none" if a row has no such column."""
    possible = torch.cat([~truth.any(1, keepdim=True), truth], dim=1)
    return _any_of(_with_none(logits).log_softmax(-1), possible)


def pool_bags(logits: Tensor, bags: Tensor, count: int) -> Tensor:
    """The best logits of each bag's rows, (bags, columns).

    The gradient is shared by softmax: otherwise the row that happens to lead at the start would be
    the only one to learn.
    """
    zeros, index = logits.new_zeros(count, logits.shape[1]), bags[:, None].expand_as(logits)
    best = zeros.scatter_reduce(0, index, logits.detach(), "amax", include_self=False)
    smooth = zeros.index_add(0, bags, (logits - best[bags]).exp()).log()
    return best + (smooth - smooth.detach())


def _with_none(logits: Tensor) -> Tensor:
    return functional.pad(logits, (1, 0))


def _any_of(scores: Tensor, possible: Tensor) -> Tensor:
    return -scores.masked_fill(~possible, -torch.inf).logsumexp(-1).sum()
