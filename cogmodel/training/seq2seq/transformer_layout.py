"""One Transformer's weights and activations, laid out for `kernels.transformer`."""

from typing import NamedTuple

import numpy as np

from cogmodel.models.architecture import HEADS, LM, Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.training.kernels.linear import PANEL, SPARE_ROWS, activations, whole_panels
from cogmodel.training.kernels.simd import aligned_zeros
from cogmodel.training.kernels.transformer.attention import Attention
from cogmodel.training.kernels.transformer.blocks import FeedForward, Side
from cogmodel.training.kernels.transformer.layers import Norms
from cogmodel.training.kernels.transformer.maps import ROWS_AT_ONCE, Maps, Operands
from cogmodel.training.kernels.transformer.model import Model
from cogmodel.training.kernels.transformer.words import Words
from cogmodel.training.seq2seq.keyed_dropout import feature_hashes
from cogmodel.training.seq2seq.transformer_weights import Packing


class Room(NamedTuple):
    """The most that a batch holds. The kernels check no index."""

    sentences: int
    source: int
    """Words that the encoder reads of a sentence."""
    decoder: int
    stepwise: bool = False
    """Whether the decoder reads one word of each sentence at a time."""


class TransformerLayout:
    """A `model` with a copy of some weights. Parts that the architecture lacks have no blocks."""

    def __init__(self, architecture: Architecture, weights: Weights, room: Room, precision: str):
        self.packing = Packing(weights)
        self.values, self.gradient = self.packing.pack(weights), self.packing.pack({})
        self._size, self._room = architecture.hidden_size, room

        lm, layers = architecture.objective == LM, architecture.layers
        in_encoder, in_decoder = (0, 2) if lm else (2, 3)  # dropout layers of a block
        features = feature_hashes(layers * (in_encoder + in_decoder), self._size)
        first, second = np.split(features, [layers * in_encoder])
        source_rows = 0 if lm else room.sentences * room.source
        rows = room.sentences * (1 if room.stepwise else room.decoder)
        widest = max(4 * self._size, architecture.words)
        self._operands = room_for_operands(precision, max(rows, source_rows), widest)
        self.model = Model(
            has_encoder=not lm,
            encoder=self._side("encoder", room.source, source_rows, first),
            decoder=self._side("reader" if lm else "decoder", room.decoder, rows, second),
            output=self._maps("output", rows),
        )

    def _side(self, name: str, longest: int, rows: int, features: np.ndarray) -> Side:
        """`rows` are read at once. `features` are those of its dropout layers."""
        room, size = self._room, self._size
        parts = 3 if f"{name}.cross.query" in self.packing else 2
        norms = [self._norms(f"{name}.norms.{part}", rows) for part in range(parts)]
        dropouts = [features[part::parts].copy() for part in range(parts)]
        cross_norm = norms[1] if parts == 3 else self._norms("", 0)
        embedding, d_embedding = self._weights(f"{name}.embedding", dimensions=2)
        hidden, output = (self._maps(f"{name}.feed.{layer}", rows) for layer in (0, 2))
        return Side(
            words=_words(room.sentences, longest),
            embedding=embedding,
            d_embedding=d_embedding,
            positions=_positions(longest, size),
            x=activations(rows, size),
            d_x=activations(rows, size),
            own=self._attention(f"{name}.own", norms[0], longest, dropouts[0]),
            cross=self._attention(f"{name}.cross", cross_norm, room.source, dropouts[1]),
            feed=FeedForward(norms[-1], hidden, output, dropouts[-1]),
            norm=self._norms(f"{name}.norm", rows),
        )

    def _attention(self, name: str, norm: Norms, keys: int, features: np.ndarray) -> Attention:
        blocks, rows, _ = norm.y.shape
        key_rows = self._room.sentences * keys
        return Attention(
            causal=name in ("reader.own", "decoder.own"),
            norm=norm,
            query=self._maps(f"{name}.query", rows),
            key=self._maps(f"{name}.key", key_rows),
            value=self._maps(f"{name}.value", key_rows),
            output=self._maps(f"{name}.output", rows),
            context=_by_block(blocks, rows, self._size),
            d_context=activations(rows, self._size),
            weights=aligned_zeros(keys, HEADS),
            d_weights=aligned_zeros(keys, HEADS),
            dropout_features=features,
        )

    def _maps(self, name: str, rows: int) -> Maps:
        weight, gradient = self._weights(name, dimensions=4)
        blocks, outputs = len(weight), weight.shape[1] * PANEL
        y, d_y = _by_block(blocks, rows, outputs), activations(rows, outputs)
        return Maps(weight, gradient, y, d_y, self._operands)

    def _norms(self, name: str, rows: int) -> Norms:
        weight, gradient = self._weights(name, dimensions=3)
        blocks, size = len(weight), self._size
        z, y = _by_block(blocks, rows, size), _by_block(blocks, rows, size)
        scale = np.zeros((blocks, rows), np.float32)
        return Norms(size, weight, gradient, scale, z, y, activations(rows, size))

    def _weights(self, name: str, dimensions: int) -> tuple[np.ndarray, np.ndarray]:
        """A part's weights and their gradient."""
        if name not in self.packing:
            nothing = np.zeros((0,) * dimensions, np.float32)
            return nothing, nothing
        return self.packing.view(self.values, name), self.packing.view(self.gradient, name)


def room_for_operands(precision: str, rows: int, widest: int) -> Operands:
    """For maps of so many rows, with at most `widest` inputs or outputs."""
    panel = aligned_zeros(whole_panels(widest) + SPARE_ROWS, PANEL)
    bfloat16 = precision == "bfloat16"
    rows = rows if bfloat16 else 0
    x, d_y = activations(rows, widest), activations(min(rows, ROWS_AT_ONCE), widest)
    return Operands(bfloat16, panel, x, d_y)


def _by_block(blocks: int, rows: int, columns: int) -> np.ndarray:
    matrix = activations(blocks * rows, columns)
    return matrix.reshape(blocks, rows, matrix.shape[1])


def _positions(count: int, size: int) -> np.ndarray:
    """The torch model's sinusoids. Torch itself would start threads in each worker."""
    angles = np.arange(count)[:, None] * 10_000.0 ** -(np.arange(0, size, 2) / size)
    table = activations(count, size)
    table[:, 0:size:2], table[:, 1:size:2] = np.sin(angles), np.cos(angles)
    return table


def _words(sentences: int, longest: int) -> Words:
    tokens, by_row, positions = np.zeros((3, sentences * longest), np.int64)
    rows, lengths = np.zeros((sentences, longest), np.int64), np.zeros(sentences, np.int64)
    return Words(tokens, by_row, positions, rows, lengths)
