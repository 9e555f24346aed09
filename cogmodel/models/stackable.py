"""Torch's own layers, able to hold a stack of runs too. Only they know about the runs' axis.

In a stack, each parameter has a leading axis of runs, and a batch holds the first run's sentences,
then the second's, and so on. Otherwise these are torch's layers, at torch's speed.
"""

from collections.abc import Sequence
from functools import partial

import torch
from torch import Tensor, nn

from cogmodel.models.cells import Cell, State
from cogmodel.models.layers import one_hot


class Linear(nn.Linear):
    def forward(self, x: Tensor) -> Tensor:
        if self.weight.ndim == 2:
            return super().forward(x)
        return _linear(self.weight, self.bias, x)


class LayerNorm(nn.LayerNorm):
    def forward(self, x: Tensor) -> Tensor:
        if self.weight.ndim == 1:
            return super().forward(x)
        normed = _by_run(nn.functional.layer_norm(x, self.normalized_shape), len(self.weight))
        return (normed * self.weight[:, None] + self.bias[:, None]).view(x.shape)


class Embedding(nn.Embedding):
    def forward(self, tokens: Tensor) -> Tensor:
        if self.weight.ndim == 2:
            return super().forward(tokens)
        rows = one_hot(tokens, self.num_embeddings, self.weight.dtype)
        return (_by_run(rows, len(self.weight)) @ self.weight).view(*tokens.shape, -1)


class Dropout(nn.Module):
    """It draws nothing itself. Training gives it each update's factors, from the run's own key."""

    factors: Tensor | None = None
    """(batch, words or more, size)"""

    def forward(self, x: Tensor) -> Tensor:
        return x if self.factors is None else x * self.factors[:, : x.shape[1]]


def stacked_recurrence(
    layers: nn.RNNBase, kind: type[Cell], x: Tensor, states: Sequence[State] | None
) -> tuple[Tensor, list[State]]:
    """What torch's GRU or LSTM would give for each run: the outputs, and each layer's state."""
    zeros, last = (x.new_zeros(len(x), layers.hidden_size),) * kind.states, []
    for n, (from_input, from_state, input_bias, state_bias) in enumerate(layers.all_weights):
        # The whole sentence's input is mapped in one product, so the cell has no map of its own.
        cell = kind.with_maps(nn.Identity(), partial(_linear, from_state, state_bias))
        state, outputs = states[n] if states else zeros, []
        for step in _linear(from_input, input_bias, x).unbind(dim=1):
            state = cell(step, state)
            outputs.append(state[0])
        x = torch.stack(outputs, dim=1)
        last.append(state)
    return x, last


def _linear(weight: Tensor, bias: Tensor, x: Tensor) -> Tensor:
    rows = torch.baddbmm(bias[:, None], _by_run(x, len(weight)), weight.mT)
    return rows.view(*x.shape[:-1], -1)


def _by_run(x: Tensor, runs: int) -> Tensor:
    return x.reshape(runs, -1, x.shape[-1])
