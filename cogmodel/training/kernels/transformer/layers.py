"""Layer norm and dropout, forward and backward."""

import math
from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import add_to, load
from cogmodel.training.kernels.jit import kernel
from cogmodel.training.kernels.rows import width
from cogmodel.training.kernels.simd import LANES, store, total, zeros
from cogmodel.training.kernels.transformer.words import Words

_GAIN, _BIAS = 0, 1
_EPSILON = 1e-5  # as in torch's LayerNorm


class Norms(NamedTuple):
    """A layer norm of each block, and what it wrote."""

    size: int
    weight: np.ndarray  # (blocks, gain and bias, width)
    gradient: np.ndarray
    scale: np.ndarray  # (blocks, rows): one over the standard deviation
    z: np.ndarray  # before gain and bias
    y: np.ndarray
    d_y: np.ndarray


class Dropout(NamedTuple):
    """That of one update. See `training.seq2seq.keyed_dropout`."""

    hashes: np.ndarray  # (sentences, words, 2), and empty outside training
    threshold: int
    scale: float


@kernel
def norm_forward(norms: Norms, n: int, x: np.ndarray, rows: int) -> None:
    """Write `y`."""
    weight, z, y, units = norms.weight[n], norms.z[n], norms.y[n], range(0, width(x), LANES)
    for row in range(rows):
        sums, squares = zeros(LANES), zeros(LANES)
        for unit in units:
            sums += load(x, row, unit)
        mean = total(sums) / norms.size
        for unit in units:
            store(z, row, unit, load(x, row, unit) - mean)
        for unit in range(norms.size, width(x)):
            z[row, unit] = 0
        for unit in units:
            squares += load(z, row, unit) * load(z, row, unit)
        norms.scale[n, row] = scale = 1 / math.sqrt(total(squares) / norms.size + _EPSILON)
        for unit in units:
            standard = load(z, row, unit) * scale
            store(z, row, unit, standard)
            store(y, row, unit, standard * load(weight, _GAIN, unit) + load(weight, _BIAS, unit))


@kernel
def norm_backward(norms: Norms, n: int, d_x: np.ndarray, rows: int) -> None:
    """Add to the weights' gradient, and to `d_x`."""
    weight, gradient, z, d_y = norms.weight[n], norms.gradient[n], norms.z[n], norms.d_y
    units = range(0, width(d_x), LANES)
    for row in range(rows):
        sums, products = zeros(LANES), zeros(LANES)
        for unit in units:
            d, standard = load(d_y, row, unit), load(z, row, unit)
            add_to(gradient, _GAIN, unit, d * standard)
            add_to(gradient, _BIAS, unit, d)
            d_z = d * load(weight, _GAIN, unit)
            sums, products = sums + d_z, products + d_z * standard
        mean, slope = total(sums) / norms.size, total(products) / norms.size
        scale = norms.scale[n, row]
        for unit in units:
            d_z = load(d_y, row, unit) * load(weight, _GAIN, unit)
            add_to(d_x, row, unit, (d_z - mean - load(z, row, unit) * slope) * scale)
        for unit in range(norms.size, width(d_x)):
            d_x[row, unit] = 0


@kernel
def drop(x: np.ndarray, rows: int, features: np.ndarray, words: Words, dropout: Dropout) -> None:
    """Apply one layer's dropout to activations, or to their gradient."""
    if len(dropout.hashes) == 0:
        return
    threshold, scale = np.int32(dropout.threshold), np.float32(dropout.scale)
    for row in range(rows):
        hashes, values = dropout.hashes[words.sentences[row], words.positions[row]], x[row]
        a, b = hashes[0], hashes[1]
        for unit in range(len(features)):
            kept = np.int32(a * features[unit] + b) >= threshold
            values[unit] *= scale if kept else np.float32(0)
