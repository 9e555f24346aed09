"""What some predictors add to a linear regression, with a bootstrap over clusters of rows."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.stats.resampling import BOOTSTRAP_DRAWS

FEWEST_CLUSTERS = 8
"""With fewer, a bootstrap says little."""
_BATCH = 100


class Gain(NamedTuple):
    """The first row of each is the estimate, and any others are the bootstrap's draws."""

    slopes: np.ndarray
    """(1 + draws, added predictors)."""
    log_likelihood: np.ndarray
    """What the added predictors gain for each row, with normal errors, on the fitted rows."""


def gain(
    y: np.ndarray, baseline: np.ndarray, added: np.ndarray, clusters: pd.Series, seed: int = 0
) -> Gain:
    """Least squares with an intercept, on the `baseline` predictors and then with the `added` too.

    A fit is missing if it leaves no error, or the added predictors follow from the others.
    """
    columns = np.column_stack([baseline, added, y]).astype(float)
    spread = np.where(columns.std(axis=0) > 1e-9, columns.std(axis=0), 1)
    columns = np.column_stack([np.ones(len(y)), (columns - columns.mean(axis=0)) / spread])
    rows = clusters.reset_index(drop=True).groupby(clusters.to_numpy()).indices.values()
    products = np.array([columns[own].T @ columns[own] for own in rows])
    count, rng = len(products), np.random.default_rng(seed)
    sums = [products.sum(axis=0, keepdims=True)]
    for _ in range(BOOTSTRAP_DRAWS // _BATCH if count >= FEWEST_CLUSTERS else 0):
        weights = rng.multinomial(count, np.full(count, 1 / count), _BATCH)
        sums.append(np.tensordot(weights, products, axes=1))
    moments, size = np.concatenate(sums), 1 + baseline.shape[1]

    # What is left of the added predictors and of y, once the baseline is taken out of both.
    inverse = np.linalg.pinv(moments[:, :size, :size], rcond=1e-10, hermitian=True)
    left = moments[:, size:, size:] - moments[:, size:, :size] @ inverse @ moments[:, :size, size:]
    defined = np.linalg.eigvalsh(left)[:, 0] > 1e-8 * moments[:, 0, 0]
    left[~defined] = np.eye(left.shape[1])
    slopes = np.linalg.solve(left[:, :-1, :-1], left[:, :-1, -1:])[..., 0]
    explained = (slopes * left[:, :-1, -1]).sum(axis=1) / left[:, -1, -1]
    slopes[~defined] = explained[~defined] = np.nan
    return Gain(slopes * spread[-1] / spread[size - 1 : -1], -np.log1p(-explained) / 2)
