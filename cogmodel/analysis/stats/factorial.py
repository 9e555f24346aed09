"""Factorial ANOVA with repeated measures, by participants (F1) or by items (F2; Clark, 1973)."""

from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg, special, stats

from cogmodel.analysis.stats.anova import NOT_ESTIMABLE

Levels = Mapping[str, Sequence[str]]
"""Each factor's column, and its levels in order."""
Effect = tuple[str, ...]

SIZE = ["effect", "difference", "low", "high"]
_COLUMNS = [*SIZE, "F", "df_effect", "df_error", "p", "n", "incomplete", "note"]


def factorial_anova(table: pd.DataFrame, *, value: str, unit: str, factors: Levels) -> pd.DataFrame:
    """Test all main effects and interactions on each unit's mean `value` in each cell.

    A factor is within units if any unit has several of its levels, and between units otherwise.
    Sums of squares are of Type III, and degrees of freedom have Greenhouse and Geisser's
    correction, which changes nothing for two levels.

    There is a row per `effect`, a tuple of factors. `n` units had all their cells, and
    `incomplete` ones were left out. Where each factor has two levels, `difference` is the second
    minus the first, or for an interaction the difference of such differences. Its 95%
    interval is from `low` to `high`.
    """
    means, within, between = _unit_means(table, value, unit, factors)
    levels = {**within, **between}
    cells = means.assign(column=cell_numbers(means, within), row=cell_numbers(means, between))
    wide = cells.pivot(index=[unit, "row"], columns="column", values=value)
    complete = wide.reindex(columns=range(count_cells(within))).dropna()
    scores, rows = complete.to_numpy(float), complete.index.get_level_values("row").to_numpy(int)

    counts = {"n": len(complete), "incomplete": len(wide) - len(complete)}
    sizes = np.bincount(rows, minlength=count_cells(between))
    results = []
    for effect in effects_among(list(factors)):
        if any(len(levels[factor]) < 2 for factor in effect):
            test: dict[str, Any] = {"note": f"{NOT_ESTIMABLE}: a factor has only one level"}
        elif len(wide) == 1:
            test = {"note": f"{NOT_ESTIMABLE}: too few, since there is only one"}
        elif not len(sizes) or not sizes.all() or len(rows) == len(sizes):
            test = {"note": f"{NOT_ESTIMABLE}: too few have every combination of levels"}
        else:
            test = _test(scores, rows, contrasts(within, effect), contrasts(between, effect))
        results.append({"effect": effect, **counts, **test})
    return pd.DataFrame(results, columns=_COLUMNS)


def cell_means(table: pd.DataFrame, *, value: str, unit: str, factors: Levels) -> pd.Series:
    """Each cell's mean over the units that `factorial_anova` tests."""
    means, within, between = _unit_means(table, value, unit, factors)
    complete = means.groupby([unit, *between])[value].transform("size") == count_cells(within)
    return means[complete].groupby(list(factors))[value].mean()


def _unit_means(
    table: pd.DataFrame, value: str, unit: str, factors: Levels
) -> tuple[pd.DataFrame, Levels, Levels]:
    """Each unit's mean in each cell, then the factors within units and those between them."""
    means = table.groupby([unit, *factors], observed=True)[value].mean().dropna().reset_index()
    levels = present_levels(means, factors)
    within = {f: order for f, order in levels.items() if means.groupby(unit)[f].nunique().max() > 1}
    return means, within, {f: order for f, order in levels.items() if f not in within}


def present_levels(table: pd.DataFrame, factors: Levels) -> Levels:
    """The factors without the levels that no row has."""
    return {f: [x for x in order if (table[f] == x).any()] for f, order in factors.items()}


def chi_square_p(estimates: np.ndarray, covariance: np.ndarray) -> float:
    """The p that some contrasts are all 0. It is missing if their covariance is singular."""
    if np.linalg.matrix_rank(covariance, tol=1e-18) < len(estimates):
        return np.nan
    return stats.chi2.sf(estimates @ np.linalg.solve(covariance, estimates), len(estimates))


def effects_among(factors: Sequence[str]) -> Iterator[Effect]:
    """Main effects, then interactions."""
    for order in range(1, len(factors) + 1):
        yield from combinations(factors, order)


def count_cells(levels: Levels) -> int:
    """How many combinations of levels there are."""
    return int(np.prod([len(order) for order in levels.values()]))


def cell_numbers(table: pd.DataFrame, levels: Levels) -> np.ndarray:
    """Cells are counted with the last factor changing fastest, as in a Kronecker product."""
    numbers = np.zeros(len(table), int)
    for factor, order in levels.items():
        numbers = numbers * len(order) + pd.Index(order).get_indexer(table[factor])
    return numbers


def contrasts(levels: Levels, effect: Effect) -> np.ndarray:
    """(contrasts, cells): orthogonal and equally long, and averaging over the other factors."""
    parts = [
        -np.sqrt(2) * linalg.helmert(len(order))
        if f in effect
        else np.full((1, len(order)), 1 / len(order))
        for f, order in levels.items()
    ]
    return reduce(np.kron, parts, np.ones((1, 1)))


def _test(
    scores: np.ndarray, rows: np.ndarray, within: np.ndarray, between: np.ndarray
) -> dict[str, Any]:
    """`scores` is (units, cells within units), and `rows` has each unit's cell between units."""
    contrasted, sizes = scores @ within.T, np.bincount(rows)
    means = pd.DataFrame(contrasted).groupby(rows).mean().to_numpy()
    residuals, estimates = contrasted - means[rows], between @ means
    difference = estimates.item() if estimates.size == 1 else np.nan
    error = residuals.T @ residuals
    if np.trace(error) <= 1e-20 * (scores**2).sum():
        return {"difference": difference, "note": f"{NOT_ESTIMABLE}: the effect does not vary"}
    hypothesis = np.trace(estimates.T @ np.linalg.solve((between / sizes) @ between.T, estimates))
    df_effect, df_error = estimates.size, (len(rows) - len(sizes)) * len(within)
    f = (hypothesis / df_effect) / (np.trace(error) / df_error)
    epsilon = np.trace(error) ** 2 / (len(within) * (error**2).sum())
    df = {"df_effect": epsilon * df_effect, "df_error": epsilon * df_error}
    variance = np.trace(error) / df_error * ((between / sizes) @ between.T)[0, 0]
    margin = special.stdtrit(df_error, 0.975) * np.sqrt(variance)
    size = {"difference": difference, "low": difference - margin, "high": difference + margin}
    return {**size, "F": f, **df, "p": stats.f.sf(f, *df.values()), "note": ""}
