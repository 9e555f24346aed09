"""Correlations over items, and how well people agree with themselves over items."""

import numpy as np
import pandas as pd
from scipy import sparse

from cogmodel.analysis.stats.anova import varies
from cogmodel.analysis.stats.resampling import BOOTSTRAP_DRAWS, percentile_interval

SPLITS = 300
_BATCH = 50


def correlation(
    x: pd.Series, y: pd.Series, *, sets: pd.Series, strata: pd.Series, seed: int = 0
) -> dict[str, float]:
    """Pearson's `r` over `n` items, after each stratum's means are taken out.

    Its 95% interval, from `low` to `high`, is from a bootstrap that draws whole `sets`, since the
    versions of one item are not independent. All series have the items as their index.
    """
    both = pd.DataFrame({"x": x, "y": y}).dropna()
    codes = pd.factorize(strata[both.index])[0]
    first, second = (_centred(both[name].to_numpy(float), codes) for name in both)
    result = {"n": len(both), "r": pearson(first, second), "low": np.nan, "high": np.nan}
    if np.isnan(result["r"]):
        return result
    moments = [np.ones(len(both)), first, second, first**2, second**2, first * second]
    sums = pd.DataFrame(np.transpose(moments)).groupby(sets[both.index].to_numpy()).sum().to_numpy()
    rng, draws = np.random.default_rng(seed), []
    for _ in range(BOOTSTRAP_DRAWS // _BATCH):
        weights = rng.multinomial(len(sums), np.full(len(sums), 1 / len(sums)), _BATCH)
        n, sx, sy, sxx, syy, sxy = (weights @ sums).T
        with np.errstate(all="ignore"):
            draws.extend((n * sxy - sx * sy) / np.sqrt((n * sxx - sx**2) * (n * syy - sy**2)))
    result["low"], result["high"] = percentile_interval(pd.Series(draws).clip(-1, 1))
    return result


def split_half_reliability(
    trials: pd.DataFrame, *, value: str, strata: pd.Series, seed: int = 0
) -> float:
    """The reliability of the items' means: the mean r of random halves, by Spearman and Brown.

    `trials` has `participant` and `item`. It is missing if the halves do not correlate positively.
    """
    people, names = pd.factorize(trials["participant"], sort=True)
    rows, items = pd.factorize(trials["item"], sort=True)
    if len(names) < 2:
        return np.nan
    hits, answered = (
        sparse.csr_array((cells, (rows, people)), (len(items), len(names)))
        for cells in (trials[value].to_numpy(float), np.ones(len(trials)))
    )
    codes, rng, found = pd.factorize(strata[items])[0], np.random.default_rng(seed), []
    for _ in range(SPLITS):
        half = rng.permutation(len(names)) % 2
        halves = np.transpose([half, 1 - half])
        counts = answered @ halves
        both = counts.all(axis=1)
        means = (hits @ halves)[both] / counts[both]
        found.append(pearson(*(_centred(column, codes[both]) for column in means.T)))
    r = pd.Series(found).mean()
    return 2 * r / (1 + r) if r > 0 else np.nan


def _centred(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """Rounded, so that values that are equal within their stratum become exactly zero."""
    means = np.bincount(codes, values) / np.maximum(np.bincount(codes), 1)
    return np.round(values - means[codes], 11)


def pearson(first: np.ndarray, second: np.ndarray) -> float:
    """Missing for fewer than three pairs, or values that do not vary."""
    defined = len(first) > 2 and varies(first) and varies(second)
    return np.corrcoef(first, second)[0, 1] if defined else np.nan
