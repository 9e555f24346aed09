"""Training, scoring and decoding. One compilation serves encoder-decoders and language models.

Sentences come as rows of word numbers, padded with -1. Word 0 starts what a decoder reads.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.jit import entry_point, inlined, kernel
from cogmodel.training.kernels.rows import clear_rows, copy_row, cross_entropy, highest
from cogmodel.training.kernels.simd import flush_denormals, restore_denormals
from cogmodel.training.kernels.transformer import blocks
from cogmodel.training.kernels.transformer.blocks import Side
from cogmodel.training.kernels.transformer.layers import Dropout
from cogmodel.training.kernels.transformer.maps import Maps, map_backward, map_forward
from cogmodel.training.kernels.transformer.optimizer import Optimizer, step
from cogmodel.training.kernels.transformer.words import append, count, forget


class Model(NamedTuple):
    """One run's weights and activations. A language model's encoder is empty, and never read."""

    has_encoder: bool
    encoder: Side
    decoder: Side
    output: Maps


@inlined
def _length(sentence: np.ndarray) -> int:
    length = 0
    while length < len(sentence) and sentence[length] >= 0:
        length += 1
    return length


@kernel
def _encode(model: Model, source: np.ndarray, dropout: Dropout) -> None:
    encoder, row = model.encoder, 0
    if not model.has_encoder:
        return
    forget(encoder.words)
    for sentence in range(len(source)):
        for position in range(_length(source[sentence])):
            append(encoder.words, row, sentence, source[sentence, position])
            row += 1
    blocks.forward(encoder, encoder.words, encoder.x, dropout, 0, row)


@kernel
def _predict(model: Model, dropout: Dropout, start: int, stop: int) -> None:
    """Write the logits of what follows some of the decoder's words, from the output's first row."""
    encoder, decoder = model.encoder, model.decoder
    blocks.forward(decoder, encoder.words, encoder.norm.y[0], dropout, start, stop)
    map_forward(model.output, 0, decoder.norm.y[0], 0, stop - start)


@kernel
def _losses(
    model: Model, source: np.ndarray, labels: np.ndarray, dropout: Dropout, out: np.ndarray
) -> None:
    """Write each label's cross-entropy under teacher forcing, and the logits' gradient."""
    words, rows = model.decoder.words, 0
    _encode(model, source, dropout)
    forget(words)
    for sentence in range(len(labels)):
        for position in range(_length(labels[sentence])):
            append(words, rows, sentence, labels[sentence, position - 1] if position else 0)
            rows += 1
    _predict(model, dropout, 0, rows)
    logits, vocabulary = model.output.y[0], len(model.decoder.embedding)
    for row in range(rows):
        place = words.sentences[row], words.positions[row]
        out[place] = cross_entropy(logits, row, vocabulary, labels[place])
        copy_row(model.output.d_y, row, logits, row)


@entry_point
def update(
    model: Model,
    optimizer: Optimizer,
    done: int,
    sources: np.ndarray,
    labels: np.ndarray,
    dropout: Dropout,
    losses: np.ndarray,
) -> None:
    """Make an update for each batch, after `done` earlier ones, and write each label's loss.

    All arrays hold the first batch's sentences, then the second's, and so on.
    """
    mode = flush_denormals()
    encoder, decoder = model.encoder, model.decoder
    encoded, d_encoded, size = encoder.norm.y[0], encoder.norm.d_y, len(decoder.words.lengths)
    for n in range(len(labels) // size):
        batch = slice(n * size, (n + 1) * size)
        noise = Dropout(dropout.hashes[batch], dropout.threshold, dropout.scale)
        _losses(model, sources[batch], labels[batch], noise, losses[batch])
        rows = count(decoder.words)
        map_backward(model.output, 0, decoder.norm.y[0], decoder.norm.d_y, rows, False)
        clear_rows(d_encoded, 0, count(encoder.words))
        blocks.backward(decoder, encoder.words, encoded, d_encoded, noise)
        if model.has_encoder:
            blocks.backward(encoder, encoder.words, encoded, d_encoded, noise)
        step(optimizer, done + n + 1, rows)
    restore_denormals(mode)


@entry_point
def score(
    model: Model, source: np.ndarray, labels: np.ndarray, dropout: Dropout, losses: np.ndarray
) -> None:
    """Write the loss of each label of a batch."""
    mode = flush_denormals()
    _losses(model, source, labels, dropout, losses)
    restore_denormals(mode)


@entry_point
def decode(
    model: Model, source: np.ndarray, dropout: Dropout, is_end: np.ndarray, out: np.ndarray
) -> None:
    """Write a batch's greedy outputs into `out`, which is full of -1.

    Each step reads one word of every sentence that has not ended. A language model is given the
    source in this way, before it writes.
    """
    mode = flush_denormals()
    words, start, stop = model.decoder.words, 0, len(source)
    _encode(model, source, dropout)
    forget(words)
    for sentence in range(len(source)):
        append(words, sentence, sentence, 0)
    while start < stop:
        _predict(model, dropout, start, stop)
        logits, end = model.output.y[0], stop
        for row in range(start, stop):
            sentence, position = words.sentences[row], words.positions[row]
            written = position - (0 if model.has_encoder else _length(source[sentence]))
            if written < 0:
                token = source[sentence, position]
            else:
                out[sentence, written] = token = highest(logits, row - start, 0, len(is_end))
                if is_end[token] or written + 1 == out.shape[1]:
                    continue
            append(words, end, sentence, token)
            end += 1
        start, stop = stop, end
    restore_denormals(mode)
