"""What goes into the kernels, and what passes from an encoder to a decoder."""

from typing import NamedTuple

import numpy as np


class Sentences(NamedTuple):
    """A batch, with the fields of `inputs.sentences.EncodedSentences`, a row per sentence."""

    tokens: np.ndarray
    lengths: np.ndarray
    shapes: np.ndarray
    turns: np.ndarray  # of all shapes
    siblings: np.ndarray


class Encoding(NamedTuple):
    """The decoder's first state, a row per sentence. The encoder writes straight into it."""

    h: np.ndarray
    d_h: np.ndarray
    c: np.ndarray
    d_c: np.ndarray


class TrainingNoise(NamedTuple):
    """Teacher forcing and dropout in one update. See `training.seq2seq.draws`."""

    forced: bool
    dropout_key: int
    dropout_threshold: int
    dropout_scale: float
