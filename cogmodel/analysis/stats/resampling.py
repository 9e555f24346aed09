"""The bootstrap, over participants and items or with rare scores."""

import numpy as np
import pandas as pd
from scipy import sparse

from cogmodel.analysis.stats.anova import ALPHA, varies
from cogmodel.analysis.stats.permutation import PERMUTATIONS

BOOTSTRAP_DRAWS = 2_000
_BATCH = 100
CEILING, FLOOR = 90, 5
"""A median beyond these is at a bound. Guessing scores above 10, so the floor is lower."""


def rare_score_p(
    higher: np.ndarray, lower: np.ndarray, shift: float, *, seed: int, draws: int = PERMUTATIONS
) -> float:
    """How doubtful it is that one mean percentage exceeds another by `shift`, given rare scores.

    Twenty people at ceiling do not rule out that one in twenty reads linearly, and no test on their
    scores alone can allow for that. So, as in Gaffke's bound for a mean, a group at ceiling gets
    one more score of 0 and a group at floor one of 100, and both get random Dirichlet weights.
    Without such a group the result is 0.
    """
    unseen = (
        [0.0] if np.median(higher) > CEILING else [],
        [100.0] if np.median(lower) < FLOOR else [],
    )
    if not any(unseen):
        return 0.0
    rng, means = np.random.default_rng(seed), []
    for seen, extra in zip((higher, lower), unseen, strict=True):
        values, counts = np.unique([*seen, *extra], return_counts=True)
        means.append(rng.dirichlet(counts, draws) @ values)
    return float(np.mean(means[0] - means[1] <= shift))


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
