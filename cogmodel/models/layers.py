"""Layers that hold many independent runs along a leading axis. Only they know about that axis."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from cogmodel.models.initial_weights import Weights


class StackedLinear(nn.Module):
    """One linear map per run: (runs, ..., inputs) to (runs, ..., outputs).

    `fan_in` sets the range of the starting weights, where the map is part of a wider one.
    """

    def __init__(self, runs: int, inputs: int, outputs: int, *, bias: bool = True, fan_in: int = 0):
        super().__init__()
        self.fan_in = fan_in or inputs
        self.weight = nn.Parameter(torch.zeros(runs, inputs, outputs))
        self.bias = nn.Parameter(torch.zeros(runs, outputs)) if bias else None

    def forward(self, x: Tensor) -> Tensor:
        rows = x.flatten(1, -2)
        if self.bias is None:
            y = torch.bmm(rows, self.weight)
        else:
            y = torch.baddbmm(self.bias.unsqueeze(1), rows, self.weight)
        return y if x.ndim == 3 else y.unflatten(1, x.shape[1:-1])


class StackedEmbedding(nn.Module):
    """One table of vectors per run: tokens (runs, ...) to (runs, ..., size)."""

    def __init__(self, runs: int, words: int, size: int):
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(runs, words, size))

    def forward(self, tokens: Tensor) -> Tensor:
        runs, words, _ = self.weight.shape
        first_rows = words * torch.arange(runs, device=tokens.device)
        rows = tokens + first_rows.view(runs, *[1] * (tokens.ndim - 1))
        return nn.functional.embedding(rows, self.weight.flatten(0, 1))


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
    """A copy of some tensors, from any device."""
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


def unstack(tensors: dict[str, Tensor], runs: int) -> list[Weights]:
    """The inverse of `stack`."""
    arrays = {name: tensor.detach().cpu().numpy() for name, tensor in tensors.items()}
    return [{name: array[run].copy() for name, array in arrays.items()} for run in range(runs)]
