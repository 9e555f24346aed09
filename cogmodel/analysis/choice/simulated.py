"""Simulated participants in the choice task."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cogmodel.analysis.simulated import Population
from stimuli.choice import Item


@dataclass(frozen=True, kw_only=True)
class Choosers(Population):
    """On critical items, a hierarchical member takes the target, and any other the rival."""

    def answers(self, items: Sequence[Item], count: int, rng: np.random.Generator) -> np.ndarray:
        hierarchical = rng.random((count, 1)) < self.hierarchical_share
        intended = hierarchical | np.array([item.is_control for item in items])
        lapses, guesses = (
            rng.random(intended.shape) < self.lapse_rate,
            rng.random(intended.shape) < 0.5,
        )
        targets, rivals = np.array([(item.target, item.rival) for item in items], object).T
        return np.where(np.where(lapses, guesses, intended), targets, rivals)

    def cells(self, item: Item) -> dict[str, str]:
        return item.cells

    def shown(self, items: Sequence[Item], count: int) -> np.ndarray:
        """Each member sees one version of each critical item, in a Latin square."""
        labels = pd.Series(
            None if item.is_control else item.columns.get("item") or None for item in items
        )
        versions = labels.groupby(labels)
        number, version = versions.ngroup().to_numpy(), versions.cumcount().to_numpy()
        turn = (np.arange(count)[:, None] + number) % versions.transform("size").to_numpy(float)
        return labels.isna().to_numpy() | (turn == version)
