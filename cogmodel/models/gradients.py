"""One gradient product per weight and update, however many steps use that weight.

Left to itself, autograd writes a weight's whole gradient at every step and adds these up. With a
batch of a few sentences, that moves several times as many bytes as all the rest of an update.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor, nn


class StackedLayer(nn.Module):
    """A layer on (runs, rows, ...) whose parameters' gradients are sums over those rows."""

    weight: nn.Parameter

    def __init__(self) -> None:
        super().__init__()
        self.uses: list[tuple[Tensor, Tensor]] | None = None
        """While gradients are deferred: each call's rows, with the gradient of its output."""

    def forward(self, rows: Tensor) -> Tensor:
        if self.uses is None:
            return self.output(rows)
        return _Deferred.apply(self, rows, self.weight)

    def output(self, rows: Tensor) -> Tensor:
        """What the layer computes."""
        raise NotImplementedError

    def input_gradient(self, d_output: Tensor) -> Tensor:
        """The gradient of the rows, for a layer whose input can have one."""
        raise NotImplementedError

    def parameter_gradients(self, rows: Tensor, d_output: Tensor) -> dict[Tensor, Tensor]:
        """Each parameter with its gradient."""
        raise NotImplementedError


@contextmanager
def deferred_gradients(model: nn.Module) -> Iterator[None]:
    """Around a forward and a backward pass. The parameters' `grad` is complete after the block."""
    layers = [layer for layer in model.modules() if isinstance(layer, StackedLayer)]
    for layer in layers:
        layer.uses = []
    try:
        yield
        for layer in layers:
            _add_gradients(layer)
    finally:
        for layer in layers:
            layer.uses = None


@torch.no_grad()
def _add_gradients(layer: StackedLayer) -> None:
    if not layer.uses:
        return
    rows, d_output = (_joined(parts) for parts in zip(*layer.uses, strict=True))
    for parameter, gradient in layer.parameter_gradients(rows, d_output).items():
        if parameter.requires_grad:
            # A cell that also uses the parameter outside its layer has left a gradient already.
            parameter.grad = gradient if parameter.grad is None else parameter.grad + gradient


def _joined(parts: tuple[Tensor, ...]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)


class _Deferred(torch.autograd.Function):
    """Passes the gradient on to a layer's input, and only takes notes for its parameters."""

    @staticmethod
    def forward(context: Any, layer: StackedLayer, rows: Tensor, weight: Tensor) -> Tensor:
        # The weight is an argument so that the output needs a gradient even if the rows do not.
        context.layer = layer
        context.save_for_backward(rows)
        return layer.output(rows)

    @staticmethod
    def backward(context: Any, d_output: Tensor) -> tuple[None, Tensor | None, None]:
        layer, (rows,) = context.layer, context.saved_tensors
        layer.uses.append((rows, d_output))
        d_rows = layer.input_gradient(d_output) if context.needs_input_grad[1] else None
        return None, d_rows, None
