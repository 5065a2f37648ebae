"""Starting a graph layer near the identity."""

import torch
from torch import Tensor, nn


class Damping(nn.Module):
    """A learned factor on a layer's message, which starts near zero.

    Small starting weights are not enough: Adam grows a whole matrix within a few steps, and on
    little data the layer then learns the examples by heart. One number grows slowly.
    """

    def __init__(self) -> None:
        super().__init__()
        self.factor = nn.Parameter(torch.full((1,), 0.01))

    def forward(self, message: Tensor) -> Tensor:
        return message * self.factor
