"""Intervals for means and shares, and the t tests of a difference and of equivalence."""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from statsmodels.stats.weightstats import ttost_ind, ttost_paired

from cogmodel.analysis.stats.anova import ALPHA, min_f_of, varies, why_pair_not_estimable


def mean_margin(values: Sequence[float] | np.ndarray) -> float:
    """Half the width of the 95% interval of a mean; missing for values that do not vary."""
    if not varies(np.asarray(values)):
        return np.nan
    return stats.t.ppf(1 - ALPHA / 2, len(values) - 1) * stats.sem(values)


def describe(values: np.ndarray) -> dict[str, float]:
    """`n`, `mean`, `sd`, and the 95% interval from `low` to `high`."""
    mean = values.mean() if len(values) else np.nan
    sd, margin = values.std(ddof=1) if len(values) > 1 else np.nan, mean_margin(values)
    return {"n": len(values), "mean": mean, "sd": sd, "low": mean - margin, "high": mean + margin}


def t_against_zero(differences: np.ndarray) -> float:
    """The one-sample t, which is missing if the differences do not vary."""
    if not varies(differences):
        return np.nan
    return differences.mean() / (differences.std(ddof=1) / np.sqrt(len(differences)))


def against_zero(differences: np.ndarray) -> dict[str, float]:
    """A one-sample t test: `n`, the mean `difference` from `low` to `high`, `t` and `p`."""
    summary = describe(differences)
    t = t_against_zero(differences)
    p = 2 * stats.t.sf(abs(t), len(differences) - 1)
    interval = {name: summary[name] for name in ("low", "high")}
    return {"n": summary["n"], "difference": summary["mean"], **interval, "t": t, "p": p}


def differences_p(differences: np.ndarray) -> float:
    """The p of the t test against 0, or of the exact sign test if all differences are the same.

    It is missing if they are too few for any result to be significant.
    """
    if varies(differences):
        return 2 * stats.t.sf(abs(t_against_zero(differences)), len(differences) - 1)
    if len(differences) > 1 and differences[0] == 0:
        return 1.0
    p = 2 * 0.5 ** len(differences)
    return p if p < ALPHA else np.nan


def by_members_and_items(members: np.ndarray, items: np.ndarray) -> dict[str, float]:
    """Tests of the same differences, averaged for each member and for each item, and min F-prime.

    Each has what `against_zero` gives, with the p of `differences_p`, ending in `_members` or
    `_items`.
    """
    tests = {
        f"{name}_{unit}": value
        for unit, found in {"members": members, "items": items}.items()
        for name, value in (against_zero(found) | {"p": differences_p(found)}).items()
    }
    return tests | min_f_of(*((t_against_zero(one), len(one) - 1) for one in (members, items)))


def exact_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of Clopper and Pearson for a share, in percent."""
    if total == 0:
        return np.nan, np.nan
    interval = stats.binomtest(count, total).proportion_ci(1 - ALPHA)
    return 100 * interval.low, 100 * interval.high


def equivalence_p(
    first: np.ndarray, second: np.ndarray, margin: float, *, paired: bool = False
) -> float:
    """Two one-sided Welch or paired t tests (TOST). A small p puts the means within the margin."""
    if paired:
        estimable = varies(first - second)
        return float(ttost_paired(first, second, -margin, margin)[0]) if estimable else np.nan
    if why_pair_not_estimable(first, second):
        return np.nan
    return float(ttost_ind(first, second, -margin, margin, usevar="unequal")[0])


def median_interval(values: np.ndarray) -> tuple[float, float]:
    """The 95% interval of a median, from order statistics. It takes six values or more."""
    if len(values) == 0:
        return np.nan, np.nan
    low, high = stats.quantile_test(values).confidence_interval(1 - ALPHA)
    return low, high
