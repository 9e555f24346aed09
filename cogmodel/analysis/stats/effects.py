"""Effects of factors by participants and by items together, and what may be said of each."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.stats.anova import ALPHA, min_f_prime
from cogmodel.analysis.stats.factorial import SIZE, Effect, Levels, factorial_anova
from cogmodel.analysis.stats.log_odds import log_odds_tests

UNITS = {"F1": "participant", "F2": "item_set"}
_SAMPLES = {"F1": "participants", "F2": "items"}


class EffectVerdict(StrEnum):
    """What may be said of an effect."""

    SIGNIFICANT = "significant"
    NOT_SIGNIFICANT = "not significant"
    DEPENDS_ON_SCALE = "depends on the scale"
    """An interaction that holds in points or in log odds, but not in both."""
    NO_LOG_ODDS = "not estimable in log odds"
    """An interaction that holds in points, with a cell at 0 or 100%."""
    POINTS_ONLY = "significant in points only"
    """An effect's difference between people and a model, which does not hold in log odds too."""
    UNCORRECTED_ONLY = "significant only without a correction for the words"
    """An effect at one of several tested words, which does not hold by Holm's correction."""
    NOT_ESTIMABLE = "not estimable"
    SAME_INPUT = "same input"
    """A model is given the same texts at each level."""


def both_anovas(trials: pd.DataFrame, factors: Levels) -> dict[str, pd.DataFrame]:
    """F1 and F2 on the column `value`."""
    return {
        symbol: factorial_anova(trials, value="value", unit=unit, factors=factors)
        for symbol, unit in UNITS.items()
    }


def min_f_of_anovas(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """For each effect of two ANOVAs: min F-prime as `F`, `df_effect`, `df_error` and `p`."""
    rows = []
    for one, other in zip(first.itertuples(), second.itertuples(), strict=True):
        df_effect = min(one.df_effect, other.df_effect)
        both = min_f_prime(df_effect, (one.F, one.df_error), (other.F, other.df_error))
        rows.append({**both, "df_effect": df_effect})
    return pd.DataFrame(rows)


def side_by_side(anovas: dict[str, pd.DataFrame], size_from: str) -> pd.DataFrame:
    """A row per `effect`, with the `difference` and interval of one ANOVA, and min F-prime.

    `interval_by` says which. Each ANOVA's own columns end in `_F1` or `_F2`.
    """
    table = anovas[size_from][SIZE].assign(interval_by=_SAMPLES[size_from])
    for symbol, tests in anovas.items():
        tests = tests.drop(columns=SIZE).add_suffix(f"_{symbol}")
        table = table.join(tests.rename(columns={f"F_{symbol}": symbol}))
    both = min_f_of_anovas(*anovas.values())
    return table.assign(
        min_f=both["F"],
        min_f_df_effect=both["df_effect"],
        min_f_df=both["df_error"],
        min_f_p=both["p"],
    )


def in_log_odds(
    trials: pd.DataFrame,
    factors: Levels,
    effects: Sequence[Effect | None],
    symbols: Collection[str] = UNITS,
) -> pd.DataFrame:
    """Tests on the column `share`: a row for each effect that is not None, under its place."""
    wanted = {place: effect for place, effect in enumerate(effects) if effect}
    table = pd.DataFrame(np.nan, list(wanted), ["log_odds"])
    for symbol, unit in UNITS.items():
        tests = pd.DataFrame(np.nan, table.index, ["estimate", "se", "p"])
        if symbol in symbols:
            found = log_odds_tests(
                trials, value="share", cluster=unit, factors=factors, effects=list(wanted.values())
            )
            tests = found.set_axis(table.index)
        table["log_odds"] = tests["estimate"]
        table[f"se_log_odds_{symbol}"], table[f"p_log_odds_{symbol}"] = tests["se"], tests["p"]
    return table


def effect_p(row: Any, symbols: Collection[str]) -> float:
    """The p that decides: the largest of the ANOVAs' and, where there are two, of min F-prime.

    F1 takes the items as fixed and F2 the participants, so both can pass more often than alpha.
    """
    p = np.max([getattr(row, f"p_{symbol}") for symbol in symbols])
    return row.min_f_p if len(symbols) > 1 and row.min_f_p > p else p


def fails_only_min_f(row: Any) -> bool:
    """Whether F1 and F2 are both significant, and min F-prime is not."""
    return row.p_F1 < ALPHA and row.p_F2 < ALPHA and row.min_f_p >= ALPHA


def effect_verdict(row: Any, symbols: Collection[str], *, on_both_scales: bool) -> EffectVerdict:
    """For a row of `side_by_side`, which on both scales has the columns of `in_log_odds` too."""
    p = effect_p(row, symbols)
    if np.isnan(p):
        return EffectVerdict.NOT_ESTIMABLE
    if len(symbols) > 1 and fails_only_min_f(row):
        return EffectVerdict.NOT_SIGNIFICANT
    if on_both_scales:
        p_log_odds = np.max([getattr(row, f"p_log_odds_{symbol}") for symbol in symbols])
        if p < ALPHA and np.isnan(p_log_odds):
            return EffectVerdict.NO_LOG_ODDS
        if (p < ALPHA) != (p_log_odds < ALPHA) or (p < ALPHA and row.difference * row.log_odds < 0):
            return EffectVerdict.DEPENDS_ON_SCALE
    return EffectVerdict.SIGNIFICANT if p < ALPHA else EffectVerdict.NOT_SIGNIFICANT
