"""Simulated participants in the choice task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cogmodel.analysis.planning.materials import Materials
from cogmodel.analysis.planning.tables import RuleFollowers, any_times
from stimuli.choice import Item


@dataclass(frozen=True, kw_only=True)
class Choosers(RuleFollowers):
    """On critical items, a hierarchical member takes the target, and any other the rival."""

    def answers(self, items: Sequence[Item], count: int, rng: np.random.Generator) -> np.ndarray:
        hierarchical = rng.random((count, 1)) < self.hierarchical_share
        intended = hierarchical | np.array([item.is_control for item in items])
        lapses = rng.random(intended.shape) < self.lapse_rate
        counts = np.array([len(item.options) for item in items])
        guesses = (rng.random(intended.shape) * counts).astype(int)
        options = np.array([option for item in items for option in item.options], object)
        return options[counts.cumsum() - counts + np.where(lapses, guesses, ~intended)]


@dataclass(frozen=True, kw_only=True)
class ChoiceMaterials(Materials):
    """The answer that is counted is the target."""

    def responses(
        self, observations: pd.DataFrame, values: np.ndarray, rng: np.random.Generator
    ) -> pd.DataFrame:
        chosen = np.where(values > 0, observations["target"], observations["rival"])
        return pd.DataFrame({"response": chosen, "rt": any_times(len(values), rng)})
