"""One-way ANOVA with repeated measures, and its pairwise tests."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.intervals import against_zero
from cogmodel.analysis.stats.verdicts import holm


def repeated_anova(table: pd.DataFrame, *, value: str, group: str, unit: str) -> dict[str, Any]:
    """`F`, `df_between` and `df_within` after Greenhouse-Geisser, `p`, `partial_eta_squared`."""
    levels = {group: list(table[group].unique())}
    test = factorial_anova(table, value=value, unit=unit, factors=levels).iloc[0]
    effect = test.F * test.df_effect
    return {
        "F": test.F,
        "df_between": test.df_effect,
        "df_within": test.df_error,
        "p": test.p,
        "partial_eta_squared": np.nan if test.note else effect / (effect + test.df_error),
        "note": test.note,
    }


def paired_tests(table: pd.DataFrame, *, value: str, group: str, unit: str) -> pd.DataFrame:
    """A paired t test of `a` minus `b` for each pair. `p` has Holm's correction, the rest none."""
    wide = table.pivot(index=unit, columns=group, values=value)
    pairs = pd.DataFrame(
        {"a": a, "b": b, **against_zero((wide[a] - wide[b]).to_numpy())}
        for a, b in combinations(table[group].unique(), 2)
    )
    return pairs.assign(p=holm(pairs["p"]))
