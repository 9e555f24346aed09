"""Simulated participants in the phrase task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stimuli.io.errors import check_share
from stimuli.phrase.trials import ABSENT, ANSWERS, Trial, answer_text


@dataclass(frozen=True, kw_only=True)
class Readers:
    """Each member keeps to one reading, but for lapses: trials on which they guess."""

    hierarchical_share: float
    lapse_rate: float
    mode: str = "pointing"

    def __post_init__(self) -> None:
        check_share("the share of hierarchical readers", self.hierarchical_share)
        check_share("the lapse rate", self.lapse_rate)

    def answers(self, items: Sequence[Trial], count: int, rng: np.random.Generator) -> np.ndarray:
        """The responses of some members, (participants, items)."""
        hierarchical, linear = np.array([(item.hierarchical, item.linear) for item in items]).T
        intended = np.where(rng.random((count, 1)) < self.hierarchical_share, hierarchical, linear)
        guesses = rng.choice(ANSWERS if self.mode == "pointing" else (1, ABSENT), intended.shape)
        chosen = np.where(rng.random(intended.shape) < self.lapse_rate, guesses, intended)
        return self.spelled(chosen)

    def cells(self, item: Trial) -> dict[str, str]:
        """An item's columns in a response table."""
        return {"phrase": str(item.phrase), "picture": item.picture_text}

    def spelled(self, answers: np.ndarray) -> np.ndarray:
        """Answers as this task's responses."""
        if self.mode == "verification":
            return np.where(answers == ABSENT, "no", "yes")
        return np.array([answer_text(answer) for answer in ANSWERS])[answers - 1]
