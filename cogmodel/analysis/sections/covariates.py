"""Whether a number that describes people, such as their age, predicts their scores."""

from collections.abc import Iterator
from math import floor, log10
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.paradigm import AGENT
from cogmodel.analysis.report.document import (
    CaptionedFigure,
    Cell,
    Finding,
    Headline,
    Part,
    Rank,
    Table,
)
from cogmodel.analysis.responses.traits import covariate_column
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE
from cogmodel.analysis.stats.line import Line, confidence_band, fit_line

_METHOD = (
    "Within each group, participants' scores were regressed on each covariate by least squares, "
    "with a t test of the slope. The p values are not corrected for the number of such tests."
)


class Covariate(NamedTuple):
    """`people` has each one's `x` and `score`, and `lines` a row per group."""

    name: str
    groups: Groups
    measure: Measure
    people: pd.DataFrame
    lines: pd.DataFrame


def covariates_of(comparison: Comparison) -> Iterator[Covariate]:
    """Each that these people have. Those whose number is unknown are counted as `unknown`."""
    measure, answers = comparison.measure, comparison.answers
    scores = measure.observed(answers).groupby(AGENT, sort=False)["value"].mean().rename("score")
    for name in dict.fromkeys(comparison.options.covariates):
        if covariate_column(name) not in answers or scores.empty:
            continue
        x = answers.groupby(AGENT)[covariate_column(name)].first().rename("x")
        people, rows = scores.to_frame().join(x).reset_index(), []
        for group, own in people.groupby("group", sort=False):
            known = own.dropna()
            line = fit_line(known["x"].to_numpy(), known["score"].to_numpy())
            rows.append({"group": group, **line._asdict(), "unknown": len(own) - len(known)})
        yield Covariate(name, comparison.groups, measure, people.dropna(), pd.DataFrame(rows))


def covariate_part(found: Covariate, number: int) -> Part:
    """`number` tells a report's covariates apart in the names of their files."""
    name, measure, suffix = found.name, found.measure, f"-{number}" if number > 1 else ""
    findings: list[Finding] = [*_headline(found)]
    findings += [_sentence(found, row) for row in found.lines.itertuples()]
    columns: dict[str, Cell] = {
        "Group": "group",
        "n": "n",
        "Slope": lambda r: apa.number(r.slope, _digits(r)),
        "95% CI": lambda r: apa.interval(r.low, r.high, _digits(r)),
        "r": lambda r: apa.share(r.r),
        "t": lambda r: apa.number(r.t, 2),
        "p": lambda r: apa.p(r.p),
    }
    subject = f"participant's {measure.noun} against their {name}"
    caption = f"Each {subject}. The slope is in {_per_unit(found)}."
    part = Part(findings, [Table(f"slopes{suffix}", caption, found.lines, columns)], [_METHOD])
    if len(found.people):
        caption = f"Each {subject}, with the line of least squares and its 95% interval."
        part.blocks.insert(0, CaptionedFigure(f"scores{suffix}", caption, _figure(found)))
    return part


def _per_unit(found: Covariate) -> str:
    return f"{found.measure.unit.of_differences} per unit of {found.name}"


def _digits(line: Any) -> int:
    """Enough for two of the interval's width, since a covariate may be of any size."""
    size = abs(line.slope) if pd.isna(line.low) else line.high - line.low
    return max(0, 1 - floor(log10(size))) if size > 0 else 2


def _headline(found: Covariate) -> Iterator[Headline]:
    tested, measure = found.lines.dropna(subset="p"), found.measure
    for row in tested[tested["p"] < ALPHA].itertuples():
        did = measure.had.format(measure.more if row.slope > 0 else measure.less)
        who = found.groups.the(row.group)
        yield Headline(
            Rank.RESULT,
            f"Among {who}, those with a higher {found.name} {did} (r = {apa.share(row.r)}).",
        )


def _sentence(found: Covariate, row: Any) -> str:
    start = f"Among {found.groups.the(row.group)} (n = {row.n:,}),"
    unknown = f" Left out, for lack of a value: {apa.counted(row.unknown, 'participant')}."
    end = unknown if row.unknown else ""
    if pd.isna(row.p):
        why = "there are too few" if row.n < 3 else "the values do not vary around a line"
        return f"{start} the test of {found.name} is {NOT_ESTIMABLE}: {why}.{end}"
    digits = _digits(row)
    verb = "predicted" if row.p < ALPHA else "did not significantly predict"
    return (
        f"{start} {found.name} {verb} {found.measure.noun}, b = {apa.number(row.slope, digits)} "
        f"{_per_unit(found)}, 95% CI {apa.interval(row.low, row.high, digits)}, "
        f"r = {apa.share(row.r)}, t({row.n - 2}) = {row.t:.2f}, {apa.p_value(row.p)}.{end}"
    )


@plotting.styled
def _figure(found: Covariate) -> Figure:
    groups, lines = found.people.groupby("group", sort=False), found.lines.set_index("group")
    figure, panels = plotting.panels([found.groups.label(g) for g, _ in groups], 1.9, sharex=True)
    for axes, (group, own) in zip(panels, groups, strict=True):
        x, line = own["x"].to_numpy(), Line(*lines.loc[group, list(Line._fields)])
        axes.scatter(x, own["score"], s=8, color=plotting.BLUE, alpha=0.6, linewidths=0)
        at = np.linspace(x.min(), x.max())
        height, band = line.intercept + line.slope * at, confidence_band(line, x, at)
        low, high = np.clip([height - band, height + band], *found.measure.unit.bounds)
        axes.fill_between(at, low, high, color=plotting.BLUE, alpha=0.15, linewidth=0)
        axes.plot(at, np.where((low <= height) & (height <= high), height, np.nan), "k", lw=1)
        axes.set_xlabel(found.name, parse_math=False)
    figure.supylabel(found.measure.label)
    return plotting.marked(figure, found.groups.simulated)
