"""The report's section on each condition, and on the factors."""

from collections.abc import Iterator
from dataclasses import replace
from math import inf

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.design import FactorialDesign
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Finding,
    Headline,
    Rank,
    Section,
    Table,
)
from cogmodel.analysis.sections.effects_section import effects_part
from cogmodel.analysis.sections.figures import conditions_figure
from cogmodel.analysis.sections.times import median_times, timed, times_table
from cogmodel.analysis.stats.intervals import describe

MAX_CONDITIONS = 100
_LONG = 24
_MOST_DOUBTS = 5


def conditions_section(comparison: Comparison) -> Iterator[Section]:
    """Means by condition, the effects of the factors, and response times."""
    count = len(comparison.design.conditions)
    # One condition says nothing new, but a choice report always has its conditions.csv.
    wanted = (
        count > 1 or comparison.design.factors or (comparison.paradigm.link.kind == "probability")
    )
    if comparison.trials.empty or not wanted:
        return
    section, factors = Section("conditions", "By condition"), effects_part(comparison)
    section.findings += [*_slips(comparison.design), *factors.findings]
    if count > MAX_CONDITIONS:
        section.findings.append(
            f"The {count:,} conditions are not shown one by one: the limit is {MAX_CONDITIONS}."
        )
        section.blocks += factors.blocks
    else:
        means = condition_means(comparison)
        named = means.rename(columns={"mean": comparison.paradigm.measure.name})
        section.data[f"conditions{comparison.suffix}"] = named
        section.blocks += [*_answers(comparison, means), *factors.blocks, *_times(comparison)]
    yield section


def _slips(design: FactorialDesign) -> Iterator[Finding]:
    if design.typos:
        yield Headline(Rank.WARNING, "A factor's level may be mistyped: see “By condition”.")
    yield from design.typos[:_MOST_DOUBTS]
    if (more := len(design.typos) - _MOST_DOUBTS) > 0:
        yield f"There are such doubts about {apa.counted(more, 'more level')}."
    yield from apa.first_few(
        "Labels that differ only in letter case were read as one",
        [f"{spelling!r} as {usual!r}" for spelling, usual in design.respelled],
    )


def condition_means(comparison: Comparison) -> pd.DataFrame:
    """A row per group and condition, in percent: the mean over `n` participants or runs.

    The interval is over those too, except that of a single model, which is over items.
    """
    outcome, rows = comparison.paradigm.measure.column, []
    for (group, condition), cell in comparison.labelled(["condition"]).groupby(
        ["group", "condition"]
    ):
        unit = "item" if group in comparison.singles else "participant"
        row = describe(100 * cell.groupby(unit)[outcome].mean().to_numpy(float))
        if group in comparison.singles:
            row |= {"n": 1, "sd": float("nan")}
        rows.append({"group": group, "condition": condition, **row})
    return _in_order(comparison, pd.DataFrame(rows))


def _in_order(comparison: Comparison, table: pd.DataFrame) -> pd.DataFrame:
    keys = {"group": comparison.groups, "condition": list(comparison.design.conditions)}
    order = pd.MultiIndex.from_product(list(keys.values()), names=list(keys))
    return order.to_frame(index=False).merge(table)


def _answers(comparison: Comparison, means: pd.DataFrame) -> Iterator[Block]:
    measure = f"{comparison.paradigm.measure.name.capitalize()} answers"
    caption = f"{measure} in each condition, with 95% intervals over participants or runs"
    if comparison.singles:
        caption += ", or for a single model over items"
    if comparison.people and comparison.models:
        caption += f". Grey dots repeat the {comparison.in_words(comparison.people[0])}"
    figure = conditions_figure(comparison, means, f"{measure} (%)", (0, 100))
    yield CaptionedFigure("answers", f"{caption}.{apa.cut_note(means)}", figure)
    yield Table(
        "means",
        f"{measure} in each condition, in percent.{apa.cut_note(means)}",
        means.join(comparison.design.levels, on="condition"),
        {
            "Group": lambda r: r.group,
            _heading(comparison.design): lambda r: comparison.design.conditions[r.condition],
            "n": lambda r: r.n,
            "M (SD)": lambda r: apa.mean_sd(r.mean, r.sd),
            "95% CI": lambda r: apa.cut_interval(r.low, r.high),
        },
        folded=len(means) > _LONG,
    )


def _times(comparison: Comparison) -> Iterator[Block]:
    if (trials := timed(comparison.answers, comparison.paradigm)).empty:
        return
    times = _in_order(comparison, median_times(trials, "condition"))
    yield CaptionedFigure(
        "times",
        "Response times in each condition, without errors: the mean of participants' medians, "
        f"with its 95% interval.{apa.cut_note(times, inf)}",
        conditions_figure(comparison, times, "Response time (s)", (0, inf)),
    )
    heading = _heading(comparison.design)
    table = times_table(times, "condition", heading, folded=True)
    named = {heading: lambda r: comparison.design.conditions[r.condition]}
    yield replace(table, columns={**table.columns, **named})


def _heading(design: FactorialDesign) -> str:
    return f"Condition ({design.labelled_by})" if design.labelled_by else "Condition"
