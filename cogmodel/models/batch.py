"""What goes into a seq2seq model, and what passes from its encoder to its decoder."""

from typing import NamedTuple

from torch import Tensor

from cogmodel.models.cells import State

LEFT, RIGHT = 1, 2


class Sentences(NamedTuple):
    """A padded batch for each run. Trees are spelled out as each word's path from the root."""

    tokens: Tensor
    """(runs, batch, words)"""
    real: Tensor
    """(runs, batch, words): false on padding"""
    turns: Tensor
    """(runs, batch, depth, words): `LEFT`, `RIGHT`, or 0 once the path has reached its word"""
    siblings: Tensor
    """(runs, batch, depth, words): a word that lies down the other branch of that turn"""


class Encoding(NamedTuple):
    """The encoder's last state, and for attention its output at each word."""

    state: State
    outputs: Tensor
    """(runs, batch, words, size), zero on padding"""
    real: Tensor


class Teaching(NamedTuple):
    """The random choices of one update."""

    forced: Tensor
    """(runs,): whether the decoder is fed the target, and not its own words"""
    dropout: Tensor
    """(runs, batch, words, size): the factor on each embedded word"""
