"""An encoder or decoder, as in `models.transformer.LayerStack`: embeddings, blocks and a norm."""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.arithmetic import load
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.rows import add_row, clear_rows, copy_row, width
from cogmodel.training.kernels.simd import LANES, if_positive, maximum, store
from cogmodel.training.kernels.transformer import attention
from cogmodel.training.kernels.transformer.attention import Attention
from cogmodel.training.kernels.transformer.layers import (
    Dropout,
    Norms,
    drop,
    norm_backward,
    norm_forward,
)
from cogmodel.training.kernels.transformer.maps import Maps, map_backward, map_forward
from cogmodel.training.kernels.transformer.words import Words, count


class FeedForward(NamedTuple):
    """The last part of each block, with the norm before it."""

    norm: Norms
    hidden: Maps
    output: Maps
    dropout_features: np.ndarray


class Side(NamedTuple):
    """An encoder or decoder. Its output is the `y` of `norm`. Parts that it lacks are empty."""

    words: Words
    embedding: np.ndarray
    d_embedding: np.ndarray
    positions: np.ndarray
    x: np.ndarray  # to which each part of a block adds
    d_x: np.ndarray
    own: Attention
    cross: Attention
    feed: FeedForward
    norm: Norms


@kernel
def _feed_forward(feed: FeedForward, n: int, rows: int) -> None:
    hidden = feed.hidden.y[n]
    map_forward(feed.hidden, n, feed.norm.y[n], 0, rows)
    for row in range(rows):
        for unit in range(0, width(hidden), LANES):
            store(hidden, row, unit, maximum(0, load(hidden, row, unit)))
    map_forward(feed.output, n, hidden, 0, rows)


@kernel
def _feed_backward(feed: FeedForward, n: int, rows: int) -> None:
    hidden, d_hidden = feed.hidden.y[n], feed.hidden.d_y
    map_backward(feed.output, n, hidden, d_hidden, rows, False)
    for row in range(rows):
        for unit in range(0, width(hidden), LANES):
            passed = if_positive(load(hidden, row, unit), load(d_hidden, row, unit))
            store(d_hidden, row, unit, passed)
    map_backward(feed.hidden, n, feed.norm.y[n], feed.norm.d_y, rows, False)


@inlined
def _add(x: np.ndarray, y: np.ndarray, rows: int) -> None:
    for row in range(rows):
        add_row(x, row, y, row, 1.0)


@inlined
def _copy(d_y: np.ndarray, d_x: np.ndarray, rows: int) -> None:
    for row in range(rows):
        copy_row(d_y, row, d_x, row)


@kernel
def forward(
    side: Side, source: Words, encoded: np.ndarray, dropout: Dropout, start: int, stop: int
) -> None:
    """Read rows `start` to `stop` of the side's words, after any earlier ones.

    Their activations take the first rows. Only cross-attention looks at `source` and `encoded`.
    """
    words, x, own, cross, feed = side.words, side.x, side.own, side.cross, side.feed
    rows = stop - start
    for row in range(rows):
        copy_row(x, row, side.embedding, words.tokens[start + row])
        add_row(x, row, side.positions, words.positions[start + row], 1.0)
    for n in range(len(own.context)):
        norm_forward(own.norm, n, x, rows)
        attention.remember(own, n, own.norm.y[n], start, stop)
        attention.forward(own, n, words, words, start, stop)
        drop(own.output.y[n], rows, own.dropout_features[n], words, dropout)
        _add(x, own.output.y[n], rows)

        if len(cross.context):
            norm_forward(cross.norm, n, x, rows)
            if start == 0:
                attention.remember(cross, n, encoded, 0, count(source))
            attention.forward(cross, n, words, source, start, stop)
            drop(cross.output.y[n], rows, cross.dropout_features[n], words, dropout)
            _add(x, cross.output.y[n], rows)

        norm_forward(feed.norm, n, x, rows)
        _feed_forward(feed, n, rows)
        drop(feed.output.y[n], rows, feed.dropout_features[n], words, dropout)
        _add(x, feed.output.y[n], rows)
    norm_forward(side.norm, 0, x, rows)


@kernel
def backward(
    side: Side, source: Words, encoded: np.ndarray, d_encoded: np.ndarray, dropout: Dropout
) -> None:
    """From the last norm's `d_y`, add to the gradients of the weights and to `d_encoded`."""
    words, d_x, own, cross, feed = side.words, side.d_x, side.own, side.cross, side.feed
    rows = count(words)
    clear_rows(d_x, 0, rows)
    norm_backward(side.norm, 0, d_x, rows)
    for n in range(len(own.context) - 1, -1, -1):
        _copy(feed.output.d_y, d_x, rows)
        drop(feed.output.d_y, rows, feed.dropout_features[n], words, dropout)
        _feed_backward(feed, n, rows)
        norm_backward(feed.norm, n, d_x, rows)

        if len(cross.context):
            _copy(cross.output.d_y, d_x, rows)
            drop(cross.output.d_y, rows, cross.dropout_features[n], words, dropout)
            attention.backward(cross, n, words, source, rows, count(source))
            attention.remember_backward(cross, n, encoded, d_encoded, count(source))
            norm_backward(cross.norm, n, d_x, rows)

        _copy(own.output.d_y, d_x, rows)
        drop(own.output.d_y, rows, own.dropout_features[n], words, dropout)
        attention.backward(own, n, words, words, rows, rows)
        attention.remember_backward(own, n, own.norm.y[n], own.norm.d_y, rows)
        norm_backward(own.norm, n, d_x, rows)
    for row in range(rows):
        add_row(side.d_embedding, words.tokens[row], d_x, row, 1.0)
