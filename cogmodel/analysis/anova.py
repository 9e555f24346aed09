"""One-way ANOVA and pairwise tests. Each takes a tidy table and returns one.

A result that the data cannot give is missing, and the column `note` says why.
"""

from collections.abc import Mapping
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.oneway import anova_generic

ALPHA = 0.05
NOT_ESTIMABLE = "not estimable"

Samples = Mapping[Any, np.ndarray]


def anova(table: pd.DataFrame, *, value: str, group: str) -> pd.DataFrame:
    """One row: `F`, `df_between`, `df_within`, `p`, `eta_squared`, `note`."""
    groups = samples(table, value=value, group=group)
    between, within = max(len(groups) - 1, 0), _df_within(groups)
    f = p = eta_squared = np.nan
    if not (note := _obstacle(groups)):
        means = np.array([values.mean() for values in groups.values()])
        sizes = np.array([len(values) for values in groups.values()])
        pooled = np.full(len(groups), _pooled_variance(groups))
        result = anova_generic(means, pooled, sizes, use_var="equal")
        f, p = result.statistic, result.pvalue
        eta_squared = f * between / (f * between + within)
    row = {"F": f, "df_between": between, "df_within": within, "p": p}
    return pd.DataFrame([row | {"eta_squared": eta_squared, "note": note}])


def tukey(table: pd.DataFrame, *, value: str, group: str) -> pd.DataFrame:
    """Tukey's HSD: a row per pair, with `difference` (`a` minus `b`), its interval and `p`."""
    groups = samples(table, value=value, group=group)
    note, df = _obstacle(groups), _df_within(groups)
    variance = np.nan if note else _pooled_variance(groups)
    rows = []
    for (a, first), (b, second) in combinations(groups.items(), 2):
        error = np.sqrt(variance * (1 / len(first) + 1 / len(second)))
        test = _range_test(first.mean() - second.mean(), error, len(groups), df)
        rows.append((a, b, *test, hedges_g(first, second), note))
    return pd.DataFrame(rows, columns=_PAIR_COLUMNS)


def samples(table: pd.DataFrame, *, value: str, group: str) -> Samples:
    """Each group's values, in order of appearance and without missing ones."""
    grouped = table.dropna(subset=value).groupby(group, sort=False, observed=True)[value]
    return {name: values.to_numpy(dtype=float) for name, values in grouped}


def hedges_g(first: np.ndarray, second: np.ndarray) -> float:
    """The difference in pooled SDs, corrected for small samples."""
    df = len(first) + len(second) - 2
    if df < 2 or not (varies(first) or varies(second)):
        return np.nan
    spread = np.sqrt((_squares(first) + _squares(second)) / df)
    return (first.mean() - second.mean()) / spread * (1 - 3 / (4 * df - 1))


def varies(values: np.ndarray) -> bool:
    """Whether values differ by more than rounding."""
    return bool(np.ptp(values) > 1e-12 * np.abs(values).max())


_PAIR_COLUMNS = ["a", "b", "difference", "low", "high", "p", "hedges_g", "note"]


def _range_test(difference: float, error: float, groups: int, df: float) -> tuple[float, ...]:
    """A difference with its simultaneous interval and p, from the studentized range."""
    if np.isnan(error):
        return difference, np.nan, np.nan, np.nan
    margin = _critical_range(groups, df) * error / np.sqrt(2)
    p = stats.studentized_range.sf(np.sqrt(2) * abs(difference) / error, groups, df)
    return difference, difference - margin, difference + margin, float(np.clip(p, 0, 1))


@cache
def _critical_range(groups: int, df: float) -> float:
    return stats.studentized_range.ppf(1 - ALPHA, groups, df)


def _squares(values: np.ndarray) -> float:
    return float(np.sum((values - values.mean()) ** 2))


def _pooled_variance(groups: Samples) -> float:
    return sum(map(_squares, groups.values())) / _df_within(groups)


def _df_within(groups: Samples) -> int:
    return sum(len(values) - 1 for values in groups.values())


def _obstacle(groups: Samples) -> str:
    if len(groups) < 2:
        return f"{NOT_ESTIMABLE}: there are fewer than two groups"
    if _df_within(groups) == 0:
        return f"{NOT_ESTIMABLE}: every group has only one value"
    if not any(map(varies, groups.values())):
        return f"{NOT_ESTIMABLE}: no group varies"
    return ""
