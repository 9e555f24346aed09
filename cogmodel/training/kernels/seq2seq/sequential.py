"""The encoder and decoder that go word by word. Word t of sentence b has row t * batch + b.

Rows past the end of a sentence are computed like any other, and get a gradient of zero.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.hashing import scramble
from cogmodel.training.kernels.arithmetic import add_to, load
from cogmodel.training.kernels.jit import inlined, kernel
from cogmodel.training.kernels.linear import Linear, backward, forward, sgd_step
from cogmodel.training.kernels.rows import (
    add_row,
    clear_rows,
    copy_row,
    cross_entropy,
    highest,
    width,
)
from cogmodel.training.kernels.seq2seq.attention import (
    NONE,
    Attention,
    attend,
    attend_backward,
    finish_attention,
    prepare_keys,
)
from cogmodel.training.kernels.seq2seq.batch import Encoding, Sentences, TrainingNoise
from cogmodel.training.kernels.seq2seq.cells import Cell, cell_sgd_step, step, step_backward
from cogmodel.training.kernels.simd import LANES, if_positive, maximum, store

_scramble = inlined(scramble)


class Encoder(NamedTuple):
    """The first batch of rows of the state stays at zero."""

    embedding: np.ndarray
    terms: np.ndarray  # see `tabulate`
    cell: Cell


class Words(NamedTuple):
    """What the decoder is fed."""

    embedding: np.ndarray
    terms: np.ndarray  # see `tabulate`
    size: int  # without padding
    tokens: np.ndarray  # for each row; the first batch stays at 0
    dropout: np.ndarray  # the factor on each feature
    x: np.ndarray
    d_x: np.ndarray


class Decoder(NamedTuple):
    """The first batch of rows of the state is the `Encoding`."""

    words: Words
    attention: Attention
    cell: Cell
    output: Linear
    is_end: np.ndarray


@kernel
def _longest(lengths: np.ndarray) -> int:
    longest = 0
    for length in lengths:
        longest = max(longest, length)
    return longest


@kernel
def tabulate(linear: Linear, embedding: np.ndarray, terms: np.ndarray, relu: bool) -> None:
    """Apply a cell's input map to each word. While no weight changes, that serves every batch."""
    for word in range(len(terms)):
        copy_row(linear.x, 0, embedding, word)
        if relu:
            _feed(linear, linear.x, 0, 1)
        else:
            forward(linear, 0, 1)
        copy_row(terms, word, linear.y, 0)


