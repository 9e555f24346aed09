"""Linear maps, forward and backward, in float32 or bfloat16.

In bfloat16 only a product's operands are rounded, and its sums stay float32. Two terms of a sum
then share a lane, so the tiles of `linear` read matrices of half the size.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels import linear
from cogmodel.training.kernels.arithmetic import load
from cogmodel.training.kernels.bfloat16 import pair
from cogmodel.training.kernels.jit import kernel
from cogmodel.training.kernels.linear import PANEL, SPARE_ROWS
from cogmodel.training.kernels.simd import LANES, load_lanes, store, zeros

ROWS_AT_ONCE = 96
"""For the weights' gradient, so that these rows stay in the cache."""


class Operands(NamedTuple):
    """Room in which a product's operands are rearranged. All maps share it."""

    bfloat16: bool
    panel: np.ndarray  # one of the weights', transposed or paired
    x: np.ndarray  # paired; it has no rows in float32
    d_y: np.ndarray  # likewise, for `ROWS_AT_ONCE`


class Maps(NamedTuple):
    """A linear map of each block, and what it wrote."""

    weight: np.ndarray  # (blocks, panels, inputs + SPARE_ROWS, PANEL)
    gradient: np.ndarray
    y: np.ndarray  # (blocks, rows, outputs)
    d_y: np.ndarray  # (rows, outputs), which the blocks use in turn
    operands: Operands


@kernel
def _pair_columns(to: np.ndarray, source: np.ndarray, rows: int, columns: int) -> None:
    """Each column of the first half with one of the second."""
    half = columns // 2
    for row in range(rows):
        for k in range(0, half, LANES):
            store(to, row, k, pair(load(source, row, k), load(source, row, half + k)))


@kernel
def _pair_panel(to: np.ndarray, panel: np.ndarray) -> None:
    """The weights for `_pair_columns`, and the bias as it is. `to` may be the start of `panel`."""
    half = (len(panel) - SPARE_ROWS) // 2
    for k in range(half):
        first, second = load_lanes(panel, k, 0, PANEL), load_lanes(panel, half + k, 0, PANEL)
        store(to, k, 0, pair(first, second))
    store(to, half, 0, load_lanes(panel, 2 * half, 0, PANEL))


@kernel
def _pair_rows(to: np.ndarray, source: np.ndarray, rows: int, columns: int) -> None:
    """Each even row with the next, or with zeros if it is the last."""
    for row in range(0, rows, 2):
        for column in range(0, columns, LANES):
            second = load(source, row + 1, column) if row + 1 < rows else zeros(LANES)
            store(to, row // 2, column, pair(load(source, row, column), second))


@kernel
def _multiply(
    y: np.ndarray,
    x: np.ndarray,
    weight: np.ndarray,
    operands: Operands,
    rows: int,
    back: bool,
    add: bool,
) -> None:
    """Write the first rows of `y`, or add to them. `back` goes through the map the other way."""
    inputs, outputs = weight.shape[1] - SPARE_ROWS, len(weight) * PANEL
    if back:
        inputs, outputs = outputs, inputs
    if operands.bfloat16:
        _pair_columns(operands.x, x, rows, inputs)
    for p in range(outputs // PANEL):
        # With so many rows, transposing costs less than the dot products of `linear.backward`.
        if back:
            panel = operands.panel[: inputs + SPARE_ROWS]
            linear.transpose(panel, weight, p)
        else:
            panel = weight[p]
        if operands.bfloat16:
            paired = operands.panel[: inputs // 2 + SPARE_ROWS]
            _pair_panel(paired, panel)
            linear.multiply_panel(y, operands.x, paired, 0, rows, p * PANEL, add, True)
        else:
            linear.multiply_panel(y, x, panel, 0, rows, p * PANEL, add, False)


@kernel
def _add_gradient(
    gradient: np.ndarray, x: np.ndarray, d_y: np.ndarray, operands: Operands, rows: int
) -> None:
    at_once = 2 * ROWS_AT_ONCE if operands.bfloat16 else ROWS_AT_ONCE
    for row in range(0, rows, at_once):
        some = min(rows - row, at_once)
        if operands.bfloat16:
            _pair_rows(operands.x, x[row:], some, gradient.shape[1] - SPARE_ROWS)
            _pair_rows(operands.d_y, d_y[row:], some, len(gradient) * PANEL)
            pairs = (some + 1) // 2
            linear.add_gradient(gradient, operands.x, operands.d_y, pairs, 1.0, True, True)
        else:
            linear.add_gradient(gradient, x[row:], d_y[row:], some, 1.0, True, False)


@kernel
def map_forward(maps: Maps, n: int, x: np.ndarray, start: int, stop: int) -> None:
    """Write rows `start` to `stop` of `y`, from the first rows of `x`."""
    _multiply(maps.y[n][start:], x, maps.weight[n], maps.operands, stop - start, False, False)


@kernel
def map_backward(maps: Maps, n: int, x: np.ndarray, d_x: np.ndarray, rows: int, add: bool) -> None:
    """Add to the weights' gradient, and write `d_x` or add to it."""
    _add_gradient(maps.gradient[n], x, maps.d_y, maps.operands, rows)
    _multiply(d_x, maps.d_y, maps.weight[n], maps.operands, rows, True, add)
