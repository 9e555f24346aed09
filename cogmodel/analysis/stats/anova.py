"""One-way ANOVA and pairwise tests, for equal and for unequal variances.

Each takes a tidy table and returns one. A result that the data cannot give is missing, and the
column `note` says why.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats
from statsmodels.stats.oneway import anova_generic

ALPHA = 0.05
NOT_ESTIMABLE = "not estimable"

Samples = dict[str, np.ndarray]
Pair = tuple[str, str]


def samples(table: pd.DataFrame, *, value: str, group: str) -> Samples:
    """Each group's values, in order of appearance and without missing ones."""
    grouped = table.dropna(subset=value).groupby(group, sort=False, observed=True)[value]
    return {name: values.to_numpy(dtype=float) for name, values in grouped}


def varies(values: np.ndarray) -> bool:
    """Whether values differ by more than rounding."""
    return len(values) > 1 and bool(np.ptp(values) > 1e-12 * np.abs(values).max())


def anova(table: pd.DataFrame, *, value: str, group: str) -> pd.DataFrame:
    """One row: `F`, `df_between`, `df_within`, `p`, `eta_squared`, `note`."""
    groups = samples(table, value=value, group=group)
    between, within = max(len(groups) - 1, 0), _df_within(groups)
    f = p = np.nan
    if not (note := _why_not_estimable(groups)):
        f, _, p = _f_test(groups, [_pooled_variance(groups)] * len(groups), "equal")
    row = {"F": f, "df_between": between, "df_within": within, "p": p}
    eta_squared = np.nan if note else f * between / (f * between + within)
    return pd.DataFrame([row | {"eta_squared": eta_squared, "note": note}])


def welch_anova(table: pd.DataFrame, *, value: str, group: str) -> pd.DataFrame:
    """Welch's ANOVA, which does not pool variances. One row, as from `anova`."""
    groups = samples(table, value=value, group=group)
    f = within = p = np.nan
    note = _why_not_estimable(groups)
    if not note and not all(map(varies, groups.values())):
        note = f"{NOT_ESTIMABLE}: a group does not vary"
    if not note:
        f, within, p = _f_test(groups, [v.var(ddof=1) for v in groups.values()], "unequal")
    row = {"F": f, "df_between": max(len(groups) - 1, 0), "df_within": within, "p": p}
    return pd.DataFrame([row | {"note": note}])


def tukey(table: pd.DataFrame, *, value: str, group: str) -> pd.DataFrame:
    """Tukey's HSD: a row per pair, with `difference` (`a` minus `b`), its interval and `p`."""
    groups = samples(table, value=value, group=group)
    note, df = _why_not_estimable(groups), _df_within(groups)
    variance = np.nan if note else _pooled_variance(groups)
    critical = np.nan if note else _critical_value(len(groups), df)
    pairs, rows = list(combinations(groups, 2)), []
    for (a, b), p in zip(pairs, tukey_p(groups, pairs), strict=True):
        first, second = groups[a], groups[b]
        difference = first.mean() - second.mean()
        error = _standard_error(first, second, variance)
        interval = difference - critical * error, difference + critical * error
        rows.append((a, b, difference, *interval, p, hedges_g(first, second), note))
    columns = ["a", "b", "difference", "low", "high", "p", "hedges_g", "note"]
    return pd.DataFrame(rows, columns=columns)


def tukey_p(groups: Samples, pairs: Sequence[Pair]) -> np.ndarray:
    """Tukey's p for some of the pairs; missing for one with a group that has no values."""
    p = np.full(len(pairs), np.nan)
    if _why_not_estimable(groups):
        return p
    variance, df = _pooled_variance(groups), _df_within(groups)
    for place, (a, b) in enumerate(pairs):
        if a in groups and b in groups:
            error = _standard_error(groups[a], groups[b], variance)
            p[place] = _range_p((groups[a].mean() - groups[b].mean()) / error, len(groups), df)
    return p


def games_howell_p(groups: Samples, pairs: Sequence[Pair]) -> np.ndarray:
    """The same by Games and Howell, who give each pair its own variances."""
    p = np.full(len(pairs), np.nan)
    for place, pair in enumerate(pairs):
        t, df = welch_t(*(groups.get(name, np.empty(0)) for name in pair))
        if not np.isnan(t):
            p[place] = _range_p(t, len(groups), df)
    return p


