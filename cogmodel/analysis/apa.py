"""Numbers and tests in the style of the APA manual."""

from typing import Any

import pandas as pd

from cogmodel.analysis.anova import NOT_ESTIMABLE


def number(value: float, digits: int = 1) -> str:
    """A rounded number, or the words for one that the data cannot give."""
    return NOT_ESTIMABLE if pd.isna(value) else f"{round(value, digits) + 0.0:.{digits}f}"


def mean_sd(mean: float, sd: float) -> str:
    """``29.1 (15.3)``; the mean alone where there is no SD."""
    return number(mean) if pd.isna(sd) else f"{number(mean)} ({number(sd)})"


def p_value(p: float) -> str:
    """``p = .021`` or ``p < .001``."""
    if pd.isna(p):
        return f"p {NOT_ESTIMABLE}"
    if p < 0.001:
        return "p < .001"
    return "p > .999" if p > 0.999 else f"p = {p:.3f}".replace("0.", ".")


def f_test(test: Any) -> str:
    """A row of `anova` as ``F(3, 396) = 20.40, p < .001``."""
    df_within = f"{test.df_within:.1f}".removesuffix(".0")
    return test.note or f"F({test.df_between}, {df_within}) = {test.F:.2f}, {p_value(test.p)}"
