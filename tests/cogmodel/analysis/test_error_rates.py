import numpy as np
import pandas as pd
import pytest

from cogmodel.analysis.stats.groups import compare_groups, conclusion_p
from cogmodel.analysis.stats.resampling import bootstrap_means, percentile_interval

EXPERIMENTS = 1000


def scores_of(rng, size, mean, spread):
    """Percent of 48 trials, for participants whose own rates scatter around the mean."""
    rates = rng.beta(mean * spread, (1 - mean) * spread, size)
    return 100 * rng.binomial(48, rates) / 48


@pytest.mark.parametrize(
    ("mean", "sizes", "spreads"),
    [
        pytest.param(0.5, (20, 20), (20, 20), id="mid-range"),
        pytest.param(0.5, (15, 40), (8, 60), id="mid-range, the smaller group varies more"),
        pytest.param(0.98, (20, 20), (10, 10), id="near ceiling"),
        pytest.param(0.98, (15, 40), (8, 60), id="near ceiling, the smaller group varies more"),
        pytest.param(
            0.95, (20, 20), (0.1, 1000), id="near ceiling, a few linear readers in one group"
        ),
        pytest.param(0.98, (10, 40, 20), (10, 10, 10), id="near ceiling, three groups"),
    ],
)
def test_conclusions_are_rarely_drawn_from_noise(mean, sizes, spreads, record_property):
    rng = np.random.default_rng(0)
    names = "abc"[: len(sizes)]
    groups, pairs = np.repeat(list(names), sizes), [("a", other) for other in names[1:]]
    rejections = 0
    for seed in range(EXPERIMENTS):
        values = [scores_of(rng, n, mean, s) for n, s in zip(sizes, spreads, strict=True)]
        scores = pd.DataFrame({"group": groups, "score": np.concatenate(values)})
        rejections += (conclusion_p(scores, pairs, seed=seed, permutations=199) < 0.05).any()
    record_property("rejection rate", float(rejections / EXPERIMENTS))
    assert rejections / EXPERIMENTS <= 0.07


def test_a_real_difference_is_found():
    rng = np.random.default_rng(0)
    values = np.concatenate([scores_of(rng, 20, 0.98, 10), scores_of(rng, 20, 0.7, 10)])
    scores = pd.DataFrame({"group": ["a"] * 20 + ["b"] * 20, "score": values})
    assert conclusion_p(scores, [("a", "b")]) < 0.01


def test_ceiling_against_floor_has_an_exact_p():
    scores = pd.DataFrame({"group": ["a"] * 5 + ["b"] * 5, "score": [100.0] * 5 + [0.0] * 5})
    planned = compare_groups(scores, [("a", "b")], margin=10).planned.iloc[0]
    assert planned["permutation_p"] == pytest.approx(2 / 252)
    assert planned["p"] == pytest.approx(2 / 252, abs=0.004)


def test_a_small_sample_at_ceiling_shows_neither_difference_nor_equivalence():
    def planned(size):
        scores = pd.DataFrame(
            {"group": ["a", "a", "b", "b"] * size, "score": [100, 98, 94, 92] * size}
        )
        return compare_groups(scores, [("a", "b")], margin=10).planned.iloc[0]

    assert planned(5)["permutation_p"] < 0.001
    assert min(planned(5)[["p", "equivalence_p"]]) > 0.05
    assert max(planned(60)[["p", "equivalence_p"]]) < 0.05


@pytest.mark.parametrize("varying", ["participant", "item"])
def test_the_bootstrap_draws_both_participants_and_items(varying):
    grid = pd.MultiIndex.from_product([range(100)] * 2, names=["participant", "item"]).to_frame()
    trials = grid.reset_index(drop=True).assign(group="a", right=lambda t: t[varying] < 50)
    interval = percentile_interval(bootstrap_means(trials, value="right")["a"])
    assert interval == pytest.approx((50 - 1.96 * 5, 50 + 1.96 * 5), abs=1)
