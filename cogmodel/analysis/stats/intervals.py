"""Intervals for means and shares, and the t tests of a difference and of equivalence."""

from collections.abc import Sequence

import numpy as np
from scipy import stats
from statsmodels.stats.weightstats import ttost_ind, ttost_paired

from cogmodel.analysis.stats.anova import ALPHA, varies, why_pair_not_estimable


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


def against_zero(differences: np.ndarray) -> dict[str, float]:
    """A one-sample t test: `n`, the mean `difference` from `low` to `high`, `t` and `p`."""
    summary = describe(differences)
    t, p = stats.ttest_1samp(differences, 0)[:2] if varies(differences) else (np.nan, np.nan)
    interval = {name: summary[name] for name in ("low", "high")}
    return {"n": summary["n"], "difference": summary["mean"], **interval, "t": t, "p": p}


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
