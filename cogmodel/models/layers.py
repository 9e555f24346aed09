"""Layers that hold many independent runs along a leading axis. Only they know about that axis."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor, nn

from cogmodel.models.gradients import StackedLayer
from cogmodel.models.initial_weights import Weights


class StackedLinear(StackedLayer):
    """One linear map per run: (runs, ..., inputs) to (runs, ..., outputs).

    `fan_in` sets the range of the starting weights, where the map is part of a wider one.
    """

    def __init__(self, runs: int, inputs: int, outputs: int, *, bias: bool = True, fan_in: int = 0):
        super().__init__()
        self.fan_in = fan_in or inputs
        self.weight = nn.Parameter(torch.zeros(runs, inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(runs, outputs)) if bias else None
        self.mapped_ahead: dict[Tensor, Tensor] = {}

    def forward(self, x: Tensor) -> Tensor:
        if x in self.mapped_ahead:
            return self.mapped_ahead[x]
        y = super().forward(x.flatten(1, -2))
        return y if x.ndim == 3 else y.unflatten(1, x.shape[1:-1])

    def output(self, rows: Tensor) -> Tensor:
        if self.bias is None:
            return torch.bmm(rows, self.weight)
        return torch.baddbmm(self.bias.unsqueeze(1), rows, self.weight)

    def input_gradient(self, d_output: Tensor) -> Tensor:
        return torch.bmm(d_output, self.weight.mT)

    def parameter_gradients(self, rows: Tensor, d_output: Tensor) -> dict[Tensor, Tensor]:
        gradients: dict[Tensor, Tensor] = {self.weight: torch.bmm(rows.mT, d_output)}
        if self.bias is not None:
            gradients[self.bias] = d_output.sum(dim=1)
        return gradients


class StackedEmbedding(StackedLayer):
    """One table of vectors per run: tokens (runs, ...) to (runs, ..., size)."""

    first_rows: Tensor

    def __init__(self, runs: int, words: int, size: int):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(runs, words, size))
        self.register_buffer("first_rows", words * torch.arange(runs)[:, None], persistent=False)

    def forward(self, tokens: Tensor) -> Tensor:
        return super().forward(tokens.flatten(1)).unflatten(1, tokens.shape[1:])

    def output(self, rows: Tensor) -> Tensor:
        return nn.functional.embedding(rows + self.first_rows, self.weight.flatten(0, 1))

    def parameter_gradients(self, rows: Tensor, d_output: Tensor) -> dict[Tensor, Tensor]:
        return {self.weight: one_hot(rows, self.weight.shape[1], d_output.dtype).mT @ d_output}


def one_hot(numbers: Tensor, count: int, dtype: torch.dtype) -> Tensor:
    """(...) to (..., count), with zeros for -1.

    A product with this picks rows. Unlike indexing, its gradient is summed in a fixed order on a
    GPU too, so that a run can be repeated exactly.
    """
    return (numbers.unsqueeze(-1) == torch.arange(count, device=numbers.device)).to(dtype)


@contextmanager
def hoisted(maps: Sequence[StackedLinear], sequence: Tensor) -> Iterator[tuple[Tensor, ...]]:
    """The steps of (runs, ..., steps, inputs), to which each map is applied in one product.

    Within the block, a map that is called on one of these steps only looks its result up. So a
    cell can be written for a single step, and still leave its input out of the recurrence.
    """
    steps = sequence.unbind(-2)
    for layer in maps:
        layer.mapped_ahead = dict(zip(steps, layer(sequence).unbind(-2), strict=True))
    try:
        yield steps
    finally:
        for layer in maps:
            layer.mapped_ahead = {}


def default_weights(model: nn.Module, rng: np.random.Generator) -> Weights:
    """One run's starting weights, distributed as in torch's own layers."""
    weights = {}
    for path, layer in model.named_modules():
        for name, parameter in layer.named_parameters(path, recurse=False):
            shape = parameter.shape[1:]
            if isinstance(layer, StackedLinear):
                weights[name] = rng.uniform(-1, 1, shape) / np.sqrt(layer.fan_in)
            else:
                weights[name] = rng.standard_normal(shape)
    return {name: value.astype(np.float32) for name, value in weights.items()}


def stack(runs: Sequence[Weights]) -> dict[str, Tensor]:
    """Several runs' arrays as one tensor each, as `load_state_dict` takes them."""
    return {name: torch.from_numpy(np.stack([run[name] for run in runs])) for name in runs[0]}


def as_arrays(tensors: dict[str, Tensor]) -> Weights:
    """A copy of some tensors, from any device, in the row-major order that files need."""
    return {name: t.detach().cpu().numpy().copy() for name, t in tensors.items()}


def unstack(tensors: dict[str, Tensor], runs: int) -> list[Weights]:
    """The inverse of `stack`."""
    return [as_arrays({name: t[run] for name, t in tensors.items()}) for run in range(runs)]
