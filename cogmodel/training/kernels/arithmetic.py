"""Activation functions, matrix products and Adam, for any kernel.

Matrices are float32, in C order, with rows of whole vectors (see `simd.padded`).
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.simd import (
    LANES,
    Vector,
    load_lanes,
    low_bits_as_exponent,
    maximum,
    minimum,
    sqrt,
    store,
    total,
    zeros,
)

_LOG2_E = math.log2(math.e)
# Adding this leaves a float32 no bits for a fraction, and its biased exponent in the lowest bits.
_ROUNDER = 1.5 * 2**23 + 127
# (2**x - 1) / x on [-0.5, 0.5], highest power first.
_C5, _C4, _C3, _C2, _C1 = 0.0013264727, 0.009671513, 0.055507336, 0.24022242, 0.693147
WIDE = 4 * LANES
# A product's twelve sums stay in registers. With eight lanes, only four registers are left over.
_TILE_ROWS, _TILE_LANES = (3, WIDE) if LANES == 16 else (6, 2 * LANES)


@inlined
def at(matrix: np.ndarray, row: int, column: int) -> float:
    """One number, without the check for a negative index."""
    return matrix[np.uintp(row), np.uintp(column)]


@inlined
def load(matrix: np.ndarray, row: int, column: int) -> Vector:
    """One vector from a row of a matrix."""
    return load_lanes(matrix, row, column, LANES)


@inlined
def load_wide(matrix: np.ndarray, row: int, column: int) -> Vector:
    """Four vectors as one. Their arithmetic interleaves, which hides the wait for each result."""
    return load_lanes(matrix, row, column, WIDE)


@inlined
def add_to(matrix: np.ndarray, row: int, column: int, vector: Vector) -> None:
    """Add one vector into a row of a matrix."""
    store(matrix, row, column, load(matrix, row, column) + vector)


@inlined
def _exp2(x: Vector) -> Vector:
    x = minimum(126, maximum(-126, x))
    rounded = x + _ROUNDER
    r = x - (rounded - _ROUNDER)
    fraction = 1 + r * (_C1 + r * (_C2 + r * (_C3 + r * (_C4 + r * _C5))))
    return fraction * low_bits_as_exponent(rounded)


@inlined
def exp(x: Vector) -> Vector:
    return _exp2(x * _LOG2_E)


@inlined
def sigmoid(x: Vector) -> Vector:
    return 1 / (1 + _exp2(x * -_LOG2_E))


@inlined
def tanh(x: Vector) -> Vector:
    return 2 / (1 + _exp2(x * (-2 * _LOG2_E))) - 1


def _column_product(lanes: int) -> Callable[..., None]:
    @inlined
    def start(out: np.ndarray, row: int, column: int, add: bool) -> Vector:
        return load_lanes(out, row, column, lanes) if add else zeros(lanes)

    @inlined
    def product(out: np.ndarray, a: np.ndarray, b: np.ndarray, column: int, add: bool) -> None:
        last = len(a) - 1
        for r0 in range(0, len(a), _TILE_ROWS):
            r1, r2 = min(r0 + 1, last), min(r0 + 2, last)  # a short tile repeats its last row
            r3, r4, r5 = min(r0 + 3, last), min(r0 + 4, last), min(r0 + 5, last)
            s0, s1 = start(out, r0, column, add), start(out, r1, column, add)
            s2, s3 = start(out, r2, column, add), start(out, r3, column, add)
            s4, s5 = start(out, r4, column, add), start(out, r5, column, add)
            for k in range(a.shape[1]):
                row = load_lanes(b, k, column, lanes)
                s0, s1 = s0 + at(a, r0, k) * row, s1 + at(a, r1, k) * row
                s2, s3 = s2 + at(a, r2, k) * row, s3 + at(a, r3, k) * row
                s4, s5 = s4 + at(a, r4, k) * row, s5 + at(a, r5, k) * row
            store(out, r0, column, s0)
            store(out, r1, column, s1)
            store(out, r2, column, s2)
            if _TILE_ROWS == 6:  # Otherwise, these sums are never computed.
                store(out, r3, column, s3)
                store(out, r4, column, s4)
                store(out, r5, column, s5)

    return product


_wide_columns, _narrow_columns = _column_product(_TILE_LANES), _column_product(LANES)


@kernel
def product(out: np.ndarray, a: np.ndarray, b: np.ndarray, add: bool) -> None:
    """`out = a @ b`, or `out += a @ b`. `a` may be any view, such as a transpose."""
    wide = b.shape[1] - b.shape[1] % _TILE_LANES
    for column in range(0, wide, _TILE_LANES):
        _wide_columns(out, a, b, column, add)
    for column in range(wide, b.shape[1], LANES):
        _narrow_columns(out, a, b, column, add)


@kernel
def product_transposed(out: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    """`out = a @ b.T`, in tiles of three by three dot products."""
    for j0 in range(0, len(b), 3):
        j1, j2 = min(j0 + 1, len(b) - 1), min(j0 + 2, len(b) - 1)
        for i0 in range(0, len(a), 3):
            i1, i2 = min(i0 + 1, len(a) - 1), min(i0 + 2, len(a) - 1)
            s00 = s01 = s02 = s10 = s11 = s12 = s20 = s21 = s22 = zeros(LANES)
            for k in range(0, a.shape[1], LANES):
                a0, a1, a2 = load(a, i0, k), load(a, i1, k), load(a, i2, k)
                b0, b1, b2 = load(b, j0, k), load(b, j1, k), load(b, j2, k)
                s00, s01, s02 = s00 + a0 * b0, s01 + a0 * b1, s02 + a0 * b2
                s10, s11, s12 = s10 + a1 * b0, s11 + a1 * b1, s12 + a1 * b2
                s20, s21, s22 = s20 + a2 * b0, s21 + a2 * b1, s22 + a2 * b2
            out[i0, j0], out[i0, j1], out[i0, j2] = total(s00), total(s01), total(s02)
            out[i1, j0], out[i1, j1], out[i1, j2] = total(s10), total(s11), total(s12)
            out[i2, j0], out[i2, j1], out[i2, j2] = total(s20), total(s21), total(s22)


@kernel
def clear(matrix: np.ndarray) -> None:
    """Set a matrix to zero."""
    for row in range(len(matrix)):
        for column in range(0, matrix.shape[1], LANES):
            store(matrix, row, column, zeros(LANES))


class Parameter(NamedTuple):
    """A matrix of weights, with Adam's running means of the gradient and of its square."""

    value: np.ndarray
    mean: np.ndarray
    square: np.ndarray


