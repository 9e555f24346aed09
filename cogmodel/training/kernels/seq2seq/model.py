"""Any encoder with any decoder. Branches choose among them, so one compilation serves all."""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.jit import entry_point, inlined
from cogmodel.training.kernels.seq2seq import sequential, trees
from cogmodel.training.kernels.seq2seq.batch import Encoding, Sentences, TrainingNoise
from cogmodel.training.kernels.simd import flush_denormals, restore_denormals


class Model(NamedTuple):
    """One run's weights and activations. The encoder and decoder that it lacks are empty."""

    batch: int
    from_tree: bool
    to_tree: bool
    encoder: sequential.Encoder
    tree_encoder: trees.Encoder
    encoding: Encoding
    decoder: sequential.Decoder
    tree_decoder: trees.Decoder


@inlined
def _batch(sentences: Sentences, number: int, size: int) -> Sentences:
    tokens, lengths, shapes, turns, siblings = sentences
    start, stop = number * size, (number + 1) * size
    return Sentences(tokens[start:stop], lengths[start:stop], shapes[start:stop], turns, siblings)


@entry_point
def update(
    model: Model,
    sources: Sentences,
    targets: Sentences,
    forced: np.ndarray,
    dropout_keys: np.ndarray,
    dropout: tuple[int, float],
    rate: float,
    losses: np.ndarray,
) -> None:
    """Make an update for each batch of sentences, and write its loss.

    `dropout` holds the threshold of the hash, and the factor on the features that are kept.
    """
    mode = flush_denormals()
    for n in range(len(losses)):
        source, target = _batch(sources, n, model.batch), _batch(targets, n, model.batch)
        if model.from_tree:
            heights = trees.encode(model.tree_encoder, source, model.encoding)
        else:
            sequential.encode(model.encoder, source, model.encoding, False)
        if model.to_tree:
            losses[n] = trees.train_decoder(model.tree_decoder, target, rate)
        else:
            noise = TrainingNoise(forced[n], dropout_keys[n], dropout[0], dropout[1])
            losses[n] = sequential.train_decoder(model.decoder, source.lengths, target, noise, rate)
        if model.from_tree:
            trees.train_encoder(model.tree_encoder, source, model.encoding, heights, rate)
        else:
            sequential.train_encoder(model.encoder, source, model.encoding, rate)
    restore_denormals(mode)


@entry_point
def decode(model: Model, sources: Sentences, targets: Sentences, out: np.ndarray) -> None:
    """Write the greedy outputs for whole batches of sentences into `out`, which is full of -1."""
    mode = flush_denormals()
    encoder, words = model.encoder, model.decoder.words
    sequential.tabulate(encoder.cell.input, encoder.embedding, encoder.terms, False)
    sequential.tabulate(model.decoder.cell.input, words.embedding, words.terms, True)
    for n in range(len(out) // model.batch):
        source, target = _batch(sources, n, model.batch), _batch(targets, n, model.batch)
        outputs = out[n * model.batch : (n + 1) * model.batch]
        if model.from_tree:
            trees.encode(model.tree_encoder, source, model.encoding)
        else:
            sequential.encode(model.encoder, source, model.encoding, True)
        if model.to_tree:
            trees.decode(model.tree_decoder, target, outputs)
        else:
            sequential.decode(model.decoder, source.lengths, outputs)
    restore_denormals(mode)
