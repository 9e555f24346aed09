"""A task's data, ready for training and scoring."""

from contextlib import suppress
from functools import cached_property

import numpy as np

from cogmodel.inputs.sentences import START, Vocabulary, encode
from cogmodel.runs.seeds import fingerprint
from stimuli.io.errors import InputError
from stimuli.syntax.examples import SPLITS, Dataset
from stimuli.syntax.inputs import as_move_first
from stimuli.syntax.metrics import Scorer

Trees = tuple[str | None, str | None]
_GEN_PER_CHECK = 500
"""So many gen sentences, evenly spaced, are "watched" for the learning curve."""


class Corpus:
    """The sentences of a task as arrays, with the trees that an encoder and a decoder need."""

    def __init__(self, dataset: Dataset, trees: Trees):
        self.vocabulary = Vocabulary([START, *dataset.vocabulary])
        if not dataset.gen:
            raise InputError("these sizes leave the gen set empty. Use a larger test set.")
        watched = dataset.gen[:: -(-len(dataset.gen) // _GEN_PER_CHECK)]
        self.splits = {s: encode(getattr(dataset, s), self.vocabulary, trees) for s in SPLITS}
        self.splits["watched"] = encode(watched, self.vocabulary, trees)
        self.control = None
        """For a tree decoder on questions: the gen set with the trees of the move-first rule."""
        if trees[1] == "correct":
            with suppress(InputError):  # from a sentence that is no question of the grammar
                linear = [as_move_first(example) for example in dataset.gen]
                if linear != list(dataset.gen):
                    self.control = encode(linear, self.vocabulary, trees)

    @property
    def longest_input(self) -> int:
        return max(int(split.source.lengths.max()) for split in self.splits.values())

    @property
    def hash(self) -> str:
        """Tells whether two corpora have the same sentences."""
        tokens = [side.tokens.tobytes() for split in SPLITS for side in self.splits[split]]
        return fingerprint(b"".join([" ".join(self.vocabulary.words).encode(), *tokens]))

    def text(self, split: str) -> tuple[list[str], list[str]]:
        """A split's inputs and targets."""
        inputs, targets = (self._text(side.tokens, side.lengths) for side in self.splits[split])
        return inputs, targets

    @cached_property
    def scorers(self) -> dict[str, Scorer]:
        """For the two sets that are scored at each check."""
        return {split: Scorer(*self.text(split)) for split in ("dev", "watched")}

    def _text(self, tokens: np.ndarray, lengths: np.ndarray) -> list[str]:
        real = np.arange(tokens.shape[1]) < lengths[:, None]
        return self.vocabulary.text(np.where(real, tokens, -1)[:-1])
