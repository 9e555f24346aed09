"""A linear map: its product with a few rows, the product's gradient, and its deferred update.

The weights are cut into panels of `PANEL` outputs, each contiguous in memory. Five rows by one
panel fit in the registers, so a batch of five reads each weight once.

If `paired`, both operands of a product hold pairs (see `bfloat16`), and so half as many terms.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import at, load
from cogmodel.training.kernels.bfloat16 import add_pair_products, pair
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.rows import MARGIN, clear_rows
from cogmodel.training.kernels.simd import (
    LANES,
    Vector,
    aligned_zeros,
    copy_transposed,
    join,
    load_lanes,
    prefetch,
    store,
    totals,
    zeros,
)

_VECTORS = 4 if LANES == 16 else 2  # Processors with 16 lanes also have twice the registers.
PANEL = _VECTORS * LANES
SPARE_ROWS = 4
"""A panel's bias, and a gap so that panels do not compete for the same places in the cache."""
_PANELS_AT_ONCE = 768 // PANEL
"""On the way back, so that the weights and five rows of the gradient stay in the cache."""
_CACHE_LINE = 16  # numbers


class Linear(NamedTuple):
    """A map with the rows that it reads and writes. On the way back, `y` holds its own gradient."""

    weight: np.ndarray  # (panels, inputs + SPARE_ROWS, PANEL)
    x: np.ndarray
    d_x: np.ndarray
    y: np.ndarray
    biased: bool
    adds: bool  # whether `y` is shared with a map that comes first


