"""Simulated participants in the phrase task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cogmodel.analysis.simulated import Population
from stimuli.phrase.trials import ABSENT, LONGEST_ROW, Trial, answer_text, answers_to


@dataclass(frozen=True, kw_only=True)
class Readers(Population):
    """Each member keeps to the hierarchical reading, or else to `other_reading`."""

    mode: str = "pointing"
    other_reading: str = "linear"

    def answers(self, items: Sequence[Trial], count: int, rng: np.random.Generator) -> np.ndarray:
        hierarchical = [item.hierarchical for item in items]
        other = [getattr(item, self.other_reading) for item in items]
        intended = np.where(rng.random((count, 1)) < self.hierarchical_share, hierarchical, other)
        # A guess is any position, or one more for absent. For yes or no, one position will do.
        lengths = np.array([len(item.picture) if self.mode == "pointing" else 1 for item in items])
        guesses = rng.integers(lengths + 1, size=intended.shape) + 1
        guesses[guesses > lengths] = ABSENT
        chosen = np.where(rng.random(intended.shape) < self.lapse_rate, guesses, intended)
        return self.spelled(chosen)

    def cells(self, item: Trial) -> dict[str, str]:
        return {"phrase": str(item.phrase), "picture": item.picture_text}

    def spelled(self, answers: np.ndarray) -> np.ndarray:
        """Answers as this task's responses."""
        if self.mode == "verification":
            return np.where(answers == ABSENT, "no", "yes")
        return np.array([answer_text(answer) for answer in answers_to(LONGEST_ROW)])[answers - 1]
