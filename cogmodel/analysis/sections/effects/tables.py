"""Tables of effects, and the tests in their cells."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.measures import Measure, Unit
from cogmodel.analysis.report.document import Cell, Table
from cogmodel.analysis.sections.group_tests import score_cell
from cogmodel.analysis.stats.effects import (
    UNITS,
)

_MOST_UNFOLDED = 8


def effects_table(
    name: str, subject: str, tests: pd.DataFrame, measure: Measure
) -> Iterator[Table]:
    """Nothing if there are no tests. Only the main table stays unfolded at any length."""
    if len(tests):
        folded = name != "effects" and len(tests) > _MOST_UNFOLDED
        columns, data = (
            _columns(tests, measure.effect_unit),
            tests.drop(columns="means", errors="ignore"),
        )
        caption = f"Effects on {subject}"
        if "95% CI" in columns:
            samples = " or ".join(tests["interval_by"].unique())
            caption += f" An interval is by {samples} alone, and does not decide the verdict."
        yield Table(name, caption, data, columns, folded)


def _columns(tests: pd.DataFrame, unit: Unit) -> dict[str, Cell]:
    def size(column: str) -> Cell:
        return lambda r: "" if pd.isna(value := getattr(r, column)) else unit.number(value)

    columns: dict[str, Cell] = {
        name.capitalize(): name for name in ("group", "model", "word", "effect") if name in tests
    }
    if "in_model" in tests:
        columns |= {"In people": size("in_people"), "In the model": size("in_model")}
    else:
        columns["Difference"] = size("difference")
        columns["95% CI"] = lambda r: (
            "" if pd.isna(r.low) else apa.interval(r.low, r.high, unit.digits)
        )
    columns["By participants or runs"] = lambda r: f_test(r, "F1")
    columns["By items"] = lambda r: f_test(r, "F2")
    if tests["min_f"].notna().any():
        columns[f"{apa.MIN_F} (df)"] = _min_f_cell
    if "p_score" in tests:
        columns["Score test p"] = score_cell
    if "log_odds" in tests:
        columns["In log odds"] = log_odds_test
    return columns | {"Verdict": "verdict"}


def f_test(row: Any, symbol: str) -> str:
    """One of a row's two ANOVAs."""
    cells = {
        name: getattr(row, f"{name}_{symbol}") for name in ("df_effect", "df_error", "p", "note")
    }
    return cells["note"] or apa.factorial_f(pd.Series({"F": getattr(row, symbol), **cells}), symbol)


def _min_f_cell(row: Any) -> str:
    if pd.isna(row.min_f):
        return ""
    df = apa.degrees_of_freedom(row.min_f_df_effect, row.min_f_df)
    return f"{row.min_f:.2f} {df}, {apa.p_value(row.min_f_p)}"


def all_tests(row: Any) -> list[str]:
    """F1, F2 and min F-prime."""
    joint = apa.min_f(row.min_f, row.min_f_df_effect, row.min_f_df, row.min_f_p)
    return [*(f_test(row, symbol) for symbol in UNITS), joint]


def log_odds_test(row: Any) -> str:
    """The estimate, and the larger p of the tests by participants and by items."""
    p = pd.Series([row.p_log_odds_F1, row.p_log_odds_F2]).max()
    if pd.isna(p):
        return ""
    return ("" if pd.isna(row.log_odds) else f"{apa.number(row.log_odds, 2)}, ") + apa.p_value(p)
