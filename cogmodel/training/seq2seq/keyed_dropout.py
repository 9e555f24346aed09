"""Dropout for Transformers and language models, which follows from each run's key alone.

Each word gets two hashes, a and b, and each feature of each layer a fixed one, x. The feature is
dropped if a * x + b is low, in 32-bit integers that wrap around. That is the multiply-add-shift
hash of Dietzfelbinger (1996), which takes a single product per feature.
"""

import numpy as np
import torch
from torch import Tensor, nn

from cogmodel.models.architecture import DROPOUT
from cogmodel.models.stackable import Dropout
from cogmodel.training.hashing import RANGE, scramble, threshold


def word_hashes(keys: np.ndarray, batch: int, words: int) -> np.ndarray:
    """(runs * batch, words, 2). Words are counted across the batch, so padding changes nothing."""
    counters = np.arange(words * batch * 2).reshape(words, batch, 2).swapaxes(0, 1)
    return _signed(scramble(np.add.outer(keys, counters))).reshape(-1, words, 2)


def feature_hashes(layers: int, size: int) -> np.ndarray:
    """(layers, size), for a module's dropout layers in their order."""
    return _signed(scramble(1 + np.arange(layers * size))).reshape(layers, size)


def threshold_and_scale() -> tuple[int, float]:
    """The lowest hash that is kept, and the factor on what is kept."""
    return threshold(DROPOUT) - RANGE // 2, 1 / (1 - DROPOUT)


class KeyedDropout:
    """Gives a module's dropout layers their factors."""

    def __init__(self, module: nn.Module, size: int, device: str, precision: torch.dtype):
        self._layers = [layer for layer in module.modules() if isinstance(layer, Dropout)]
        features = feature_hashes(len(self._layers), size)
        self._features = torch.tensor(features, device=device).view(-1, 1, 1, size)
        self._precision = precision

    def draw(self, hashes: Tensor) -> None:
        """For the update that has these `word_hashes`."""
        a, b = hashes.split(1, dim=-1)
        mixed = (a * self._features).add_(b)
        factors = torch.empty_like(mixed, dtype=self._precision)
        lowest, scale = threshold_and_scale()
        torch.ge(mixed, lowest, out=factors).mul_(scale)
        for layer, own in zip(self._layers, factors, strict=True):
            layer.factors = own


def _signed(hashes: np.ndarray) -> np.ndarray:
    return (hashes - RANGE // 2).astype(np.int32, order="C")
