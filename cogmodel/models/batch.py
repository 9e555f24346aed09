"""What goes into a seq2seq model, and what passes from its encoder to its decoder."""

from typing import NamedTuple

from torch import Tensor

from cogmodel.models.cells import State


class Sentences(NamedTuple):
    """A padded batch for each run."""

    tokens: Tensor
    """(runs, batch, words)"""
    mask: Tensor
    """(runs, batch, words): false on padding"""
    forks: Tensor
    """(runs, batch, depth, nodes, 2): the trees, level by level from the root.

    For each node that branches, the first word of its left and of its right child; -1 on padding.
    """


class Encoding(NamedTuple):
    """The encoder's last state, and for attention its output at each word."""

    state: State
    outputs: Tensor
    """(runs, batch, words, size), zero on padding"""
    mask: Tensor


class TrainingNoise(NamedTuple):
    """Teacher forcing and dropout in one update."""

    forced: Tensor
    """(runs,): whether the decoder is fed the target, and not its own words"""
    dropout: Tensor
    """(runs, batch, words, size): the factor on each embedded word"""