@kernel
def encode(encoder: Encoder, source: Sentences, encoding: Encoding, tabulated: bool) -> None:
    """Read a batch."""
    cell, batch = encoder.cell, len(source.lengths)
    rows = batch * _longest(source.lengths)
    if not tabulated:
        for row in range(rows):
            copy_row(cell.input.x, row, encoder.embedding, source.tokens[row % batch, row // batch])
        forward(cell.input, 0, rows)
    for start in range(0, rows, batch):
        if tabulated:
            for b in range(batch):
                copy_row(cell.input.y, start + b, encoder.terms, source.tokens[b, start // batch])
        step(cell, start, start + batch)
    for b in range(batch):
        copy_row(encoding.h, b, cell.recurrent.x, source.lengths[b] * batch + b)
        copy_row(encoding.c, b, cell.memory.c, source.lengths[b] * batch + b)


@kernel
def train_encoder(encoder: Encoder, source: Sentences, encoding: Encoding, rate: float) -> None:
    """Go back through the batch that was just read, and take an SGD step."""
    cell, batch = encoder.cell, len(source.lengths)
    rows = batch * _longest(source.lengths)
    for b in range(batch):
        add_row(cell.recurrent.d_x, source.lengths[b] * batch + b, encoding.d_h, b, 1.0)
        copy_row(cell.memory.d_c, source.lengths[b] * batch + b, encoding.d_c, b)
    for start in range(rows - batch, -1, -batch):
        step_backward(cell, start, start + batch)
    backward(cell.input, 0, rows)
    cell_sgd_step(cell, rows, rate)
    for row in range(rows):
        token = source.tokens[row % batch, row // batch]
        add_row(encoder.embedding, token, cell.input.d_x, row, -rate)


@kernel
def _embed(words: Words, start: int, stop: int, noise: TrainingNoise) -> None:
    _, key, threshold, scale = noise
    for row in range(start, stop):
        factors, first = words.dropout[row], key + row * words.size
        for unit in range(words.size):
            factors[unit] = scale if _scramble(first + unit) >= threshold else 0.0
        for unit in range(0, width(words.x), LANES):
            word = load(words.embedding, words.tokens[row], unit)
            store(words.x, row, unit, word * load(words.dropout, row, unit))


@kernel
def _embedding_sgd_step(words: Words, rows: int, rate: float) -> None:
    for row in range(rows):
        for unit in range(0, width(words.x), LANES):
            d_word = load(words.d_x, row, unit) * load(words.dropout, row, unit)
            add_to(words.embedding, words.tokens[row], unit, d_word * -rate)


@kernel
def _feed(linear: Linear, x: np.ndarray, start: int, stop: int) -> None:
    """A map of ReLU(x)."""
    for row in range(start, stop):
        for unit in range(0, width(x), LANES):
            store(linear.x, row, unit, maximum(0, load(x, row, unit)))
    forward(linear, start, stop)


@kernel
def _feed_backward(linear: Linear, d_x: np.ndarray, start: int, stop: int) -> None:
    backward(linear, start, stop)
    for row in range(start, stop):
        for unit in range(0, width(d_x), LANES):
            d = if_positive(load(linear.x, row, unit), load(linear.d_x, row, unit))
            store(d_x, row, unit, d)


@inlined
def _project_words(decoder: Decoder, start: int, stop: int) -> None:
    """Do all that depends on the embedded words alone."""
    if decoder.attention.kind == NONE:
        _feed(decoder.cell.input, decoder.words.x, start, stop)
    else:
        forward(decoder.attention.query_word, start, stop)
        forward(decoder.attention.combine_word, start, stop)


@inlined
def _step(decoder: Decoder, start: int, source_lengths: np.ndarray) -> None:
    stop = start + len(source_lengths)
    if decoder.attention.kind != NONE:
        attend(decoder.attention, start, source_lengths)
        _feed(decoder.cell.input, decoder.attention.combine_context.y, start, stop)
    step(decoder.cell, start, stop)


@inlined
def _training_forward(
    decoder: Decoder, source_lengths: np.ndarray, target: Sentences, noise: TrainingNoise
) -> int:
    """Compute the logits of the steps that a batch takes. Returns how many rows they fill."""
    batch, tokens = len(source_lengths), decoder.words.tokens
    rows = batch * _longest(target.lengths)
    for row in range(batch, rows):
        tokens[row] = target.tokens[row % batch, row // batch - 1]
    # With teacher forcing, all words are known beforehand.
    known = max(rows, batch) if noise.forced else batch
    for first in range(0, rows, known):
        stop = first + known
        _embed(decoder.words, first, stop, noise)
        _project_words(decoder, first, stop)
        for start in range(first, stop, batch):
            _step(decoder, start, source_lengths)
        forward(decoder.output, first, stop)
        if stop < rows:
            for row in range(first, stop):
                tokens[row + batch] = highest(decoder.output.y, row, 0, len(decoder.is_end))
            if decoder.is_end[tokens[stop]]:
                return stop
    return rows


@kernel
def train_decoder(
    decoder: Decoder,
    source_lengths: np.ndarray,
    target: Sentences,
    noise: TrainingNoise,
    rate: float,
) -> float:
    """Go through a batch and back, and take an SGD step. Returns the loss."""
    words, attention, cell, output, is_end = decoder
    batch, loss = len(source_lengths), 0.0
    source_rows = batch * _longest(source_lengths)
    clear_rows(cell.recurrent.d_x, 0, batch)
    clear_rows(cell.memory.d_c, 0, batch)
    prepare_keys(attention, source_rows)
    rows = _training_forward(decoder, source_lengths, target, noise)
    for row in range(rows):
        b, time = row % batch, row // batch
        if time < target.lengths[b]:
            loss += cross_entropy(output.y, row, len(is_end), target.tokens[b, time])
        else:
            clear_rows(output.y, row, row + 1)

    backward(output, 0, rows)
    sgd_step(output, rows, rate)
    for start in range(rows - batch, -1, -batch):
        step_backward(cell, start, start + batch)
        if attention.kind != NONE:
            _feed_backward(cell.input, attention.combine_context.y, start, start + batch)
            attend_backward(attention, start, source_lengths)
    if attention.kind == NONE:
        _feed_backward(cell.input, words.d_x, 0, rows)
    else:
        finish_attention(attention, rows, source_rows, rate)
    cell_sgd_step(cell, rows, rate)
    _embedding_sgd_step(words, rows, rate)
    return loss


@kernel
def decode(decoder: Decoder, source_lengths: np.ndarray, out: np.ndarray) -> None:
    """Write the best words into `out`, which is full of -1. All steps use the same rows."""
    words, attention, cell, output, is_end = decoder
    batch = len(source_lengths)
    prepare_keys(attention, batch * _longest(source_lengths))
    for b in range(batch):
        words.tokens[b] = 0
    for time in range(out.shape[1]):
        if attention.kind == NONE:
            for b in range(batch):
                copy_row(cell.input.y, b, words.terms, words.tokens[b])
        else:
            for b in range(batch):
                copy_row(words.x, b, words.embedding, words.tokens[b])
            _project_words(decoder, 0, batch)
        _step(decoder, 0, source_lengths)
        forward(output, 0, batch)
        going = False
        for b in range(batch):
            if time == 0 or not is_end[words.tokens[b]]:
                words.tokens[b] = out[b, time] = highest(output.y, b, 0, len(is_end))
                going |= not is_end[words.tokens[b]]
                copy_row(cell.recurrent.x, b, cell.h, b)
                copy_row(cell.memory.c, b, cell.memory.c, batch + b)
        if not going:
            break
