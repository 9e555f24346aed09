"""Quick versions of `benchmarks/error_rates.py` and `claim_rates.py`, and the bootstrap."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from benchmarks.claim_rates import CLAIMS, rate
from cogmodel.analysis.stats.resampling import bootstrap_mean, percentile_interval
from cogmodel.analysis.stats.verdicts import PlannedPairs, Verdict

pytestmark = pytest.mark.slow

EXPERIMENTS = 600


def scores_of(rng, size, mean, spread):
    """Percent of 48 trials, for participants whose own rates scatter around the mean."""
    rates = rng.beta(mean * spread, (1 - mean) * spread, size)
    return 100 * rng.binomial(48, rates) / 48


@pytest.mark.parametrize(
    ("mean", "sizes", "spread"),
    [
        pytest.param(0.5, (20, 20), 20, id="mid-range"),
        pytest.param(0.5, (21, 5), 20, id="mid-range, few runs"),
        pytest.param(0.98, (20, 20), 10, id="ceiling"),
        pytest.param(0.98, (10, 40, 20), 10, id="ceiling, three groups"),
    ],
)
def test_groups_with_one_distribution_are_rarely_said_to_differ(mean, sizes, spread):
    rng = np.random.default_rng(0)
    names = "abc"[: len(sizes)]
    pairs, rejections = [("a", other) for other in names[1:]], 0
    for seed in range(EXPERIMENTS):
        groups = {g: scores_of(rng, n, mean, spread) for g, n in zip(names, sizes, strict=True)}
        found = PlannedPairs(groups, pairs, seed=seed, least_permutations=199).conclusions()
        rejections += any(pair.verdict in (Verdict.HIGHER, Verdict.LOWER) for pair in found)
    assert rejections / EXPERIMENTS <= 0.07


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.name)
def test_a_claim_is_rarely_made_when_false_and_mostly_when_true(claim):
    """Few studies tell only a broken rule. The benchmark has the rates."""
    studies = 40 if claim.unit == "log odds" else 12  # The others take far longer.
    assert rate(claim, 0, studies) <= 100 * stats.binom.ppf(0.99, studies, 0.05) / studies
    assert rate(claim, 2 * claim.size, 3) > 50


@pytest.mark.parametrize("varying", ["participant", "item_set"])
def test_the_bootstrap_draws_both_participants_and_items(varying):
    names = ["participant", "item_set"]
    grid = pd.MultiIndex.from_product([range(100)] * 2, names=names).to_frame(index=False)
    trials = grid.assign(value=100 * (grid[varying] < 50), weight=1)
    interval = percentile_interval(bootstrap_mean(trials, pd.RangeIndex(100), seed=0, stream=0))
    assert interval == pytest.approx((50 - 1.96 * 5, 50 + 1.96 * 5), abs=1)
