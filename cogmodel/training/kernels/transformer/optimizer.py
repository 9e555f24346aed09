"""Clipping, and a step of Adam or SGD, on all weights as one matrix."""

import math
from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import Parameter, adam, adam_step, clear, load
from cogmodel.training.kernels.jit import kernel
from cogmodel.training.kernels.simd import LANES, store, total, zeros


class Optimizer(NamedTuple):
    """All weights with their gradient. For SGD, Adam's moments have no rows."""

    weights: Parameter
    gradient: np.ndarray
    rate: float
    betas: tuple[float, float]
    epsilon: float
    max_length: float


@kernel
def _length(matrix: np.ndarray) -> float:
    squares = 0.0
    for row in range(len(matrix)):
        sums = zeros(LANES)
        for column in range(0, matrix.shape[1], LANES):
            sums += load(matrix, row, column) * load(matrix, row, column)
        squares += total(sums)
    return math.sqrt(squares)


@kernel
def step(optimizer: Optimizer, number: int, words: int) -> None:
    """Make update `number` (from 1) on the mean of so many words' gradients, and zero their sum."""
    weights, gradient, rate = optimizer.weights, optimizer.gradient, optimizer.rate
    length = _length(gradient) / words
    factor = min(1.0, optimizer.max_length / (length + 1e-6)) / words
    constants = adam_step(number, rate, optimizer.betas, optimizer.epsilon)
    for row in range(len(gradient)):  # one at a time, while it is in the cache
        part = gradient[row : row + 1]
        for column in range(0, part.shape[1], LANES):
            store(part, 0, column, load(part, 0, column) * factor)
        if len(weights.mean):
            adam(weights, row, part, constants)
        else:
            for column in range(0, part.shape[1], LANES):
                change = rate * load(part, 0, column)
                store(weights.value, row, column, load(weights.value, row, column) - change)
        clear(part)
