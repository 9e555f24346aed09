"""One step of each recurrent cell, forward and backward, for some rows.

The caller runs `Cell.input` in both directions, since it can often do so for all steps at once.
In `input.y` a step replaces the gates' inputs with the gates, and then with the inputs' gradients.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import add_to, load, sigmoid, tanh
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.linear import Linear, backward, forward, sgd_step
from cogmodel.training.kernels.rows import clear_rows, softmax, softmax_backward, width
from cogmodel.training.kernels.simd import LANES, Vector, store

SRN, GRU, UNSQUASHED_GRU, LSTM, SQUASHED_LSTM, ON_LSTM = range(6)
"""The values of `Cell.kind`. A cell's entry in `models.registry` names the one that computes it."""


class Memory(NamedTuple):
    """What only the LSTMs have. A step reads a row of `c`, and writes the one a batch further."""

    c: np.ndarray
    d_c: np.ndarray
    masters: np.ndarray  # the ON-LSTM's two cumulative sums, in the columns of their gates
    batch: int
    size: int  # without padding


class Cell(NamedTuple):
    """A step reads a row of `recurrent.x`, and writes that row of `h`."""

    kind: int
    input: Linear  # In the unsquashed GRU, the candidate's input map is a fourth gate.
    recurrent: Linear  # It adds to `input.y`, except in the GRU.
    candidate: Linear  # the unsquashed GRU's map of r * h
    h: np.ndarray
    d_h: np.ndarray
    memory: Memory


@inlined
def load_three(gates: np.ndarray, row: int, unit: int, size: int) -> tuple[Vector, Vector, Vector]:
    """Some units of three gates in a row."""
    return load(gates, row, unit), load(gates, row, size + unit), load(gates, row, 2 * size + unit)


@inlined
def store_three(
    gates: np.ndarray, row: int, unit: int, size: int, a: Vector, b: Vector, c: Vector
) -> None:
    """The inverse of `load_three`."""
    store(gates, row, unit, a)
    store(gates, row, size + unit, b)
    store(gates, row, 2 * size + unit, c)


@kernel
def apply_sigmoid(gates: np.ndarray, row: int, start: int, stop: int) -> None:
    """Apply the sigmoid to some columns."""
    for column in range(start, stop, LANES):
        store(gates, row, column, sigmoid(load(gates, row, column)))


@kernel
def _srn(gates: np.ndarray, h: np.ndarray, row: int) -> None:
    for unit in range(0, width(h), LANES):
        store(h, row, unit, tanh(load(gates, row, unit)))


@kernel
def _srn_backward(gates: np.ndarray, h: np.ndarray, d_h: np.ndarray, row: int) -> None:
    for unit in range(0, width(h), LANES):
        new = load(h, row, unit)
        store(gates, row, unit, load(d_h, row, unit) * (1 - new * new))


@kernel
def _gru(gates: np.ndarray, recurrent: Linear, h: np.ndarray, row: int) -> None:
    size, terms = width(h), recurrent.y
    for column in range(0, 2 * size, LANES):
        store(gates, row, column, sigmoid(load(gates, row, column) + load(terms, row, column)))
    for unit in range(0, size, LANES):
        r, z, x_n = load_three(gates, row, unit, size)
        n = tanh(x_n + r * load(terms, row, 2 * size + unit))
        store(gates, row, 2 * size + unit, n)
        store(h, row, unit, z * load(recurrent.x, row, unit) + (1 - z) * n)


@kernel
def _gru_backward(gates: np.ndarray, recurrent: Linear, d_h: np.ndarray, row: int) -> None:
    size, terms = width(d_h), recurrent.y
    for unit in range(0, size, LANES):
        r, z, n = load_three(gates, row, unit, size)
        d = load(d_h, row, unit)
        d_n = d * (1 - z) * (1 - n * n)
        d_z = d * (load(recurrent.x, row, unit) - n) * z * (1 - z)
        d_r = d_n * load(terms, row, 2 * size + unit) * r * (1 - r)
        store_three(gates, row, unit, size, d_r, d_z, d_n)
        store_three(terms, row, unit, size, d_r, d_z, d_n * r)
        add_to(recurrent.d_x, row, unit, d * z)


