"""The random choices in training a seq2seq run: batches, teacher forcing and dropout.

The last two are hashes of the run's key and the update's number, with no generator to carry
along. So they are the same on any device, in any stack and after a resume.
"""

from typing import NamedTuple

import numpy as np

from cogmodel.models.constants import TEACHER_FORCING
from cogmodel.training.hashing import RANGE, scramble, threshold


class Draws(NamedTuple):
    """One run's batches, (batches, batch size), and its two keys."""

    batches: np.ndarray
    teacher_key: int
    dropout_key: int

    @classmethod
    def of(
        cls, lengths: np.ndarray, batch_size: int, order: int, teacher: int, dropout: int
    ) -> "Draws":
        """Shuffle inputs of equal length into batches. A short one is filled with -1."""
        rng = np.random.default_rng(order)
        parts = []
        for length in np.unique(lengths):
            sentences = rng.permutation(np.flatnonzero(lengths == length))
            parts.append(np.pad(sentences, (0, -len(sentences) % batch_size), constant_values=-1))
        batches = rng.permutation(np.concatenate(parts).astype(np.int32).reshape(-1, batch_size))
        return cls(batches, teacher % RANGE, dropout % RANGE)

    def at(self, updates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each update (from 0): its batch, whether it is teacher forced, and its dropout key.

        Feature f of sentence b at step t is dropped if `scramble(key + (t * B + b) * F + f)` is
        below the threshold of the dropout rate.
        """
        forced = scramble(scramble(updates) + self.teacher_key) < threshold(TEACHER_FORCING)
        keys = scramble(scramble(updates) + self.dropout_key)
        return self.batches[updates % len(self.batches)], forced, keys
