"""Phrase trials as four input vectors: ordinal, colour, shape, picture."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from cogmodel.inputs.word_vectors import WordVectors
from stimuli.phrase.designs import Design
from stimuli.phrase.trials import COLOURS, ORDINALS, PICTURE_LENGTH, SHAPES, Object, Trial

FEATURES_PER_PICTURE = 2 * PICTURE_LENGTH
FEATURE_VALUE = FEATURES_PER_PICTURE**-0.5
"""Each colour and shape that is shown gets this value, which gives a picture length 1."""

_OFFSETS = {
    Object(colour, shape): (COLOURS.index(colour), len(COLOURS) + SHAPES.index(shape))
    for colour in COLOURS
    for shape in SHAPES
}


@dataclass(frozen=True)
class EncodedTrials:
    """Input vectors in compact form. Words fill the first columns and the picture the rest."""

    word_vectors: np.ndarray
    """(vocabulary, word width)"""
    words: np.ndarray
    """(trials, 3): rows of `word_vectors`"""
    features: np.ndarray
    """(trials, 16): the input columns that each picture turns on, from left to right"""
    input_size: int

    def __len__(self) -> int:
        return len(self.words)

    def dense(self) -> np.ndarray:
        """The full input, (trials, 4, input size)."""
        inputs = np.zeros((len(self), 4, self.input_size), dtype=np.float32)
        inputs[:, :3, : self.word_vectors.shape[1]] = self.word_vectors[self.words]
        np.put_along_axis(inputs[:, 3], self.features, FEATURE_VALUE, axis=1)
        return inputs


class Encoder:
    """Encodes trials that use the given colours and shapes. Without vectors, words are one-hot."""

    def __init__(self, design: Design, words: Collection[str], vectors: WordVectors | None = None):
        vocabulary = [*ORDINALS, *(word for word in COLOURS + SHAPES if word in words)]
        self.vocabulary = tuple(vocabulary)
        self._rows = {word: row for row, word in enumerate(vocabulary)}
        if vectors is None:
            width = max(design.least_word_width, len(vocabulary))
            self._word_vectors = np.eye(len(vocabulary), width, dtype=np.float32)
        else:
            self._word_vectors = np.array([vectors[word] for word in vocabulary], np.float32)
        self.word_width = self._word_vectors.shape[1]
        self.object_width = design.object_width_with_red if "red" in words else design.object_width
        self._object_starts = self.word_width + self.object_width * np.arange(PICTURE_LENGTH)
        self.input_size = self.word_width + self.object_width * PICTURE_LENGTH

    def encode(self, trials: Sequence[Trial]) -> EncodedTrials:
        """The input vectors of some trials."""
        words = np.array([self._rows[word] for trial in trials for word in trial.phrase])
        offsets = np.array([n for trial in trials for o in trial.picture for n in _OFFSETS[o]])
        features = offsets.reshape(len(trials), -1) + self._object_starts.repeat(2)
        return EncodedTrials(self._word_vectors, words.reshape(-1, 3), features, self.input_size)