@kernel
def _unsquashed_gru(
    recurrent: Linear, candidate: Linear, h: np.ndarray, start: int, stop: int
) -> None:
    size, gates, old = width(h), recurrent.y, recurrent.x
    for row in range(start, stop):
        apply_sigmoid(gates, row, 0, 3 * size)
        for unit in range(0, size, LANES):
            store(candidate.x, row, unit, load(gates, row, unit) * load(old, row, unit))
    forward(candidate, start, stop)
    for row in range(start, stop):
        for unit in range(0, size, LANES):
            z, v, x_n = load_three(gates, row, size + unit, size)
            n = tanh(x_n + load(candidate.y, row, unit))
            store(gates, row, 3 * size + unit, n)
            store(h, row, unit, z * load(old, row, unit) + v * n)


@kernel
def _unsquashed_gru_backward(
    recurrent: Linear, candidate: Linear, d_h: np.ndarray, start: int, stop: int
) -> None:
    size, gates, old = width(d_h), recurrent.y, recurrent.x
    for row in range(start, stop):
        for unit in range(0, size, LANES):
            z, v, n = load_three(gates, row, size + unit, size)
            d = load(d_h, row, unit)
            d_z, d_n = d * load(old, row, unit) * z * (1 - z), d * v * (1 - n * n)
            store_three(gates, row, size + unit, size, d_z, d * n * v * (1 - v), d_n)
            store(candidate.y, row, unit, d_n)
            add_to(recurrent.d_x, row, unit, d * z)
    backward(candidate, start, stop)
    for row in range(start, stop):
        for unit in range(0, size, LANES):
            r, d = load(gates, row, unit), load(candidate.d_x, row, unit)
            store(gates, row, unit, d * load(old, row, unit) * r * (1 - r))
            add_to(recurrent.d_x, row, unit, d * r)


@inlined
def _master_gates(masters: np.ndarray, row: int, unit: int, size: int) -> tuple[Vector, Vector]:
    return 1 - load(masters, row, 5 * size + unit), load(masters, row, 4 * size + unit)


@inlined
def _balance(
    kind: int, i: Vector, f: Vector, masters: np.ndarray, row: int, unit: int, size: int
) -> tuple[Vector, Vector]:
    """The input and forget gates as they are applied."""
    if kind == SQUASHED_LSTM:
        return i / (f + i), f / (f + i)
    if kind == ON_LSTM:
        master_i, master_f = _master_gates(masters, row, unit, size)
        overlap = master_f * master_i
        return i * overlap + master_i - overlap, f * overlap + master_f - overlap
    return i, f


@kernel
def _accumulate(to: np.ndarray, source: np.ndarray, row: int, size: int, step: int) -> None:
    """The cumulative sums of both master gates: from the left, or from the right if `step` < 0."""
    first = second = 0.0
    for n in range(size):
        column = 4 * size + (n if step > 0 else size - 1 - n)
        first += source[row, np.uintp(column)]
        second += source[row, np.uintp(column + size)]
        to[row, np.uintp(column)], to[row, np.uintp(column + size)] = first, second


@kernel
def _lstm(kind: int, gates: np.ndarray, memory: Memory, h: np.ndarray, row: int) -> None:
    size = width(h)
    apply_sigmoid(gates, row, 0, 2 * size)
    apply_sigmoid(gates, row, 3 * size, 4 * size)
    if kind == ON_LSTM:
        softmax(gates, row, 4 * size, memory.size)
        softmax(gates, row, 5 * size, memory.size)
        _accumulate(memory.masters, gates, row, size, 1)
    for unit in range(0, size, LANES):
        store(gates, row, 2 * size + unit, tanh(load(gates, row, 2 * size + unit)))
    for unit in range(0, size, LANES):
        i, f, g = load_three(gates, row, unit, size)
        i, f = _balance(kind, i, f, memory.masters, row, unit, size)
        c = f * load(memory.c, row, unit) + i * g
        store(memory.c, row + memory.batch, unit, c)
        store(h, row, unit, load(gates, row, 3 * size + unit) * tanh(c))


