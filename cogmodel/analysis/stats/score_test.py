"""Rao's score test of whether binary answers could have been drawn from given probabilities.

Near ceiling, a few people may make no error at all. Their scores then do not vary, and a t test
would call any gap to a model at 98% significant. This test knows how much they could have varied.
"""

import numpy as np
import pandas as pd

from cogmodel.analysis.stats.factorial import (
    Effect,
    Levels,
    cell_numbers,
    chi_square_p,
    contrasts,
    count_cells,
    present_levels,
)


def score_p(answers: np.ndarray, chances: np.ndarray) -> float:
    """For the mean of answers that are 0 or 1. It is missing if the chances are all 0 or 1."""
    return _p(answers, chances, np.zeros(len(answers), int), np.ones((1, 1)))


def score_p_of_effect(
    table: pd.DataFrame, answers: np.ndarray, chances: np.ndarray, factors: Levels, effect: Effect
) -> float:
    """For an effect of the factors, which are columns of `table`. Missing if a cell is empty."""
    factors = present_levels(table, factors)
    cells = cell_numbers(table, factors)
    if len(set(cells)) < count_cells(factors) or any(len(factors[f]) < 2 for f in effect):
        return np.nan
    return _p(answers, chances, cells, contrasts(factors, effect))


def _p(answers: np.ndarray, chances: np.ndarray, cells: np.ndarray, weights: np.ndarray) -> float:
    if len(answers) == 0:
        return np.nan
    sizes = np.bincount(cells)
    gaps = weights @ (np.bincount(cells, answers - chances) / sizes)
    covariance = (weights * np.bincount(cells, chances * (1 - chances)) / sizes**2) @ weights.T
    return chi_square_p(gaps, covariance)
