"""Where each stored weight of a Transformer lies in the one matrix that its kernels update."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from cogmodel.models.architecture import HEADS
from cogmodel.models.initial_weights import Weights
from cogmodel.training.kernels.linear import PANEL, SPARE_ROWS, whole_panels
from cogmodel.training.kernels.rows import MARGIN
from cogmodel.training.kernels.simd import aligned_zeros

_COLUMNS = 1024


class _Part(NamedTuple):
    start: int
    shape: tuple[int, ...]


class Packing:
    """A part is the same layer of all blocks, and has its name without `blocks.N`.

    The map `key_value` becomes two parts, `key` and `value`.
    """

    def __init__(self, weights: Weights):
        self._parts: dict[str, _Part] = {}
        self._size = 0
        self._places = {name: np.empty(weight.shape, np.int64) for name, weight in weights.items()}
        layers = defaultdict(list)
        # A file has the weights in any order. Shorter names go first, so that 2 comes before 10.
        for name in sorted(weights, key=lambda name: (len(name), name)):
            if name.endswith(".weight"):
                layer = name.removesuffix(".weight")
                layers[re.sub(r"blocks\.\d+\.", "", layer)].append(layer)
        for part, names in layers.items():
            matrices = [self._places[f"{name}.weight"] for name in names]
            if part.endswith("embedding"):
                self._place_table(part, *matrices)
                continue
            pairs = list(zip(matrices, (self._places[f"{n}.bias"] for n in names), strict=True))
            if matrices[0].ndim == 1:
                self._place_norms(part, pairs)
            elif part.endswith("key_value"):
                for half, own in enumerate(("key", "value")):
                    halves = [(np.split(w, 2)[half], np.split(b, 2)[half]) for w, b in pairs]
                    self._place_maps(part.replace("key_value", own), halves)
            else:
                self._place_maps(part, pairs)

    def __contains__(self, part: str) -> bool:
        return part in self._parts

    def pack(self, arrays: Weights) -> np.ndarray:
        """Arrays with the weights' names and shapes as one matrix, and zeros for any others."""
        packed = aligned_zeros(-(-self._size // _COLUMNS), _COLUMNS)
        for name, array in arrays.items():
            packed.reshape(-1)[self._places[name]] = array
        return packed

    def unpack(self, packed: np.ndarray) -> Weights:
        """The reverse of `pack`."""
        return {name: packed.reshape(-1)[places] for name, places in self._places.items()}

    def view(self, packed: np.ndarray, part: str) -> np.ndarray:
        """One part of a packed matrix."""
        start, shape = self._parts[part]
        return packed.reshape(-1)[start : start + math.prod(shape)].reshape(shape)

    def _reserve(self, part: str, *shape: int) -> np.ndarray:
        """Add a part, and give the place of each of its numbers."""
        start, self._size = self._size, self._size + math.prod(shape)
        self._parts[part] = _Part(start, shape)
        return np.arange(start, self._size).reshape(shape)

    def _place_table(self, part: str, table: np.ndarray) -> None:
        words, size = table.shape
        table[...] = self._reserve(part, words, whole_panels(size) + MARGIN)[:, :size]

    def _place_norms(self, part: str, layers: list[tuple[np.ndarray, np.ndarray]]) -> None:
        size = len(layers[0][0])
        room = self._reserve(part, len(layers), 2, whole_panels(size))
        for (gain, bias), own in zip(layers, room, strict=True):
            gain[...], bias[...] = own[:, :size]

    def _place_maps(self, part: str, layers: list[tuple[np.ndarray, np.ndarray]]) -> None:
        outputs, inputs = map(np.arange, layers[0][0].shape)
        if part.endswith(("query", "key", "value")):
            outputs = _interleaved(outputs)
        if part.endswith(("own.output", "cross.output")):
            inputs = _interleaved(inputs)
        panels, bias_row = whole_panels(len(outputs)) // PANEL, whole_panels(len(inputs))
        room = self._reserve(part, len(layers), panels, bias_row + SPARE_ROWS, PANEL)
        for (weight, bias), own in zip(layers, room, strict=True):
            by_output = own[outputs // PANEL, :, outputs % PANEL]
            weight[...], bias[...] = by_output[:, inputs], by_output[:, bias_row]


def _interleaved(units: np.ndarray) -> np.ndarray:
    """Where the kernels' attention has each of torch's units."""
    head, unit = np.divmod(units, len(units) // HEADS)
    return unit * HEADS + head
