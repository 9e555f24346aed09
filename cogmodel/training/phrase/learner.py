"""What an engine must offer, and the loop that drives it."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from cogmodel.inputs.encoding import EncodedTrials
from cogmodel.models.constants import PHRASE_LEARNING_RATE
from cogmodel.models.initial_weights import Weights

# Adam with the defaults of Keras, which Coopmans et al. (2021) used.
LEARNING_RATE = PHRASE_LEARNING_RATE
BETAS = (0.9, 0.999)
EPSILON = 1e-7

_UPDATES_PER_REPORT = 100


class RunSetup(NamedTuple):
    """One run's starting weights and training set. Labels count from 0.

    `seed` is for a module that draws its own weights and dropout.
    """

    weights: Weights
    inputs: EncodedTrials
    labels: np.ndarray
    seed: int = 0

    def loss_weights(self) -> np.ndarray:
        """Each trial's share of the loss. They sum to 1, and every class present counts alike."""
        counts = np.bincount(self.labels)
        return 1 / (np.count_nonzero(counts) * counts[self.labels])


class Learner(Protocol):
    """A stack of independent runs in training. Lists have one entry per run."""

    def update(self, count: int) -> None:
        """Make some updates, each on the whole training set."""

    def predict(self, inputs: Sequence[EncodedTrials]) -> list[np.ndarray]:
        """The probability of each answer, (trials, answers)."""

    def weights(self) -> list[Weights]:
        """The current parameters."""


def train(
    learner: Learner, pauses: Sequence[int], report: Callable[[float], None]
) -> Iterator[int]:
    """Train up to each of these numbers of updates, and yield it.

    Each short stretch is reported as a share of the whole. `report` may raise an exception to stop
    the training.
    """
    for start, stop in pairwise([0, *pauses]):
        for done in range(start, stop, _UPDATES_PER_REPORT):
            count = min(_UPDATES_PER_REPORT, stop - done)
            learner.update(count)
            report(count / pauses[-1])
        yield stop
