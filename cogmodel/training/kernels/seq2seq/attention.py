"""Location and content attention. A map of [a; b] is two maps that share their output.

The maps of the word are not part of the recurrence, so they take all steps at once if they can.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import add_to, load, tanh
from cogmodel.training.kernels.jit import kernel
from cogmodel.training.kernels.linear import Linear, backward, forward, sgd_step
from cogmodel.training.kernels.rows import (
    add_row,
    clear_rows,
    copy_row,
    dot,
    softmax,
    softmax_backward,
    width,
)
from cogmodel.training.kernels.simd import LANES, store, total, zeros

KINDS = ("none", "location", "content")
NONE, _LOCATION, _CONTENT = range(len(KINDS))


class Content(NamedTuple):
    """What only content attention has."""

    d_keys: np.ndarray
    v: np.ndarray  # one row
    d_v: np.ndarray


class Attention(NamedTuple):
    """Sentence b has the rows t * batch + b, in the decoder and in the encoder's outputs."""

    kind: int
    slots: int
    query_word: Linear
    query_state: Linear
    combine_word: Linear
    combine_context: Linear
    key: Linear  # Its input is the encoder's outputs. Location attention gives it no weights.
    weights: np.ndarray  # With location attention, this is the query.
    d_weights: np.ndarray
    content: Content


@kernel
def _score(v: np.ndarray, keys: np.ndarray, key: int, queries: np.ndarray, row: int) -> float:
    sums = zeros(LANES)
    for unit in range(0, width(v), LANES):
        sums += load(v, 0, unit) * tanh(load(keys, key, unit) + load(queries, row, unit))
    return total(sums)


@kernel
def _scores_backward(
    content: Content,
    keys: np.ndarray,
    queries: np.ndarray,
    d_scores: np.ndarray,
    row: int,
    batch: int,
    length: int,
) -> None:
    """Replace a query with its gradient. The tanh is computed again, since storing it is slower."""
    for unit in range(0, width(content.v), LANES):
        query, v = load(queries, row, unit), load(content.v, 0, unit)
        d_query = d_v = zeros(LANES)
        for slot in range(length):
            key, d_score = slot * batch + row % batch, d_scores[row, slot]
            hidden = tanh(load(keys, key, unit) + query)
            d_sum = d_score * v * (1 - hidden * hidden)
            add_to(content.d_keys, key, unit, d_sum)
            d_query, d_v = d_query + d_sum, d_v + d_score * hidden
        store(queries, row, unit, d_query)
        add_to(content.d_v, 0, unit, d_v)


@kernel
def prepare_keys(attention: Attention, rows: int) -> None:
    """Compute the part of the scores that is the same at every step."""
    if attention.kind == _CONTENT:
        forward(attention.key, 0, rows)
        clear_rows(attention.content.d_keys, 0, rows)
        clear_rows(attention.content.d_v, 0, 1)


@kernel
def attend(attention: Attention, start: int, lengths: np.ndarray) -> None:
    """Complete one step's rows of `combine_context.y`, once the maps of the word have run."""
    batch, weights, key = len(lengths), attention.weights, attention.key
    queries, contexts = attention.query_state.y, attention.combine_context.x
    forward(attention.query_state, start, start + batch)
    clear_rows(contexts, start, start + batch)
    for b in range(batch):
        row = start + b
        if attention.kind == _CONTENT:
            clear_rows(weights, row, row + 1)
            for slot in range(lengths[b]):
                weights[row, slot] = _score(
                    attention.content.v, key.y, slot * batch + b, queries, row
                )
        softmax(weights, row, 0, attention.slots)
        for slot in range(lengths[b]):
            add_row(contexts, row, key.x, slot * batch + b, weights[row, slot])
    forward(attention.combine_context, start, start + batch)


@kernel
def attend_backward(attention: Attention, start: int, lengths: np.ndarray) -> None:
    """Pass one step's gradient on to the state before it and to the encoder's outputs."""
    batch, weights, key = len(lengths), attention.weights, attention.key
    queries, d_contexts = attention.query_state.y, attention.combine_context.d_x
    backward(attention.combine_context, start, start + batch)
    clear_rows(attention.d_weights, start, start + batch)
    for b in range(batch):
        row = start + b
        for slot in range(lengths[b]):
            attention.d_weights[row, slot] = dot(d_contexts, row, key.x, slot * batch + b)
            add_row(key.d_x, slot * batch + b, d_contexts, row, weights[row, slot])
        softmax_backward(weights, attention.d_weights, row, 0, attention.slots)
        if attention.kind == _CONTENT:
            _scores_backward(attention.content, key.y, queries, weights, row, batch, lengths[b])
    backward(attention.query_state, start, start + batch)


@kernel
def finish_attention(attention: Attention, rows: int, source_rows: int, rate: float) -> None:
    """Pass the gradients of all steps on to the words and the keys, and take an SGD step."""
    for linear in (attention.query_word, attention.combine_word):
        backward(linear, 0, rows)
        sgd_step(linear, rows, rate)
    sgd_step(attention.query_state, rows, rate)
    sgd_step(attention.combine_context, rows, rate)
    if attention.kind == _CONTENT:
        for row in range(source_rows):
            copy_row(attention.key.y, row, attention.content.d_keys, row)
        backward(attention.key, 0, source_rows)
        sgd_step(attention.key, source_rows, rate)
        add_row(attention.content.v, 0, attention.content.d_v, 0, -rate)