def whole_panels(size: int) -> int:
    """A size rounded up to whole panels."""
    return -(-size // PANEL) * PANEL


def activations(rows: int, columns: int) -> np.ndarray:
    """Zeros that a map can read or write."""
    return aligned_zeros(rows, whole_panels(columns) + MARGIN)


@inlined
def _panel(matrix: np.ndarray, row: int, column: int) -> Vector:
    return load_lanes(matrix, row, column, PANEL)


@inlined
def _stacked(matrix: np.ndarray, row: int, column: int, step: int) -> Vector:
    """A panel's width of lanes: one vector from every `step`th row."""
    two = join(load(matrix, row, column), load(matrix, row + step, column))
    if _VECTORS == 2:
        return two
    row += 2 * step
    return join(two, join(load(matrix, row, column), load(matrix, row + step, column)))


@inlined
def _put(y: np.ndarray, row: int, column: int, sums: Vector, add: bool) -> None:
    store(y, row, column, sums + _panel(y, row, column) if add else sums)


@inlined
def _plus(sums: Vector, a: Vector, b: Vector, paired: bool) -> Vector:
    """`paired` is a constant where this is inlined, so it costs nothing."""
    return add_pair_products(sums, a, b) if paired else sums + a * b


@inlined
def _forward_tile(
    y: np.ndarray,
    x: np.ndarray,
    panel: np.ndarray,
    row: int,
    rows: int,
    column: int,
    add: bool,
    paired: bool,
) -> None:
    """Up to five rows. Where `rows` is a constant, the sums that are not stored cost nothing."""
    inputs, last = len(panel) - SPARE_ROWS, row + rows - 1
    r1, r2, r3 = min(row + 1, last), min(row + 2, last), min(row + 3, last)
    s0 = s1 = s2 = s3 = s4 = _panel(panel, inputs, 0)
    for k in range(inputs):
        w = _panel(panel, k, 0)
        s0 = _plus(s0, at(x, row, k), w, paired)
        s1 = _plus(s1, at(x, r1, k), w, paired)
        s2 = _plus(s2, at(x, r2, k), w, paired)
        s3 = _plus(s3, at(x, r3, k), w, paired)
        s4 = _plus(s4, at(x, last, k), w, paired)
    for n, sums in enumerate((s0, s1, s2, s3, s4)):
        if n < rows:
            _put(y, row + n, column, sums, add)


@inlined
def multiply_panel(
    y: np.ndarray,
    x: np.ndarray,
    panel: np.ndarray,
    start: int,
    stop: int,
    column: int,
    add: bool,
    paired: bool,
) -> None:
    """Write a panel's columns of some rows of `y`, or add to them."""
    for row in range(start, stop, 5):
        if stop - row == 1:
            _forward_tile(y, x, panel, row, 1, column, add, paired)
        else:
            _forward_tile(y, x, panel, row, min(stop - row, 5), column, add, paired)


@kernel
def multiply(
    y: np.ndarray, x: np.ndarray, weight: np.ndarray, start: int, stop: int, add: bool
) -> None:
    """Write some rows of `y`, or add to them."""
    for p in range(len(weight)):
        multiply_panel(y, x, weight[p], start, stop, p * PANEL, add, False)


@kernel
def forward(linear: Linear, start: int, stop: int) -> None:
    """Compute some rows of `y`, and zero those of `d_x`."""
    clear_rows(linear.d_x, start, stop)
    multiply(linear.y, linear.x, linear.weight, start, stop, linear.adds)


@kernel
def transpose(to: np.ndarray, weight: np.ndarray, p: int) -> None:
    """Write panel `p` of the map that goes the other way, with a bias of zero."""
    for q in range(len(weight)):
        square = weight[q, p * PANEL :]
        for row in range(0, PANEL, LANES):
            for column in range(0, PANEL, LANES):
                copy_transposed(to, q * PANEL + column, row, square, row, column)
    store(to, len(weight) * PANEL, 0, zeros(PANEL))


@inlined
def _backward_tile(
    d_x: np.ndarray, d_y: np.ndarray, weight: np.ndarray, row: int, rows: int, k: int, column: int
) -> None:
    """The dot products of up to five rows with the weights of a few inputs, from `k` on."""
    last = row + rows - 1
    r1, r2, r3 = min(row + 1, last), min(row + 2, last), min(row + 3, last)
    s0 = s1 = s2 = s3 = s4 = zeros(PANEL)
    for p in range(len(weight)):
        panel = weight[p]
        for vector in range(_VECTORS):
            w, j = _stacked(panel, k, vector * LANES, 1), column + p * PANEL + vector * LANES
            s0 += _stacked(d_y, row, j, 0) * w
            s1 += _stacked(d_y, r1, j, 0) * w
            s2 += _stacked(d_y, r2, j, 0) * w
            s3 += _stacked(d_y, r3, j, 0) * w
            s4 += _stacked(d_y, last, j, 0) * w
    for n, sums in enumerate((totals(s0), totals(s1), totals(s2), totals(s3), totals(s4))):
        if n < rows:
            store(d_x, row + n, k, load_lanes(d_x, row + n, k, _VECTORS) + sums)


@kernel
def backward(linear: Linear, start: int, stop: int) -> None:
    """Add to some rows of `d_x`."""
    weight, _, d_x, d_y, _, _ = linear
    for first in range(0, len(weight), _PANELS_AT_ONCE):
        panels, column = weight[first : first + _PANELS_AT_ONCE], first * PANEL
        for row in range(start, stop, 5):
            for k in range(0, weight.shape[1] - SPARE_ROWS, _VECTORS):
                if stop - row == 1:
                    _backward_tile(d_x, d_y, panels, row, 1, k, column)
                else:
                    _backward_tile(d_x, d_y, panels, row, min(stop - row, 5), k, column)


@inlined
def add_gradient(
    weight: np.ndarray,
    x: np.ndarray,
    d_y: np.ndarray,
    rows: int,
    factor: float,
    biased: bool,
    paired: bool,
) -> None:
    """Add a multiple of the first rows' gradient to some panels. It is one product."""
    inputs, ones = weight.shape[1] - SPARE_ROWS, zeros(PANEL) + 1
    for p in range(len(weight)):
        panel, column = weight[p], p * PANEL
        for k in range(0, inputs, 4):
            # These four rows, which lie end to end, arrive while their sums are made.
            for place in range(0, 4 * PANEL, _CACHE_LINE):
                prefetch(panel, k, place)
            s0 = s1 = s2 = s3 = zeros(PANEL)
            for row in range(rows):
                d = _panel(d_y, row, column)
                s0 = _plus(s0, at(x, row, k), d, paired)
                s1 = _plus(s1, at(x, row, k + 1), d, paired)
                s2 = _plus(s2, at(x, row, k + 2), d, paired)
                s3 = _plus(s3, at(x, row, k + 3), d, paired)
            _put(panel, k, 0, s0 * factor, True)
            _put(panel, k + 1, 0, s1 * factor, True)
            _put(panel, k + 2, 0, s2 * factor, True)
            _put(panel, k + 3, 0, s3 * factor, True)
        if biased:
            d_bias, bias_input = zeros(PANEL), pair(ones, ones) if paired else ones
            for row in range(rows):
                d_bias = _plus(d_bias, bias_input, _panel(d_y, row, column), paired)
            _put(panel, inputs, 0, d_bias * factor, True)


@kernel
def sgd_step(linear: Linear, rows: int, rate: float) -> None:
    """Take an SGD step for the first rows. The gradient is never stored."""
    add_gradient(linear.weight, linear.x, linear.y, rows, -rate, linear.biased, False)
