"""The means of any measure, in each condition or each kind of trial."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.design import FactorialDesign
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.plotting import NAME_WIDTH, marked
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Part, Table
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.intervals import describe

_LONG = 24
_DIGITS = 10
"""Averages that are equal on paper, as that of a person's z-scores is 0, are equal here."""


def member_scores(trials: pd.DataFrame, measure: Measure, by: list[str]) -> pd.Series:
    """The average of each participant or run, for each group and value of the columns `by`."""
    cells = measure.observed(trials).groupby(["group", *by, "participant"])
    return cells["value"].agg(measure.average).round(_DIGITS)


def described(scores: pd.Series) -> pd.DataFrame:
    """For each cell of `member_scores`: `n`, `mean`, `sd` and the interval, `low` to `high`."""
    keys = scores.index.names[:-1]
    rows = [
        dict(zip(keys, cell, strict=True)) | describe(members.to_numpy(float))
        for cell, members in scores.groupby(keys)
    ]
    return pd.DataFrame(rows, columns=[*keys, "n", "mean", "sd", "low", "high"])


def means_table(
    name: str, subject: str, means: pd.DataFrame, measure: Measure, rows: Mapping[str, Cell]
) -> Table:
    """What `described` gave. The cells `rows` say what a row is about, beside its group."""
    unit, how = measure.unit, _averaged(measure)
    columns: dict[str, Cell] = {
        "Group": "group",
        **rows,
        "n": "n",
        "M (SD)": lambda r: apa.mean_sd(r.mean, r.sd, unit.digits),
        "95% CI": lambda r: unit.interval(r.low, r.high),
    }
    caption = f"{measure.noun.capitalize()} {subject}, in {unit.name}{how}.{unit.cut_note(means)}"
    return Table(name, caption, means, columns, folded=len(means) > _LONG or bool(how))


def _averaged(measure: Measure) -> str:
    if measure.average == "median":
        return f"{_which(measure)}: the mean of participants' medians"
    return ""


def _which(measure: Measure) -> str:
    return ", without errors" if measure.without_errors else ""


class ConditionMeans(NamedTuple):
    """`means` has a row per group and condition, over `n` participants or runs.

    The interval is over those too, except that of a single model, which is over items.
    """

    groups: Groups
    measure: Measure
    design: FactorialDesign
    means: pd.DataFrame


def condition_means(comparison: Comparison, measure: Measure, *by: str) -> ConditionMeans:
    """For each group that has the measure, and for each value of any further columns."""
    groups, design = comparison.groups, comparison.design
    trials = comparison.labelled(measure, ["condition"])
    if groups.over_items:
        is_single = trials["group"].isin(groups.over_items)
        texts = trials["item"].astype(str)
        trials = trials.assign(participant=trials["participant"].mask(is_single, texts))
    means = described(member_scores(trials, measure, ["condition", *by]))
    means.loc[means["group"].isin(groups.over_items), ["n", "sd"]] = 1, np.nan
    order = pd.MultiIndex.from_product([list(groups), list(design.conditions)])
    means = order.to_frame(index=False, name=["group", "condition"]).merge(means)
    return ConditionMeans(groups, measure, design, means)


def condition_means_part(
    found: ConditionMeans, figure: str, table: str, leads: bool = False
) -> Part:
    """A figure and a table, under these names. The figure that `leads` opens the page."""
    groups, measure, _, means = found
    if len(means) < 2:
        return Part([], [_table(found, table)] if len(means) else [])
    caption = f"{measure.noun.capitalize()} in each condition{_averaged(measure)}"
    caption += ", with 95% intervals over participants or runs"
    if means["group"].isin(groups.over_items).any():
        caption += ", or for a single model or published means over items"
    if groups.people and not means["group"].isin(groups.people).all():
        caption += f". Grey dots repeat {groups.the(groups.people[0])}"
    caption += f".{measure.unit.cut_note(means)}"
    drawn = CaptionedFigure(figure, caption, _conditions_figure(found), leads)
    return Part([], [drawn, _table(found, table)])


def condition_cell(design: FactorialDesign) -> dict[str, Cell]:
    """The column that names each row's condition, by its levels if those tell all apart."""
    heading = f"Condition ({design.labelled_by})" if design.labelled_by else "Condition"
    return {heading: lambda r: design.conditions[r.condition]}


def _table(found: ConditionMeans, name: str) -> Table:
    means = found.means.join(found.design.levels, on="condition")
    rows = condition_cell(found.design)
    return means_table(name, "in each condition", means, found.measure, rows)


