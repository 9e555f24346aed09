"""Response times, as the mean over participants of each one's median."""

from math import inf

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.report.document import CaptionedFigure, Part, Table
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.intervals import describe


def timed(trials: pd.DataFrame, paradigm: Paradigm) -> pd.DataFrame:
    """The trials whose times are analysed: those that have one, and are no error."""
    return paradigm.times.observed(trials)


def median_times(trials: pd.DataFrame, by: str) -> pd.DataFrame:
    """For what `timed` gave: a row per group and value of the column `by`, in seconds."""
    medians = trials.groupby(["group", by, "participant"], observed=True)["rt"].median()
    cells = medians.groupby(["group", by], observed=True)
    return pd.DataFrame(
        [{"group": group, by: value, **describe(v.to_numpy())} for (group, value), v in cells]
    )


def times_table(times: pd.DataFrame, by: str, heading: str, *, folded: bool = False) -> Table:
    """What `median_times` gave."""
    return Table(
        "response-times",
        "Response times in seconds, without those of errors: the mean of participants' medians."
        f"{apa.cut_note(times, inf)}",
        times,
        {
            "Group": lambda r: r.group,
            heading: lambda r: getattr(r, by),
            "n": lambda r: r.n,
            "M (SD)": lambda r: apa.mean_sd(r.mean, r.sd, 2),
            "95% CI": lambda r: apa.cut_interval(r.low, r.high, 2, inf),
        },
        folded,
    )


def times_by_kind(analysed: pd.DataFrame, paradigm: Paradigm) -> Part:
    """The analysed trials' times for each kind of trial: a figure, a table and a test per group."""
    trials, findings = timed(analysed, paradigm).astype({"kind": str}), []
    if errors := int((analysed["rt"] > 0).sum()) - len(trials):
        findings.append(f"The times of {apa.counted(errors, 'error')} are in no analysis of times.")
    if trials.empty:
        return Part(findings, [])
    table = times_table(median_times(trials, "kind"), "kind", "Trial kind", folded=True)
    if trials["kind"].nunique() == 1:
        return Part(findings, [table])
    for group, of_group in trials.assign(log=np.log(trials["rt"])).groupby("group", sort=False):
        if len(kinds := sorted(of_group["kind"].unique())) > 1:
            test = factorial_anova(
                of_group, value="log", unit="participant", factors={"kind": kinds}
            )
            where = f" in the group “{group}”" if trials["group"].nunique() > 1 else ""
            findings.append(
                f"Effect of the kind of trial ({', '.join(kinds)}) on log response time{where}, "
                f"by participants: {apa.factorial_f(test.iloc[0])}."
            )
    caption = (
        "Response times by kind of trial, without errors. A dot is a participant's median, "
        f"and black lines are means and 95% intervals.{apa.cut_note(table.data, inf)}"
    )
    return Part(findings, [CaptionedFigure("times", caption, _times_figure(trials)), table])


@plotting.styled
def _times_figure(trials: pd.DataFrame) -> Figure:
    medians = trials.groupby(["group", "kind", "participant"])["rt"].median()
    rows = list(medians.groupby(["group", "kind"]))
    several = trials["group"].nunique() > 1
    names = [f"{group}: {kind}" if several else kind for (group, kind), _ in rows]
    figure = Figure(
        figsize=(plotting.COLUMN, 0.8 + plotting.rows_height(names, 24)), layout="constrained"
    )
    axes = figure.subplots()
    for y, (_, cell) in enumerate(rows):
        plotting.mean_row(axes, y, cell.to_numpy(), plotting.PINK, most=inf)
    plotting.row_axes(axes, axes.dataLim.xmax, "Response time (s)")
    plotting.name_rows(axes, names, 24)
    if trials["simulated"].any():
        plotting.note(figure, "Includes simulated participants")
    return figure