class AdamStep(NamedTuple):
    """The constants of one update, with the bias corrections folded into rate and epsilon."""

    rate: float
    beta1: float
    beta2: float
    epsilon: float


@inlined
def adam_step(number: int, rate: float, betas: tuple[float, float], epsilon: float) -> AdamStep:
    """The constants with which `adam` equals update `number` (from 1) of `torch.optim.Adam`."""
    beta1, beta2 = betas
    root = math.sqrt(1 - beta2**number)
    return AdamStep(rate * root / (1 - beta1**number), beta1, beta2, epsilon * root)


@kernel
def adam(parameter: Parameter, first_row: int, gradient: np.ndarray, step: AdamStep) -> None:
    """Update as many rows of a parameter as `gradient` has, from `first_row` on."""
    rate, beta1, beta2, epsilon = step
    for offset in range(len(gradient)):
        row = first_row + offset
        for column in range(0, gradient.shape[1], LANES):
            g = load(gradient, offset, column)
            mean = beta1 * load(parameter.mean, row, column) + (1 - beta1) * g
            square = beta2 * load(parameter.square, row, column) + (1 - beta2) * g * g
            store(parameter.mean, row, column, mean)
            store(parameter.square, row, column, square)
            add_to(parameter.value, row, column, -rate * mean / (sqrt(square) + epsilon))
