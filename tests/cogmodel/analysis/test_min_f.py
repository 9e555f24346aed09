"""An effect that is tested by participants and by items must hold by min F-prime too."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import build_report
from cogmodel.analysis.stats.anova import min_f_prime
from cogmodel.analysis.stats.effects import UNITS, effect_verdict
from tests.cogmodel.analysis.planned_lists import planned_list


@pytest.mark.parametrize(
    ("df_effect", "first", "second", "expected"),
    [
        (1, (6, 20), (6, 20), (3, 40, 0.09097065)),
        (1, (12, 9), (4, 36), (3, 44.30769, 0.09022192)),
        (2, (15, 58), (5, 30), (3.75, 50.43478, 0.03031659)),
    ],
)
def test_min_f_prime_has_the_values_of_clarks_formulas_in_r(df_effect, first, second, expected):
    found = min_f_prime(df_effect, first, second)
    assert [found["F"], found["df_error"], found["p"]] == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("pair", [(0, 0), (np.inf, 5), (np.nan, 5)])
def test_it_is_missing_where_the_formula_is_undefined(pair):
    assert np.isnan(min_f_prime(1, (pair[0], 9), (pair[1], 9))["p"])


@pytest.mark.parametrize(
    ("p", "in_log_odds", "symbols", "verdict"),
    [
        ((0.001, 0.001, 0.02), None, UNITS, "significant"),
        ((0.02, 0.02, 0.09), None, UNITS, "not significant"),
        ((0.06, 0.001, 0.04), None, UNITS, "not significant"),
        ((1, 1, np.nan), None, UNITS, "not significant"),
        ((np.nan, 0.02, np.nan), None, UNITS, "not estimable"),
        ((np.nan, 0.02, np.nan), None, ["F2"], "significant"),
        ((0.02, 0.02, 0.09), 0.01, UNITS, "not significant"),
        ((0.001, 0.001, 0.02), 0.2, UNITS, "depends on the scale"),
    ],
)
def test_the_verdict_needs_every_test_that_can_be_made(p, in_log_odds, symbols, verdict):
    row = SimpleNamespace(p_F1=p[0], p_F2=p[1], min_f_p=p[2], difference=1, log_odds=1)
    row.p_log_odds_F1 = row.p_log_odds_F2 = in_log_odds
    assert effect_verdict(row, symbols, on_both_scales=in_log_odds is not None) == verdict


@pytest.mark.slow
@pytest.mark.parametrize(("t", "verdict"), [(2.5, "not significant"), (3.5, "significant")])
def test_a_report_claims_an_effect_on_times_only_by_min_f_prime(t, verdict):
    """People and items add equally to the effect's error, and each alone gives it this t."""
    rows = planned_list("choice", 16, {"a": ["a1", "a2"]})
    rows = rows.merge(pd.DataFrame({"participant": range(16)}), how="cross")
    own = stats.zscore(np.arange(16), ddof=1)
    effect = t / 4 + own[rows["participant"]] + own[pd.factorize(rows["item"])[0]]
    rows["rt"] = np.exp(0.1 * effect * (rows["a"] == "a2"))
    rows = rows.assign(response=rows["target"])
    found = build_report(rows, factors="a").tables["conditions-time-effects"].iloc[0]
    assert [found["F1"], found["F2"]] == pytest.approx([t**2, t**2])
    assert max(found["p_F1"], found["p_F2"]) < 0.05
    expected = [t**2 / 2, 30, 2 * stats.t.sf(t / np.sqrt(2), 30)]
    assert list(found[["min_f", "min_f_df", "min_f_p"]]) == pytest.approx(expected)
    assert found["verdict"] == verdict
