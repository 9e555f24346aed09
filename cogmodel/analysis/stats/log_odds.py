"""Factorial effects on binary answers in log odds, by logistic GEE (Liang and Zeger, 1986)."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import special

from cogmodel.analysis.stats.factorial import (
    Effect,
    Levels,
    cell_numbers,
    chi_square_p,
    contrasts,
    count_cells,
    present_levels,
)


def log_odds_tests(
    table: pd.DataFrame, *, value: str, cluster: str, factors: Levels, effects: Sequence[Effect]
) -> pd.DataFrame:
    """A Wald test of each effect on a `value` from 0 to 1: `estimate`, `se` and `p`.

    The model crosses all factors, and its working correlation is independence. So it fits each
    cell's own mean, and the sandwich covariance has a closed form. Only an effect of two-level
    factors has an estimate. All is missing if a cell is empty, or its mean is 0 or 1.
    """
    tests = pd.DataFrame(np.nan, range(len(effects)), ["estimate", "se", "p"])
    factors = present_levels(table, factors)
    clusters, names = pd.factorize(table[cluster])
    places = clusters, cell_numbers(table, factors)
    sums, counts = np.zeros((2, len(names), count_cells(factors)))
    np.add.at(sums, places, table[value].to_numpy(float))
    np.add.at(counts, places, 1)
    totals = counts.sum(axis=0)
    means = sums.sum(axis=0) / np.maximum(totals, 1)
    if table.empty or not ((means > 0) & (means < 1)).all():
        return tests

    influence = (sums - counts * means) / (totals * means * (1 - means))
    for place, effect in enumerate(effects):
        if any(len(factors[name]) < 2 for name in effect):
            continue
        weights = contrasts(factors, effect)
        estimates, spread = weights @ special.logit(means), influence @ weights.T
        covariance = spread.T @ spread
        tests.loc[place, "p"] = p = chi_square_p(estimates, covariance)
        if len(estimates) == 1 and not np.isnan(p):
            tests.loc[place, ["estimate", "se"]] = estimates[0], np.sqrt(covariance[0, 0])
    return tests
