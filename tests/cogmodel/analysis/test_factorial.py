import shutil
import subprocess
from itertools import product

import numpy as np
import pandas as pd
import pytest
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

from cogmodel.analysis.stats.correlation import correlation, split_half_reliability
from cogmodel.analysis.stats.factorial import factorial_anova

LEVELS = {"a": ["x", "y"], "b": ["p", "q", "r"], "g": ["old", "young"]}
SPLIT_PLOT = """
d <- read.csv("scores.csv", stringsAsFactors = TRUE)
for (stratum in summary(aov(score ~ a * b * g + Error(unit / (a * b)), d))) {
  t <- stratum[[1]]
  cat(paste(trimws(rownames(t)), t$F), sep = "\\n")
}
wide <- tapply(d$score, list(d$unit, d$b), mean)
cat("corrected", anova(lm(wide ~ 1), X = ~1, test = "Spherical")[1, "G-G Pr"], "\\n")
"""


@pytest.fixture
def scores():
    table = pd.DataFrame(product(range(12), LEVELS["a"], LEVELS["b"]), columns=["n", "a", "b"])
    noise = np.random.default_rng(0).normal(size=len(table)) * (1 + 2 * (table["b"] == "r"))
    return table.assign(
        unit="u" + table["n"].astype(str),
        g=np.where(table["n"] < 6, "old", "young"),
        score=noise + (table["a"] == "y") + table["n"] / 4,
    )


def anova(table, *factors):
    levels = {name: LEVELS[name] for name in factors}
    tests = factorial_anova(table, value="score", unit="unit", factors=levels)
    return tests.set_index(tests["effect"].map(":".join))


def test_factors_within_and_between_units_agree_with_r(scores, tmp_path):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    scores.to_csv(tmp_path / "scores.csv")
    (tmp_path / "anova.R").write_text(SPLIT_PLOT)
    lines = subprocess.check_output(["Rscript", "anova.R"], cwd=tmp_path, text=True).splitlines()
    expected = {name: float(f) for name, f in map(str.split, lines) if name != "Residuals"}
    assert anova(scores, "b")["p"].item() == pytest.approx(expected.pop("corrected"), rel=1e-5)
    assert anova(scores, "a", "b", "g")["F"].to_dict() == pytest.approx(expected)


def test_unequal_cells_between_units_have_type_three_sums(scores):
    table = scores.assign(unit=scores.index).sample(50, random_state=0)
    expected = anova_lm(ols("score ~ C(a, Sum) * C(b, Sum)", table).fit(), typ=3).iloc[1:4]
    found = anova(table, "a", "b")
    np.testing.assert_allclose(found[["F", "p"]], expected[["F", "PR(>F)"]])


def test_a_difference_is_the_second_level_minus_the_first(scores):
    means = scores.groupby(["a", "g"])["score"].mean()
    effect = means["y"] - means["x"]
    found = anova(scores, "a", "g")["difference"]
    assert found["a"] == pytest.approx(effect.mean())
    assert found["a:g"] == pytest.approx(effect["young"] - effect["old"])


def test_a_unit_with_an_empty_cell_is_left_out_and_counted(scores):
    found, without = anova(scores.iloc[1:], "a", "b"), anova(scores.iloc[6:], "a", "b")
    assert list(found.loc["a", ["n", "incomplete"]]) == [11, 1]
    np.testing.assert_allclose(found["F"], without["F"])


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda table: table.assign(score=100.0), "does not vary"),
        (lambda table: table.assign(a="x"), "only one level"),
        (lambda table: table.head(6), "too few"),
    ],
)
def test_what_cannot_be_tested_says_why(scores, change, reason):
    test = anova(change(scores), "a").iloc[0]
    assert np.isnan(test["p"])
    assert reason in test["note"]


def test_a_correlation_within_conditions_ignores_their_means():
    rng = np.random.default_rng(0)
    condition, sets = pd.Series([0, 1] * 100), pd.Series(np.arange(200) // 2)
    x, y = (5 * condition + rng.normal(size=200) for _ in "xy")
    overall = correlation(x, y, sets=sets, strata=0 * condition)
    within = correlation(x, y, sets=sets, strata=condition)
    assert overall["low"] < overall["r"] == pytest.approx(x.corr(y))
    assert within["low"] < 0 < within["high"] < 0.3 < overall["low"]
    assert np.isnan(correlation(x, condition / 3, sets=sets, strata=condition)["r"])


def test_reliability_is_the_share_of_variance_that_is_the_items():
    rng = np.random.default_rng(0)
    trials = pd.DataFrame(product(range(16), range(2000)), columns=["participant", "item"])
    trials["score"] = rng.normal(size=2000)[trials["item"]] + 4 * rng.normal(size=len(trials))
    found = split_half_reliability(trials, value="score", strata=pd.Series(0, range(2000)))
    assert found == pytest.approx(1 / (1 + 4**2 / 16), abs=0.04)