def hedges_g(first: np.ndarray, second: np.ndarray) -> float:
    """The difference in pooled SDs, corrected for small samples."""
    if why_pair_not_estimable(first, second):
        return np.nan
    pair = {"first": first, "second": second}
    correction = 1 - 3 / (4 * _df_within(pair) - 1)
    return correction * (first.mean() - second.mean()) / np.sqrt(_pooled_variance(pair))


def min_f_prime(
    df_effect: ArrayLike, first: tuple[ArrayLike, ArrayLike], second: tuple[ArrayLike, ArrayLike]
) -> dict[str, Any]:
    """The min F-prime of Clark (1973) from two tests, each given as F and its error's df.

    The result has `F`, `df_error` and `p`, which are missing if either F is missing or infinite,
    or both are 0. Arrays of tests give arrays.
    """
    f1, df1, f2, df2 = np.array([*first, *second], float)
    with np.errstate(all="ignore"):
        f, df = f1 * f2 / (f1 + f2), (f1 + f2) ** 2 / (f1**2 / df2 + f2**2 / df1)
    return {"F": f, "df_error": df, "p": stats.f.sf(f, df_effect, df)}


def min_f_of(by_members: tuple[float, float], by_items: tuple[float, float]) -> dict[str, float]:
    """`min_f`, `min_f_df` and `min_f_p` from two tests, each given as t and its df."""
    test = min_f_prime(1, *((t**2, df) for t, df in (by_members, by_items)))
    return {"min_f": test["F"], "min_f_df": test["df_error"], "min_f_p": test["p"]}


def welch_t(first: np.ndarray, second: np.ndarray) -> tuple[float, float]:
    """Welch's t and its degrees of freedom, or missing values."""
    if why_pair_not_estimable(first, second):
        return np.nan, np.nan
    errors = [(v.var(ddof=1) / len(v), len(v) - 1) for v in (first, second)]
    return satterthwaite_t(first.mean() - second.mean(), errors)


def satterthwaite_t(estimate: float, errors: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """t and its df for an estimate whose variance is a sum (Satterthwaite, 1946; Welch, 1947).

    `errors` has each part of that sum, with its degrees of freedom.
    """
    variances, degrees = np.array(errors, float).T
    df = variances.sum() ** 2 / (variances**2 / degrees).sum()
    return estimate / np.sqrt(variances.sum()), df


def why_pair_not_estimable(first: np.ndarray, second: np.ndarray) -> str:
    """Why a difference has no standard error; empty if it has one."""
    if min(len(first), len(second)) < 2:
        return f"{NOT_ESTIMABLE}: a group has fewer than two values"
    return "" if varies(first) or varies(second) else f"{NOT_ESTIMABLE}: neither group varies"


def _why_not_estimable(groups: Samples) -> str:
    if len(groups) < 2:
        return f"{NOT_ESTIMABLE}: fewer than two groups have values"
    if _df_within(groups) == 0:
        return f"{NOT_ESTIMABLE}: every group has only one value"
    return "" if any(map(varies, groups.values())) else f"{NOT_ESTIMABLE}: no group varies"


def _f_test(groups: Samples, variances: list[float], kind: str) -> tuple[float, float, float]:
    means, sizes = np.array([(values.mean(), len(values)) for values in groups.values()]).T
    result = anova_generic(means, np.array(variances), sizes, use_var=kind)
    return result.statistic, result.df_denom, result.pvalue


def _range_p(t: float, groups: int, df: float) -> float:
    """The p of the studentized range, which for two groups is that of t."""
    unadjusted = 2 * stats.t.sf(abs(t), df)
    bonferroni = unadjusted * groups * (groups - 1) / 2
    if groups == 2 or bonferroni < 1e-10:  # The integral is slow, and only noise below this bound.
        return bonferroni
    return _range_tail(abs(t), groups, df)


@lru_cache(maxsize=2**12)
def _range_tail(t: float, groups: int, df: float) -> float:
    """A planned pair asks for it again: for its verdict, and beside the other tests."""
    return float(np.clip(stats.studentized_range.sf(np.sqrt(2) * t, groups, df), 0, 1))


@cache
def _critical_value(groups: int, df: int) -> float:
    return stats.studentized_range.ppf(1 - ALPHA, groups, df) / np.sqrt(2)


def _standard_error(first: np.ndarray, second: np.ndarray, variance: float) -> float:
    return np.sqrt(variance * (1 / len(first) + 1 / len(second)))


def _pooled_variance(groups: Samples) -> float:
    return sum(len(values) * values.var() for values in groups.values()) / _df_within(groups)


def _df_within(groups: Samples) -> int:
    return sum(len(values) - 1 for values in groups.values())
