"""A straight line through points, by least squares."""

from typing import NamedTuple

import numpy as np
from scipy import stats

from cogmodel.analysis.stats.anova import varies


class Line(NamedTuple):
    """The slope has a 95% interval from `low` to `high`. Its test is also that of Pearson's `r`."""

    n: int
    intercept: float = np.nan
    slope: float = np.nan
    low: float = np.nan
    high: float = np.nan
    r: float = np.nan
    t: float = np.nan
    p: float = np.nan


def fit_line(x: np.ndarray, y: np.ndarray) -> Line:
    """It takes three points, and values that vary. A line that fits exactly has no test."""
    if len(x) < 3 or not (varies(x) and varies(y)):
        return Line(len(x))
    fit = stats.linregress(x, y)
    line = Line(len(x), fit.intercept, fit.slope, r=fit.rvalue)
    if np.isclose(abs(fit.rvalue), 1, rtol=0, atol=1e-12):
        return line
    margin = stats.t.ppf(0.975, len(x) - 2) * fit.stderr
    low, high = fit.slope - margin, fit.slope + margin
    return line._replace(low=low, high=high, t=fit.slope / fit.stderr, p=fit.pvalue)


def confidence_band(line: Line, x: np.ndarray, at: np.ndarray) -> np.ndarray:
    """How far the 95% interval of the line's height reaches either way, for a fit to these `x`."""
    return (line.high - line.slope) * np.sqrt(x.var() + (at - x.mean()) ** 2)
