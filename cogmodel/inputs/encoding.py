"""Phrase trials as input vectors: a step for each word, and last one for the picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from cogmodel.inputs.word_vectors import WordVectors
from stimuli.io.errors import InputError
from stimuli.languages.wording import SLOTS, Wording
from stimuli.phrase.designs import Design
from stimuli.phrase.trials import Object, Phrase, Trial
from stimuli.phrase.world import COLOURS, SHAPES, World

EMPTY = -1
"""In place of an adjective or a property that other phrases or objects have."""


@dataclass(frozen=True)
class EncodedTrials:
    """Input vectors in compact form. Words fill the first columns and the picture the rest."""

    word_vectors: np.ndarray
    """(vocabulary, word width)"""
    words: np.ndarray
    """(trials, word steps): rows of `word_vectors`, or `EMPTY`"""
    features: np.ndarray
    """(trials, objects, words of an object): the input column that each turns on, or `EMPTY`"""
    input_size: int

    def __len__(self) -> int:
        return len(self.words)

    @property
    def feature_value(self) -> float:
        """What a column is turned on to. It gives a picture with nothing `EMPTY` length 1."""
        return self.features[0].size ** -0.5

    def dense(self) -> np.ndarray:
        """The full input, (trials, word steps + 1, input size). An empty step is all zeros."""
        inputs = np.zeros((len(self), self.words.shape[1] + 1, self.input_size), dtype=np.float32)
        inputs[:, :-1] = self.dense_words(self.words)
        shown = self.features != EMPTY
        inputs[shown.nonzero()[0], -1, self.features[shown]] = self.feature_value
        return inputs

    def dense_words(self, words: np.ndarray) -> np.ndarray:
        """The input vector for each of an array of words."""
        vectors = np.zeros((len(self.word_vectors) + 1, self.input_size), dtype=np.float32)
        vectors[:EMPTY, : self.word_vectors.shape[1]] = self.word_vectors
        return vectors[words]


class Encoder:
    """Encodes the trials of a world, in a language's words and order. By default they are one-hot.

    The design's widths are the least, so that a smaller world's weights start in the same range.
    """

    def __init__(
        self,
        design: Design,
        world: World,
        vectors: WordVectors | None = None,
        wording: Wording | None = None,
    ):
        self._wording = wording or Wording()
        self.length = world.length
        self.vocabulary = vocabulary(world, self._wording)
        self._rows = {word: row for row, word in enumerate(self.vocabulary)}
        if vectors is None:
            width = max(design.least_word_width, len(self.vocabulary))
            self._word_vectors = np.eye(len(self.vocabulary), width, dtype=np.float32)
        else:
            self._word_vectors = np.array([vectors[word] for word in self.vocabulary], np.float32)
        self.word_width = self._word_vectors.shape[1]

        counts = self._adjective_counts = {len(said.properties) for said in world.descriptions}
        self._slot_sizes = {"ordinal": 1, "adjectives": max(counts), "noun": 1}
        steps = [slot for slot in self._wording.order for _ in range(self._slot_sizes[slot])]
        self.ordinal_step = steps.index("ordinal")
        self.has_empty_steps = len(counts) > 1

        features = COLOURS + SHAPES if world.is_papers else world.words
        self._columns = {word: column for column, word in enumerate(features)}
        self._words_of_object = max(len(shown.words) for shown in world.objects)
        least_width = design.object_width_with_red if "red" in world.words else design.object_width
        self.object_width = max(least_width, len(features))
        self.input_size = self.word_width + self.object_width * self.length

    @property
    def outputs(self) -> int:
        """A unit for each position, and last one for *absent*."""
        return self.length + 1

    def encode(self, trials: Sequence[Trial]) -> EncodedTrials:
        """The input vectors of some trials."""
        if lengths := {len(trial.picture) for trial in trials} - {self.length}:
            raise InputError(f"this model sees rows of {self.length} objects, not {min(lengths)}.")
        rows_of, columns_of = cache(self._word_rows), cache(self._object_columns)
        words = np.array([rows_of(trial.phrase) for trial in trials])
        columns = np.array([n for trial in trials for o in trial.picture for n in columns_of(o)])
        columns = columns.reshape(len(trials), self.length, -1)
        starts = self.word_width + self.object_width * np.arange(self.length)[:, None]
        features = np.where(columns == EMPTY, EMPTY, starts + columns)
        return EncodedTrials(self._word_vectors, words, features, self.input_size)

    def labels(self, answers: Sequence[int]) -> np.ndarray:
        """The output unit of each answer."""
        return np.minimum(answers, self.outputs) - 1

    def _word_rows(self, phrase: Phrase) -> list[int]:
        if (count := len(phrase.adjectives)) not in self._adjective_counts:
            raise InputError(f"this model reads no phrase with {count} adjectives, as in {phrase}.")
        rows = []
        for slot, words in self._wording.parts(phrase).items():
            rows += [_place(word, self._rows) for word in words]
            rows += [EMPTY] * (self._slot_sizes[slot] - len(words))
        return rows

    def _object_columns(self, shown: Object) -> list[int]:
        if len(shown.words) > self._words_of_object:
            raise InputError(f"this model has no input for so many properties: {shown}.")
        columns = [_place(word, self._columns) for word in shown.words]
        return columns + [EMPTY] * (self._words_of_object - len(columns))


def vocabulary(world: World, wording: Wording) -> tuple[str, ...]:
    """The words of a world's phrases: ordinals, adjectives, nouns. Each form is a word."""
    phrases = [wording.parts(phrase) for phrase in world.phrases]
    return tuple(dict.fromkeys(word for slot in SLOTS for parts in phrases for word in parts[slot]))


def _place(word: str, places: dict[str, int]) -> int:
    if word not in places:
        raise InputError(f"this model has no input for the word {word!r}. Use {', '.join(places)}.")
    return places[word]