@kernel
def _lstm_backward(kind: int, gates: np.ndarray, memory: Memory, d_h: np.ndarray, row: int) -> None:
    size, masters, after = width(d_h), memory.masters, row + memory.batch
    for unit in range(0, size, LANES):
        i, f, g = load_three(gates, row, unit, size)
        applied_i, applied_f = _balance(kind, i, f, masters, row, unit, size)
        o, tanh_c = load(gates, row, 3 * size + unit), tanh(load(memory.c, after, unit))
        d = load(d_h, row, unit)
        d_c = load(memory.d_c, after, unit) + d * o * (1 - tanh_c * tanh_c)
        d_i, d_f = d_c * g, d_c * load(memory.c, row, unit)
        if kind == SQUASHED_LSTM:
            shift = (d_i - d_f) * applied_i * applied_f
            d_i, d_f = shift * (1 - i), shift * (f - 1)
        elif kind == ON_LSTM:
            master_i, master_f = _master_gates(masters, row, unit, size)
            overlap, d_overlap = master_f * master_i, d_i * (i - 1) + d_f * (f - 1)
            store(masters, row, 4 * size + unit, d_f + d_overlap * master_i)
            store(masters, row, 5 * size + unit, 0 - d_i - d_overlap * master_f)
            d_i, d_f = d_i * overlap * i * (1 - i), d_f * overlap * f * (1 - f)
        else:
            d_i, d_f = d_i * i * (1 - i), d_f * f * (1 - f)
        store_three(gates, row, unit, size, d_i, d_f, d_c * applied_i * (1 - g * g))
        store(gates, row, 3 * size + unit, d * tanh_c * o * (1 - o))
        add_to(memory.d_c, row, unit, d_c * applied_f)
    if kind == ON_LSTM:
        _accumulate(masters, masters, row, size, -1)
        softmax_backward(gates, masters, row, 4 * size, memory.size)
        softmax_backward(gates, masters, row, 5 * size, memory.size)


@kernel
def step(cell: Cell, start: int, stop: int) -> None:
    """Compute some rows of the state, and zero their gradients."""
    kind, gates = cell.kind, cell.input.y
    forward(cell.recurrent, start, stop)
    clear_rows(cell.d_h, start, stop)
    if kind == UNSQUASHED_GRU:
        _unsquashed_gru(cell.recurrent, cell.candidate, cell.h, start, stop)
    elif kind == SRN:
        for row in range(start, stop):
            _srn(gates, cell.h, row)
    elif kind == GRU:
        for row in range(start, stop):
            _gru(gates, cell.recurrent, cell.h, row)
    else:
        clear_rows(cell.memory.d_c, start, stop + cell.memory.batch)
        for row in range(start, stop):
            _lstm(kind, gates, cell.memory, cell.h, row)


@kernel
def step_backward(cell: Cell, start: int, stop: int) -> None:
    """Pass the gradient of some rows of the state on to `input.y` and the state before."""
    kind, gates = cell.kind, cell.input.y
    if kind == UNSQUASHED_GRU:
        _unsquashed_gru_backward(cell.recurrent, cell.candidate, cell.d_h, start, stop)
    elif kind == SRN:
        for row in range(start, stop):
            _srn_backward(gates, cell.h, cell.d_h, row)
    elif kind == GRU:
        for row in range(start, stop):
            _gru_backward(gates, cell.recurrent, cell.d_h, row)
    else:
        for row in range(start, stop):
            _lstm_backward(kind, gates, cell.memory, cell.d_h, row)
    backward(cell.recurrent, start, stop)


@kernel
def cell_sgd_step(cell: Cell, rows: int, rate: float) -> None:
    """Take an SGD step for all of a cell's weights."""
    sgd_step(cell.input, rows, rate)
    sgd_step(cell.recurrent, rows, rate)
    sgd_step(cell.candidate, rows, rate)
