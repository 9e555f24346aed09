"""Figures of people beside models."""

from matplotlib.figure import Figure

from cogmodel.analysis import plotting
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.stats.intervals import mean_margin


def scores_figure(comparison: Comparison) -> Figure:
    """A row per group and a dot per participant or run, for each measure."""
    groups, measures = comparison.groups, comparison.paradigm.measures
    colours = {m.name: plotting.GREY if m.baseline else plotting.GREEN for m in comparison.models}
    figure = Figure(figsize=(8.5, 1.1 + 0.42 * len(groups)), layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, measure in zip(panels, measures, strict=True):
        for y, (group, own) in enumerate(comparison.scores.groupby("group", sort=False)):
            scores = own[measure].dropna()
            plotting.dot_row(axes, y, scores.to_numpy(), colours.get(group, plotting.PINK))
            axes.errorbar(scores.mean(), y, xerr=mean_margin(scores), fmt="k|", ms=16, lw=1.2)
        plotting.row_axes(axes, 100, f"{measure.capitalize()} answers (%)")
    plotting.name_rows(panels[0], groups, width=36)
    return marked(figure, comparison)


def marked(figure: Figure, comparison: Comparison) -> Figure:
    """The figure, with a title that says so if it shows simulated participants."""
    if comparison.simulated:
        figure.suptitle("Includes simulated participants", size=10, color="#555")
    return figure
