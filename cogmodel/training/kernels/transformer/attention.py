"""Multi-head attention, forward and backward.

Queries, keys and values have their heads interleaved: the first unit of each head, then the second,
and so on. Any vector thus holds all heads alike, and a vector of `HEADS` lanes a score for each.
"""

import math
from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import exp
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.linear import PANEL
from cogmodel.training.kernels.rows import clear_rows, width
from cogmodel.training.kernels.simd import Vector, fold, load_lanes, maximum, repeat, store, zeros
from cogmodel.training.kernels.transformer.layers import Norms
from cogmodel.training.kernels.transformer.maps import Maps, map_backward, map_forward
from cogmodel.training.kernels.transformer.words import Words

HEADS = 4
"""As in the torch model. It must divide a vector's lanes."""


class Attention(NamedTuple):
    """One kind of attention of each block, with the norm before it."""

    causal: bool
    norm: Norms
    query: Maps
    key: Maps  # Its `y`, like that of `value`, keeps the rows of all words so far.
    value: Maps
    output: Maps
    context: np.ndarray  # (blocks, rows, width)
    d_context: np.ndarray
    weights: np.ndarray  # (keys, HEADS), for one query at a time
    d_weights: np.ndarray
    dropout_features: np.ndarray


@inlined
def _by_head(matrix: np.ndarray, row: int) -> Vector:
    return load_lanes(matrix, row, 0, HEADS)


@inlined
def _dots(a: np.ndarray, a_row: int, b: np.ndarray, b_row: int) -> Vector:
    """Each head's dot product of two rows."""
    sums = zeros(PANEL)
    for unit in range(0, width(a), PANEL):
        sums += load_lanes(a, a_row, unit, PANEL) * load_lanes(b, b_row, unit, PANEL)
    return fold(sums, HEADS)


@inlined
def _add(to: np.ndarray, row: int, source: np.ndarray, source_row: int, by_head: Vector) -> None:
    """Add a row to another, with a factor for each head."""
    factors = repeat(by_head, PANEL)
    for unit in range(0, width(to), PANEL):
        part = factors * load_lanes(source, source_row, unit, PANEL)
        store(to, row, unit, load_lanes(to, row, unit, PANEL) + part)


@inlined
def _in_view(words: Words, row: int, read: Words, causal: bool) -> int:
    """How many words of its sentence in `read` a word attends to."""
    return words.positions[row] + 1 if causal else read.lengths[words.sentences[row]]


@inlined
def _scale(attention: Attention) -> float:
    return 1 / math.sqrt(attention.norm.size / HEADS)


@kernel
def _weigh(
    weights: np.ndarray,
    query: np.ndarray,
    row: int,
    key: np.ndarray,
    seen: np.ndarray,
    scale: float,
) -> None:
    """Write each head's softmax of one query's scores."""
    top, sums = zeros(HEADS) - np.inf, zeros(HEADS)
    for k in range(len(seen)):
        scores = _dots(query, row, key, seen[k]) * scale
        store(weights, k, 0, scores)
        top = maximum(top, scores)
    for k in range(len(seen)):
        store(weights, k, 0, exp(_by_head(weights, k) - top))
        sums += _by_head(weights, k)
    for k in range(len(seen)):
        store(weights, k, 0, _by_head(weights, k) / sums)


@kernel
def remember(attention: Attention, n: int, x: np.ndarray, start: int, stop: int) -> None:
    """Keep the keys and values of some words, which are the first rows of `x`."""
    map_forward(attention.key, n, x, start, stop)
    map_forward(attention.value, n, x, start, stop)


@kernel
def forward(attention: Attention, n: int, words: Words, read: Words, start: int, stop: int) -> None:
    """From the norm's `y` to the output's, for some of `words`, which attend to those `read`."""
    rows, weights, context = stop - start, attention.weights, attention.context[n]
    query, key, value = attention.query.y[n], attention.key.y[n], attention.value.y[n]
    map_forward(attention.query, n, attention.norm.y[n], 0, rows)
    clear_rows(context, 0, rows)
    for row in range(rows):
        keys = _in_view(words, start + row, read, attention.causal)
        seen = read.rows[words.sentences[start + row], :keys]
        _weigh(weights, query, row, key, seen, _scale(attention))
        for k in range(len(seen)):
            _add(context, row, value, seen[k], _by_head(weights, k))
    map_forward(attention.output, n, context, 0, rows)


@kernel
def backward(
    attention: Attention, n: int, words: Words, read: Words, rows: int, rows_read: int
) -> None:
    """From the output's `d_y` to those of the norm, the keys and the values.

    The weights are computed again, since keeping them would take memory for each pair of words.
    """
    weights, d_weights, d_context = attention.weights, attention.d_weights, attention.d_context
    query, key, value = attention.query.y[n], attention.key.y[n], attention.value.y[n]
    d_query, d_key, d_value = attention.query.d_y, attention.key.d_y, attention.value.d_y
    map_backward(attention.output, n, attention.context[n], d_context, rows, False)
    clear_rows(d_query, 0, rows)
    clear_rows(d_key, 0, rows_read)
    clear_rows(d_value, 0, rows_read)
    scale = _scale(attention)
    for row in range(rows):
        keys = _in_view(words, row, read, attention.causal)
        seen, mean = read.rows[words.sentences[row], :keys], zeros(HEADS)
        _weigh(weights, query, row, key, seen, scale)
        for k in range(len(seen)):
            store(d_weights, k, 0, _dots(d_context, row, value, seen[k]))
            mean += _by_head(weights, k) * _by_head(d_weights, k)
            _add(d_value, seen[k], d_context, row, _by_head(weights, k))
        for k in range(len(seen)):
            d_scores = _by_head(weights, k) * (_by_head(d_weights, k) - mean) * scale
            _add(d_query, row, key, seen[k], d_scores)
            _add(d_key, seen[k], query, row, d_scores)
    map_backward(attention.query, n, attention.norm.y[n], attention.norm.d_y, rows, False)


@kernel
def remember_backward(
    attention: Attention, n: int, x: np.ndarray, d_x: np.ndarray, rows: int
) -> None:
    """Add what the keys and values owe to `d_x`."""
    map_backward(attention.key, n, x, d_x, rows, True)
    map_backward(attention.value, n, x, d_x, rows, True)
