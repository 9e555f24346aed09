"""Operations on the rows of matrices."""

import math

import numpy as np

from cogmodel.training.kernels.arithmetic import add_to, exp, load
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.simd import LANES, store, total, zeros

MARGIN = LANES
"""Unused columns. Rows that lie a power of two apart would evict each other from the cache."""


@inlined
def width(matrix: np.ndarray) -> int:
    """The number of columns in use."""
    return matrix.shape[1] - MARGIN


@kernel
def clear_rows(matrix: np.ndarray, start: int, stop: int) -> None:
    """Set some rows to zero."""
    for row in range(start, stop):
        for unit in range(0, width(matrix), LANES):
            store(matrix, row, unit, zeros(LANES))


@kernel
def copy_row(to: np.ndarray, row: int, source: np.ndarray, source_row: int) -> None:
    """`to[row] = source[source_row]`"""
    for unit in range(0, width(to), LANES):
        store(to, row, unit, load(source, source_row, unit))


@kernel
def add_row(to: np.ndarray, row: int, source: np.ndarray, source_row: int, factor: float) -> None:
    """`to[row] += factor * source[source_row]`"""
    for unit in range(0, width(to), LANES):
        add_to(to, row, unit, factor * load(source, source_row, unit))


@kernel
def dot(a: np.ndarray, a_row: int, b: np.ndarray, b_row: int) -> float:
    """`a[a_row] @ b[b_row]`"""
    sums = zeros(LANES)
    for unit in range(0, width(a), LANES):
        sums += load(a, a_row, unit) * load(b, b_row, unit)
    return total(sums)


@kernel
def highest(matrix: np.ndarray, row: int, first: int, count: int) -> int:
    """The column with the highest of `count` values, from column `first` on."""
    best, top = first, matrix[row, first]
    for column in range(first + 1, first + count):
        if matrix[row, np.uintp(column)] > top:
            best, top = column, matrix[row, np.uintp(column)]
    return best


@kernel
def softmax(matrix: np.ndarray, row: int, first: int, count: int) -> float:
    """Turn `count` scores into probabilities. Returns the log of the sum of their exponentials."""
    top, stop = matrix[row, highest(matrix, row, first, count)], first + count
    for column in range(first, stop, LANES):
        store(matrix, row, column, exp(load(matrix, row, column) - top))
    for column in range(stop, stop + -count % LANES):
        matrix[row, column] = 0
    sums = zeros(LANES)
    for column in range(first, stop, LANES):
        sums += load(matrix, row, column)
    normalizer = total(sums)
    for column in range(first, stop, LANES):
        store(matrix, row, column, load(matrix, row, column) / normalizer)
    return top + math.log(normalizer)


@kernel
def softmax_backward(p: np.ndarray, d_p: np.ndarray, row: int, first: int, count: int) -> None:
    """Replace probabilities with the gradient of their scores."""
    sums = zeros(LANES)
    for column in range(first, first + count, LANES):
        sums += load(p, row, column) * load(d_p, row, column)
    mean = total(sums)
    for column in range(first, first + count, LANES):
        store(p, row, column, load(p, row, column) * (load(d_p, row, column) - mean))


@kernel
def cross_entropy(logits: np.ndarray, row: int, words: int, right: int) -> float:
    """The loss of a row of logits, which are replaced with their gradient."""
    logit = logits[row, right]
    loss = softmax(logits, row, 0, words) - logit
    logits[row, right] -= 1
    return loss
