"""The bootstrap over participants and items."""

import numpy as np
import pandas as pd
from scipy import sparse

from cogmodel.analysis.stats.anova import ALPHA, varies

BOOTSTRAP_DRAWS = 2_000
_BATCH = 100


def bootstrap_means(
    trials: pd.DataFrame, *, value: str, seed: int = 0, paired: bool = False
) -> pd.DataFrame:
    """Each group's mean percentage when both participants and items are drawn again.

    `trials` has `group`, `participant`, `item` and a true-or-false `value`. The result has a
    column per group and a row per draw. A draw gives all groups the same items, so that columns
    can be subtracted. If `paired`, all groups have the same participants, who are drawn together.
    """
    rng = np.random.default_rng(seed)
    columns, items = pd.factorize(trials["item"], sort=True)
    tables = {}
    for name, of_group in trials.assign(column=columns).groupby("group", observed=True):
        rows, participants = pd.factorize(of_group["participant"], sort=True)
        tables[name] = [
            sparse.csr_array((cells, (rows, of_group["column"])), (len(participants), len(items)))
            for cells in (of_group[value].to_numpy(float), np.ones(len(of_group)))
        ]

    def redrawn(count: int) -> np.ndarray:
        return rng.multinomial(count, np.full(count, 1 / count), _BATCH).T

    draws: dict[str, list[float]] = {name: [] for name in tables}
    for _ in range(BOOTSTRAP_DRAWS // _BATCH if tables else 0):
        item_weights = redrawn(len(items))
        people = None
        for name, (hits, answered) in tables.items():
            counts = answered @ item_weights
            if people is None or not paired:
                people = redrawn(len(counts))
            weights = np.where(counts > 0, people, 0)
            scores = 100 * (hits @ item_weights) / np.maximum(counts, 1)
            with np.errstate(invalid="ignore"):
                draws[name].extend((weights * scores).sum(axis=0) / weights.sum(axis=0))
    return pd.DataFrame(draws)


def percentile_interval(draws: pd.Series) -> tuple[float, float]:
    """The central 95% of bootstrap draws; missing if they are all alike, as at ceiling."""
    values = draws.dropna().to_numpy()
    if not varies(values):
        return np.nan, np.nan
    low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])
    return low, high