@plotting.styled
def _conditions_figure(found: ConditionMeans) -> Figure:
    """A panel per group and a row per condition."""
    groups, measure, design, means = found
    names = list(design.conditions.values())
    means = means.assign(y=pd.Index(design.conditions).get_indexer(means["condition"]))
    of_group = dict(list(means.groupby("group", sort=False)))
    height = 0.5 + max(plotting.rows_height(names, NAME_WIDTH), 0.5)
    figure, panels = plotting.panels(list(map(groups.label, of_group)), height, sharex=True)
    reference = of_group.get(groups.people[0]) if groups.people else None
    colours = dict.fromkeys(groups.models, plotting.GREEN)
    colours |= dict.fromkeys(groups.baselines, plotting.GREY)
    behind = []
    for axes, (group, rows) in zip(panels, of_group.items(), strict=True):
        colour = colours.get(group, plotting.PINK)
        if reference is not None and group not in groups.people:
            behind = axes.plot(reference["mean"], reference["y"], "o", color="#ccc", ms=5.5, mew=0)
        low, high = (rows[end].clip(*measure.unit.bounds) for end in ("low", "high"))
        axes.hlines(rows["y"], low, high, color=colour, lw=1, zorder=3)
        axes.plot(rows["mean"], rows["y"], "o", color=colour, ms=3.5)
        axes.grid(color="#eee")
        axes.locator_params(axis="x", nbins=6)
    plotting.name_rows(panels[0], names, NAME_WIDTH)
    figure.supxlabel(measure.label)
    if factors := design.labelled_by:
        figure.supylabel(plotting.wrapped(factors, NAME_WIDTH), size=7, parse_math=False)
    if behind:
        legend = figure.legend(behind, [" "], loc="lower left")
        legend.get_texts()[0].set(text=groups.label(groups.people[0]), parse_math=False)
    return marked(figure, groups.simulated)


class TimesByKind(NamedTuple):
    """People's times in each kind of trial, the controls included."""

    measure: Measure
    scores: pd.Series
    """From `member_scores`."""
    tests: dict[str, tuple[list[str], Any]]
    """For each group with several kinds: those, and the test of their effect."""
    errors: int
    """How many times do not count."""
    simulated: bool


def times_by_kind(analysed: pd.DataFrame, paradigm: Paradigm) -> TimesByKind:
    """From all analysed trials, compared or not."""
    measure, analysed, tests = paradigm.times, analysed.astype({"kind": str}), {}
    trials = measure.transformed(analysed)
    for group, own in trials.groupby("group", sort=False):
        if len(kinds := sorted(own["kind"].unique())) > 1:
            anova = factorial_anova(own, value="value", unit="participant", factors={"kind": kinds})
            tests[group] = kinds, anova.iloc[0]
    errors = int((analysed[measure.column] > 0).sum()) - len(trials)
    scores = member_scores(analysed, measure, ["kind"])
    return TimesByKind(measure, scores, tests, errors, bool(trials["simulated"].any()))


def times_by_kind_part(times: TimesByKind) -> Part:
    """A figure, a table and a test per group."""
    measure, means, findings = times.measure, described(times.scores), [*_kind_sentences(times)]
    if means.empty:
        return Part(findings, [])
    table = means_table("response-times", "by kind of trial", means, measure, {"Kind": "kind"})
    errors = "errors and of " if measure.without_errors else ""
    methods = [f"Times of {errors}interrupted trials were not analysed."]
    if means["kind"].nunique() == 1:
        return Part(findings, [table], methods)
    caption = (
        f"{measure.noun.capitalize()} by kind of trial{_which(measure)}. A dot is a participant's "
        f"{measure.average}, and black lines are means and 95% intervals."
        f"{measure.unit.cut_note(means)}"
    )
    return Part(findings, [CaptionedFigure("times", caption, _kinds_figure(times)), table], methods)


def _kind_sentences(times: TimesByKind) -> Iterator[str]:
    if times.errors:
        yield f"The times of {apa.counted(times.errors, 'error')} are in no analysis of times."
    tested = "log response time" if times.measure.logged else times.measure.noun
    for group, (kinds, test) in times.tests.items():
        where = f" in the group “{group}”" if len(times.scores.index.unique("group")) > 1 else ""
        yield (
            f"Effect of the kind of trial ({', '.join(kinds)}) on {tested}{where}, "
            f"by participants: {apa.factorial_f(test)}."
        )


@plotting.styled
def _kinds_figure(times: TimesByKind) -> Figure:
    rows = list(times.scores.groupby(["group", "kind"]))
    several = len(times.scores.index.unique("group")) > 1
    names = [f"{group}: {kind}" if several else kind for (group, kind), _ in rows]
    height = 0.8 + plotting.rows_height(names, 24)
    figure = Figure(figsize=(plotting.COLUMN, height), layout="constrained")
    axes = figure.subplots()
    for y, (_, cell) in enumerate(rows):
        most = times.measure.unit.bounds[1]
        plotting.mean_row(axes, y, cell.to_numpy(), plotting.PINK, most=most)
    plotting.row_axes(axes, axes.dataLim.xmax, times.measure.label)
    plotting.name_rows(axes, names, 24)
    return marked(figure, times.simulated)
