"""The report's tests of effects, on many simulated studies of one design at once.

The arithmetic is that of `factorial_anova` and `log_odds_tests`, with a leading axis for the
studies. A test holds the two equal. The verdict is the report's own function.
"""

from types import SimpleNamespace
from typing import NamedTuple

import numpy as np
from scipy import special, stats

from cogmodel.analysis.planning.materials import Trials, levels_of
from cogmodel.analysis.planning.scales import sums_by
from cogmodel.analysis.stats.anova import min_f_prime
from cogmodel.analysis.stats.effects import EffectVerdict, effect_verdict
from cogmodel.analysis.stats.factorial import (
    Effect,
    Levels,
    cell_numbers,
    contrasts,
    count_cells,
    effects_among,
)

BOTH = {"F1": "participant", "F2": "item"}
BY_ITEMS = {"F2": "item"}


class Test(NamedTuple):
    """One number for each study. Only an effect of two-level factors has an estimate."""

    estimate: np.ndarray
    p: np.ndarray


class FTest(NamedTuple):
    """The same, with what min F-prime needs."""

    estimate: np.ndarray
    p: np.ndarray
    f: np.ndarray
    df_effect: np.ndarray
    df_error: np.ndarray


class Totals:
    """What each participant, or each item, has in each cell."""

    def __init__(self, trials: Trials, values: np.ndarray, factors: Levels, unit: str):
        self.factors, cells = factors, count_cells(factors)
        units = np.unique(getattr(trials, unit), return_inverse=True)[1]
        places, shape = units * cells + trials.cell, (len(values), units.max() + 1, cells)
        self.sums = sums_by(places, np.nan_to_num(values), shape[1] * cells).reshape(shape)
        self.counts = sums_by(places, ~np.isnan(values), shape[1] * cells).reshape(shape)

        within = trials.within(unit, factors)
        self.within = {name: order for name, order in factors.items() if name in within}
        self.between = {name: order for name, order in factors.items() if name not in within}
        levels = levels_of(np.arange(cells), factors)
        rows, columns = cell_numbers(levels, self.between), cell_numbers(levels, self.within)
        grid = np.empty((count_cells(self.between), count_cells(self.within)), int)
        grid[rows, columns] = range(cells)
        self.row = np.empty(shape[1], int)
        """Each unit's cell between units."""
        self.row[units] = rows[trials.cell]
        own = np.s_[:, np.arange(shape[1])[:, None], grid[self.row]]
        self.complete = (self.counts[own] > 0).all(axis=2, keepdims=True)
        self.scores = self.complete * self.sums[own] / self.counts[own].clip(1)

    def anova(self, effect: Effect) -> FTest:
        """The F test, on the units that have all their cells."""
        within, between = contrasts(self.within, effect), contrasts(self.between, effect)
        members = (self.complete * np.eye(between.shape[1])[self.row]).mT
        sizes, contrasted = members.sum(axis=2), self.scores @ within.T
        means = members @ contrasted / sizes.clip(1)[..., None]
        residuals, estimates = self.complete * (contrasted - means[:, self.row]), between @ means
        error = residuals.mT @ residuals
        error_sum = np.trace(error, axis1=1, axis2=2)
        weights = (between / sizes.clip(1)[:, None]) @ between.T
        hypothesis = (estimates * np.linalg.solve(weights, estimates)).sum(axis=(1, 2))
        df_effect = len(within) * len(between)
        df_error = (sizes.sum(axis=1) - sizes.shape[1]) * len(within)
        varies = error_sum > 1e-20 * (self.scores**2).sum(axis=(1, 2))
        with np.errstate(all="ignore"):
            f = (hypothesis / df_effect) / (error_sum / df_error)
            epsilon = error_sum**2 / (len(within) * (error**2).sum(axis=(1, 2)))
            degrees = epsilon * df_effect, epsilon * df_error
            p = stats.f.sf(f, *degrees)
        test = _test(estimates[:, 0, 0], df_effect, p, varies & sizes.all(axis=1) & (df_error > 0))
        return FTest(*test, np.where(np.isnan(test.p), np.nan, f), *degrees)

    def in_log_odds(self, effect: Effect) -> Test:
        """The Wald test of logistic GEE, on answers in percent."""
        weights, totals = contrasts(self.factors, effect), self.counts.sum(axis=1, keepdims=True)
        means = self.sums.sum(axis=1, keepdims=True) / 100 / totals.clip(1)
        inside = ((means > 0) & (means < 1)).all(axis=(1, 2))
        means[~inside] = 0.5
        influence = (self.sums / 100 - self.counts * means) / (totals.clip(1) * means * (1 - means))
        estimates, spread = special.logit(means) @ weights.T, influence @ weights.T
        covariance = spread.mT @ spread
        regular = np.linalg.matrix_rank(covariance, tol=1e-18) == len(weights)
        wald = (estimates @ np.linalg.pinv(covariance) @ estimates.mT)[:, 0, 0]
        p = stats.chi2.sf(wald, len(weights))
        return _test(estimates[:, 0, 0], len(weights), p, inside & regular)


def _test(first: np.ndarray, contrasts: int, p: np.ndarray, estimable: np.ndarray) -> Test:
    return Test(np.where(contrasts == 1, first, np.nan), np.where(estimable, p, np.nan))


def min_f_p(first: FTest, second: FTest) -> np.ndarray:
    """The p of `min_f_of_anovas`."""
    df_effect = np.minimum(first.df_effect, second.df_effect)
    return min_f_prime(df_effect, (first.f, first.df_error), (second.f, second.df_error))["p"]


def verdicts(
    trials: Trials,
    values: np.ndarray,
    factors: Levels,
    *,
    binary: bool,
    tests: dict[str, str] = BOTH,
) -> dict[Effect, list[EffectVerdict]]:
    """For each effect, the verdict on each row of `values`. Every trial must have a cell."""
    totals = {symbol: Totals(trials, values, factors, unit) for symbol, unit in tests.items()}
    found = {}
    for effect in effects_among(list(factors)):
        on_both_scales = binary and len(effect) > 1
        anovas = [own.anova(effect) for own in totals.values()]
        columns = {"difference": anovas[0].estimate}
        if len(anovas) > 1:
            columns["min_f_p"] = min_f_p(*anovas)
        for (symbol, own), anova in zip(totals.items(), anovas, strict=True):
            columns[f"p_{symbol}"] = anova.p
            if on_both_scales:
                columns["log_odds"], columns[f"p_log_odds_{symbol}"] = own.in_log_odds(effect)
        rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
        found[effect] = [
            effect_verdict(SimpleNamespace(**row), tests, on_both_scales=on_both_scales)
            for row in rows
        ]
    return found
