"""What ``cogmodel anova`` computes and says."""

import math
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.responses.scores import Scores
from cogmodel.analysis.stats.anova import anova, tukey
from cogmodel.analysis.stats.intervals import describe
from cogmodel.analysis.stats.repeated import paired_tests, repeated_anova
from stimuli.io.errors import InputError

_DIGITS = 3
_MOST_DECIMALS = 15


def one_way(scores: Scores) -> dict[str, Any]:
    """The ANOVA, the pairs (`tukey`, or else `paired`), the `groups`, and all that was left out."""
    table = scores.table
    incomplete: list[str] = []
    repeated = False
    if scores.per_participant:
        table = table.groupby(["group", "participant"], sort=False)["value"].mean().reset_index()
        repeated = bool(table.dropna()["participant"].duplicated().any())
    if repeated:
        table, incomplete = _complete(table.dropna())
        test = repeated_anova(table, value="value", group="group", unit="participant")
        paired = paired_tests(table, value="value", group="group", unit="participant")
        test |= {"eta_squared": None, "tukey": [], "paired": paired}
    else:
        test = dict(anova(table, value="value", group="group").iloc[0])
        test["tukey"] = tukey(table, value="value", group="group")
    groups = pd.DataFrame(
        {"group": name, **describe(values.dropna().to_numpy())}
        for name, values in table.groupby("group", sort=False)["value"]
    )
    of_incomplete = scores.table["participant"].isin(incomplete)
    rows_used = int(scores.table.loc[~of_incomplete, "value"].count())
    return test | {
        "groups": groups,
        "repeated_measures": repeated,
        "rows_averaged": rows_used if scores.per_participant else None,
        "rows_of_incomplete_participants": int(scores.table.loc[of_incomplete, "value"].count()),
        "rows_without_a_value": scores.without_a_value,
        "rows_without_a_group": scores.without_a_group,
        "incomplete_participants": incomplete,
        "merged_groups": scores.merged,
        "not_read": scores.not_read,
    }


def _complete(means: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows of those who are in every group, and the names of the others."""
    counts = means.groupby("participant", sort=False).size()
    complete = counts == means["group"].nunique()
    if complete.mean() < 0.5:
        groups = apa.listed([repr(name) for name in means["group"].unique()])
        raise InputError(
            f"participant {counts.idxmax()!r} is in several groups, but only {complete.sum()} of "
            f"{len(counts)} are in all of {groups}. Give different people different names, or "
            "keep only the groups that the same people were in."
        )
    return means[means["participant"].map(complete)], list(counts.index[~complete])


def in_words(result: dict[str, Any]) -> Iterator[str]:
    """The lines that show a result of `one_way`."""
    test, digits = SimpleNamespace(**result), _decimals(result["groups"])
    for row in test.groups.itertuples():
        yield f"{row.group}: n = {row.n}, M (SD) = {apa.mean_sd(row.mean, row.sd, digits)}"
    if test.rows_averaged is not None:
        yield f"Each score is a participant's mean, from {test.rows_averaged:,} rows in all."
    for name, spellings in test.merged_groups.items():
        yield f"Taken as one group, {name}: {apa.listed(spellings)}."
    if test.rows_without_a_value:
        yield f"Left out: {apa.counted(test.rows_without_a_value, 'row')} without a value."
    if test.rows_without_a_group:
        rows = apa.counted(test.rows_without_a_group, "row")
        yield f"Left out: {rows} whose group is missing (NA)."
    count = apa.counted(len(test.incomplete_participants), "participant")
    rows = apa.counted(test.rows_of_incomplete_participants, "row")
    yield from apa.first_few(
        f"Left out, {rows} of {count} without a score in every group", test.incomplete_participants
    )
    yield from apa.first_few("Not read", test.not_read)
    yield ""
    yield from _within(test, digits) if test.repeated_measures else _between(test, digits)


def _between(test: Any, digits: int) -> Iterator[str]:
    effect = "" if test.note else f", eta squared = {apa.share(test.eta_squared)}"
    yield f"ANOVA: {apa.f_test(test)}{effect}"
    for pair in test.tukey.itertuples():
        yield f"{_difference(pair, digits)}, Tukey {apa.p_value(pair.p)}"


def _within(test: Any, digits: int) -> Iterator[str]:
    yield "The same names recur in the groups, and are taken to be the same people."
    if test.note:
        yield f"Repeated-measures ANOVA: {test.note}"
    else:
        degrees = f"{round(test.df_between, 2):g}, {round(test.df_within, 2):g}"
        correction = ", Greenhouse-Geisser" if len(test.groups) > 2 else ""
        yield (
            f"Repeated-measures ANOVA{correction}: F({degrees}) = {test.F:.2f}, "
            f"{apa.p_value(test.p)}, partial eta squared = {apa.share(test.partial_eta_squared)}"
        )
    for pair in test.paired.itertuples():
        yield f"{_difference(pair, digits)}, paired {apa.t_test(pair)}"
    if len(test.paired) > 1:
        yield "The pairs' p values have Holm's correction, and their intervals have none."


def _difference(pair: Any, digits: int) -> str:
    return (
        f"  {pair.a} minus {pair.b}: {apa.number(pair.difference, digits)}, "
        f"95% CI {apa.interval(pair.low, pair.high, digits)}"
    )


def _decimals(groups: pd.DataFrame) -> int:
    """Three, or enough for three significant digits of the largest mean and two of the SD."""
    needed = [_DIGITS]
    for size, digits in [(groups["mean"].abs().max(), _DIGITS), (groups["sd"].max(), _DIGITS - 1)]:
        if size > 1e-12 * groups[["mean", "sd"]].abs().max(axis=None):  # More than rounding.
            needed.append(digits - 1 - math.floor(math.log10(size)))
    return min(max(needed), _MOST_DECIMALS)
