"""Which word each row holds. Rows can be added in any order, which is all that decoding needs."""

from typing import NamedTuple

import numpy as np

from cogmodel.training.kernels.jit import inlined, kernel


class Words(NamedTuple):
    """What an encoder or decoder has been given of a batch."""

    tokens: np.ndarray  # by row
    sentences: np.ndarray
    positions: np.ndarray
    rows: np.ndarray  # by sentence and position
    lengths: np.ndarray  # by sentence


@kernel
def forget(words: Words) -> None:
    """Begin another batch."""
    for sentence in range(len(words.lengths)):
        words.lengths[sentence] = 0


@inlined
def append(words: Words, row: int, sentence: int, token: int) -> None:
    """Put a sentence's next word into a row."""
    position = words.lengths[sentence]
    words.tokens[row], words.sentences[row], words.positions[row] = token, sentence, position
    words.rows[sentence, position] = row
    words.lengths[sentence] += 1


@kernel
def count(words: Words) -> int:
    """The number of rows in use."""
    rows = 0
    for sentence in range(len(words.lengths)):
        rows += words.lengths[sentence]
    return rows
