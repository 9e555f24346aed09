"""The bootstrap over participants and items."""

import numpy as np
import pandas as pd
from scipy import sparse

from cogmodel.analysis.stats.anova import ALPHA, varies

BOOTSTRAP_DRAWS = 2_000
_BATCH = 100


def bootstrap_mean(trials: pd.DataFrame, items: pd.Index, *, seed: int, stream: int) -> pd.Series:
    """The mean of the participants' means, when both participants and items are drawn again.

    `trials` has `participant`, `item_set`, `value` and `weight`. The same `items` and `seed` give
    any group the same draws of items, so that results can be subtracted. Groups with the same
    `stream` also share their draws of participants, which suits the same people.
    """
    if trials.empty:
        return pd.Series(np.nan, range(BOOTSTRAP_DRAWS))
    rows, participants = pd.factorize(trials["participant"], sort=True)
    places = rows, items.get_indexer(trials["item_set"])
    sums, weights = (
        sparse.csr_array((cells.to_numpy(float), places), (len(participants), len(items)))
        for cells in (trials["value"] * trials["weight"], trials["weight"])
    )
    of_items = np.random.default_rng([seed, 0])
    of_people = np.random.default_rng([seed, 1, stream])
    draws = []
    for _ in range(BOOTSTRAP_DRAWS // _BATCH):
        item_counts = _redrawn(len(items), of_items)
        answered = weights @ item_counts
        people = np.where(answered > 0, _redrawn(len(participants), of_people), 0)
        scores = (sums @ item_counts) / np.where(answered > 0, answered, 1)
        with np.errstate(invalid="ignore"):
            draws.extend((people * scores).sum(axis=0) / people.sum(axis=0))
    return pd.Series(draws)


def _redrawn(count: int, rng: np.random.Generator) -> np.ndarray:
    """(members, draws): how often each is drawn."""
    return rng.multinomial(count, np.full(count, 1 / count), _BATCH).T


def percentile_interval(draws: pd.Series) -> tuple[float, float]:
    """The central 95% of bootstrap draws; missing if they are all alike, as at ceiling."""
    values = draws.dropna().to_numpy()
    if not varies(values):
        return np.nan, np.nan
    low, high = np.quantile(values, [ALPHA / 2, 1 - ALPHA / 2])
    return low, high
