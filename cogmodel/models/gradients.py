"""One gradient product per weight and update, however many steps use that weight.

Left to itself, autograd writes a weight's whole gradient at every step and adds these up. With a
batch of a few sentences, that moves several times as many bytes as all the rest of an update.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn


class StackedLayer(nn.Module):
    """A layer on (runs, rows, ...) whose parameters' gradients are sums over those rows."""

    weight: nn.Parameter
    outside_recurrence = False
    """If no state leads to its input, that input's gradient is one product too. Only saves time."""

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
def deferred_gradients(model: nn.Module) -> Iterator[Callable[[Tensor], None]]:
    """Around a forward pass. Gives the function to call on the loss, in place of its `backward`."""
    layers = [layer for layer in model.modules() if isinstance(layer, StackedLayer)]
    for layer in layers:
        layer.uses = []
    try:
        yield partial(_backward, layers)
    finally:
        for layer in layers:
            layer.uses = None


@torch.no_grad()
def _backward(layers: list[StackedLayer], loss: Tensor) -> None:
    waiting = [layer for layer in layers if layer.outside_recurrence]
    loss.backward(retain_graph=bool(waiting))
    # What waits goes first, since it passes gradients on to the layers before it.
    while layer := next((layer for layer in waiting + layers if layer.uses), None):
        inputs, d_outputs = zip(*layer.uses or (), strict=True)
        layer.uses, d_output = [], _joined(d_outputs)
        for parameter, gradient in layer.parameter_gradients(_joined(inputs), d_output).items():
            _accumulate(parameter, gradient)
        if layer.outside_recurrence and any(x.requires_grad for x in inputs):
            with torch.enable_grad():
                _joined(inputs).backward(layer.input_gradient(d_output), retain_graph=True)


def _accumulate(parameter: Tensor, gradient: Tensor) -> None:
    """A cell that also uses a parameter outside its layer has left a gradient there already."""
    if parameter.requires_grad:
        parameter.grad = gradient if parameter.grad is None else parameter.grad + gradient


def _joined(parts: tuple[Tensor, ...]) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts, dim=1)


class _Deferred(torch.autograd.Function):
    """Passes the gradient on to a layer's input, and only takes notes for its parameters."""

    @staticmethod
    def forward(context: Any, layer: StackedLayer, rows: Tensor, weight: Tensor) -> Tensor:
        # The weight is an argument so that the output needs a gradient even if the rows do not.
        context.layer = layer
        context.set_materialize_grads(False)
        context.save_for_backward(rows)
        return layer.output(rows)

    @staticmethod
    def backward(context: Any, d_output: Tensor | None) -> tuple[None, Tensor | None, None]:
        layer, (rows,), d_rows = context.layer, context.saved_tensors, None
        if d_output is not None:  # It is None before a layer that waits.
            layer.uses.append((rows, d_output))
            if rows.requires_grad and not layer.outside_recurrence:
                d_rows = layer.input_gradient(d_output)
        return None, d_rows, None
