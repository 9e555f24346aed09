"""Simulated participants in the phrase task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cogmodel.analysis.planning.materials import Materials
from cogmodel.analysis.planning.tables import RuleFollowers, any_times
from stimuli.phrase.scoring import critical
from stimuli.phrase.trials import ABSENT, Trial, answer_text


@dataclass(frozen=True, kw_only=True)
class Readers(RuleFollowers):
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
        return spelled(chosen, self.mode)


def spelled(answers: np.ndarray, mode: str) -> np.ndarray:
    """Answers as a mode's responses."""
    if mode == "verification":
        return np.where(answers == ABSENT, "no", "yes")
    return np.array([answer_text(answer) for answer in range(ABSENT + 1)])[answers]


@dataclass(frozen=True, kw_only=True)
class PhraseMaterials(Materials):
    """The answer that is counted is the hierarchical one."""

    other_reading: str

    def observations(self) -> pd.DataFrame:
        table = pd.DataFrame(
            {"kind": t.kind.value, "ordinal": t.phrase.ordinal, "control": not t.readings_differ}
            for t in self.versions
        )
        return table.assign(row=table.index, tested=critical(table["kind"], self.mode))

    def responses(
        self, observations: pd.DataFrame, values: np.ndarray, rng: np.random.Generator
    ) -> pd.DataFrame:
        answers = np.array([(t.hierarchical, self._otherwise(t)) for t in self.versions])
        given = answers[observations["row"], (values == 0).astype(int)]
        return pd.DataFrame(
            {"response": spelled(given, self.mode), "rt": any_times(len(values), rng)}
        )

    def _otherwise(self, trial: Trial) -> int:
        """Another reading's answer, or where there is none a plain error."""
        others = getattr(trial, self.other_reading), trial.linear, ABSENT, 1
        return next(answer for answer in others if answer != trial.hierarchical)
