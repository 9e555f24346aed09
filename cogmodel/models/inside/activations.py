"""Hidden states and attention weights as arrays, with the token that each position stands for."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

PADDING = ""
"""The token of a position past the end, where all values are NaN."""


@dataclass(frozen=True, repr=False)
class HiddenStates:
    """One layer's states for some trials or sentences, in the order in which they were given.

    Attributes:
        values: Floats, `(examples, positions, units)`. NaN past an example's end.
        tokens: Strings, `(examples, positions)`: what each position stands for. Empty past the end.
    """

    values: np.ndarray
    tokens: np.ndarray

    @property
    def mask(self) -> np.ndarray:
        """`(examples, positions)`, false on padding. ``values[mask]`` has a row per real token."""
        return self.tokens != PADDING

    @property
    def last(self) -> np.ndarray:
        """`(examples, units)`: each example's state at its last real position."""
        return self.values[np.arange(len(self.values)), self.mask.sum(axis=1) - 1]

    def __repr__(self) -> str:
        return "<HiddenStates: {} examples, {} positions, {} units>".format(*self.values.shape)


@dataclass(frozen=True, repr=False)
class AttentionWeights:
    """One attention layer's weights. Each query's weights sum to 1 over its real keys.

    Attributes:
        values: Floats, `(examples, heads, queries, keys)`. NaN where the query or key is padding.
        queries: Strings, `(examples, queries)`: the tokens that attend. Empty past the end.
        keys: Strings, `(examples, keys)`: the tokens that are attended to. Empty past the end.
    """

    values: np.ndarray
    queries: np.ndarray
    keys: np.ndarray

    def __repr__(self) -> str:
        sizes = self.values.shape
        return "<AttentionWeights: {} examples, {} heads, {} queries, {} keys>".format(*sizes)


Activations = dict[str, HiddenStates | AttentionWeights]
"""By the name of the layer."""
_Kind = TypeVar("_Kind", HiddenStates, AttentionWeights)


def only(kind: type[_Kind], activations: Activations) -> dict[str, _Kind]:
    """The hidden states alone, or the attention weights."""
    return {name: layer for name, layer in activations.items() if isinstance(layer, kind)}


def merged(batches: Sequence[tuple[Sequence[int], Activations]]) -> Activations:
    """Join batches of different lengths, each given with its examples' rows in the whole."""
    rows = [batch_rows for batch_rows, _ in batches]
    whole: Activations = {}
    for name, first in batches[0][1].items():
        if not all(name in batch for _, batch in batches):  # as may happen in a researcher's model
            continue
        fields = {
            field: _padded(rows, [getattr(batch[name], field) for _, batch in batches])
            for field in vars(first)
        }
        whole[name] = type(first)(**fields)
    return whole


def _padded(rows: Sequence[Sequence[int]], parts: Sequence[np.ndarray]) -> np.ndarray:
    shape = sum(map(len, rows)), *np.max([part.shape[1:] for part in parts], axis=0)
    if parts[0].dtype.kind == "f":
        whole = np.full(shape, np.nan, np.float32)
    else:
        whole = np.full(shape, PADDING, object)
    for part_rows, part in zip(rows, parts, strict=True):
        corner = whole[:, *map(slice, part.shape[1:])]
        corner[list(part_rows)] = part
    return whole
