"""The means and SDs of a population, estimated from a pilot's data.

The variances are first estimated by moments (Hartley, Rao and LaMotte, 1978). Answers, times and
ratings are not linear in the latent number, so the estimates are then adjusted until simulated
pilots give the same moments as the real one (Kuk, 1995).
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from cogmodel.analysis import apa
from cogmodel.analysis.planning.materials import UNITS, Trials
from cogmodel.analysis.planning.population import Population, coding, option_of, terms_of
from cogmodel.analysis.planning.scales import Scale, sums_by
from cogmodel.analysis.stats.factorial import Levels, cell_numbers
from stimuli.io.errors import InputError

FEWEST = 8
"""Participants, and items."""
_ROUNDS = 25
_OBSERVATIONS_A_ROUND = 200_000


def estimate_population(observed: pd.DataFrame, factors: Levels, scale: Scale) -> Population:
    """From each observation's `participant`, `item`, `value` and level of each factor."""
    counts = {unit: observed[unit].nunique() for unit in UNITS}
    has = apa.listed([apa.counted(count, unit) for unit, count in counts.items()])
    if min(counts.values()) < FEWEST:
        raise InputError(
            f"the pilot has {has} to analyse, and estimating how they vary takes {FEWEST} of each. "
            "Add to it, or give --mean for each condition in its place."
        )
    cells, kind = np.unique(cell_numbers(observed, factors), return_inverse=True)
    participant, item = (pd.factorize(observed[unit])[0] for unit in UNITS)
    trials, values = Trials(participant, item, cells[kind], kind), observed["value"].to_numpy(float)
    means, terms = observed["value"].groupby(kind).mean().to_numpy(), terms_of(trials, factors)
    moments = _Moments(trials, [_columns(trials, factors, *term) for term in terms])
    if not observed["value"].groupby(kind).nunique().gt(1).any() or not moments.are_enough:
        raise InputError(
            "the pilot is too small to tell how people and items vary from chance. Each person "
            "needs several trials in a condition, each version several people, and answers must "
            "vary. Add to it, or give --mean for each condition in its place."
        )

    def estimated(values: np.ndarray) -> np.ndarray:
        return moments.variances(values / scale.slope(means)[kind])

    def with_variances(variances: np.ndarray) -> Population:
        *sds, residual = map(float, np.sqrt(variances))
        residual = 0 if scale.measure.binary else residual
        return replace(population, sds=dict(zip(terms, sds, strict=True)), residual_sd=residual)

    size = f"{has}, with {apa.counted(len(values), 'observation')}"
    population = Population(scale, factors, cells, means, {}, 0, size)
    (wanted,) = estimated(values[None])
    variances, pilots = wanted.clip(0), int(np.clip(_OBSERVATIONS_A_ROUND // len(values), 10, 200))
    for _ in range(_ROUNDS):
        simulated = with_variances(variances).draw(trials, pilots, np.random.default_rng(0))
        estimates = estimated(simulated)
        variances = (variances + (wanted - estimates.mean(axis=0)) / 2).clip(0)
    # A pilot that is too small to show some variation does not show that there is none.
    usual = [getattr(scale.usual_variation, option_of(term)) ** 2 for term in terms]
    return with_variances(variances.clip(np.minimum(estimates.std(axis=0), [*usual, 0])))


def _columns(trials: Trials, factors: Levels, unit: str, effect: tuple[str, ...]) -> sparse.sparray:
    """A term's part of the random effects' design matrix."""
    members, codes = getattr(trials, unit), coding(factors, effect)[trials.cell]
    rows = np.arange(len(members))
    return sparse.hstack([sparse.csr_array((code, (rows, members))) for code in codes.T], "csr")


class _Moments:
    """Each term's sum of squared residuals, whose expectation is linear in all the variances."""

    def __init__(self, trials: Trials, terms: list[sparse.sparray]):
        self._kind, self._counts = trials.observation, np.bincount(trials.observation)
        self._terms = [*terms, sparse.eye_array(len(self._kind), format="csr")]
        rows = np.arange(len(self._kind))
        means = sparse.csr_array((self._counts[self._kind] ** -0.5, (rows, self._kind)))
        shared = [(term, (term.T @ means).toarray()) for term in self._terms]
        self._expected = np.array([[_overlap(*a, *b) for b in shared] for a in shared])

    @property
    def are_enough(self) -> bool:
        """Whether the design tells all the variances apart."""
        return np.linalg.cond(self._expected) < 1e10

    def variances(self, values: np.ndarray) -> np.ndarray:
        """For each row of `values`, that of each term and then of the residual."""
        residuals = values - (sums_by(self._kind, values) / self._counts)[:, self._kind]
        squares = [((residuals @ term) ** 2).sum(axis=1) for term in self._terms]
        return np.linalg.solve(self._expected, squares).T


def _overlap(a: sparse.sparray, of_a: np.ndarray, b: sparse.sparray, of_b: np.ndarray) -> float:
    """The squared norm of ``a.T @ b - of_a @ of_b.T``, without making that dense matrix."""
    product = a.T @ b
    mixed = (of_a * (product @ of_b)).sum()
    return product.power(2).sum() - 2 * mixed + ((of_a.T @ of_a) * (of_b.T @ of_b)).sum()
