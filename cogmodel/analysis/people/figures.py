"""Figures of people beside models."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogmodel.analysis import plotting
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.stats.intervals import mean_margin


def scores_figure(comparison: Comparison) -> Figure:
    """A row per group and a dot per participant or run, for each measure."""
    groups, measures = comparison.groups, comparison.paradigm.measures
    figure = Figure(figsize=(8.5, 1.1 + 0.42 * len(groups)), layout="constrained")
    panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)[0]
    for axes, measure in zip(panels, measures, strict=True):
        for y, (group, own) in enumerate(comparison.scores.groupby("group", sort=False)):
            scores = own[measure].dropna()
            plotting.dot_row(axes, y, scores.to_numpy(), _colour(comparison, group))
            axes.errorbar(scores.mean(), y, xerr=mean_margin(scores), fmt="k|", ms=16, lw=1.2)
        plotting.row_axes(axes, 100, f"{measure.capitalize()} answers (%)")
    plotting.name_rows(panels[0], groups, width=36)
    return marked(figure, comparison)


def conditions_figure(
    comparison: Comparison, means: pd.DataFrame, label: str, bounds: tuple[float, float]
) -> Figure:
    """A panel per group and a row per condition. `means` has `mean`, `low` and `high` for each."""
    conditions = comparison.design.conditions
    means = means.assign(
        y=pd.Index(conditions).get_indexer(means["condition"]),
        low=means["low"].clip(*bounds),
        high=means["high"].clip(*bounds),
    )
    groups = dict(list(means.groupby("group", sort=False)))
    figure, panels = group_panels(list(groups), 0.55 + 0.23 * max(len(conditions), 3))
    reference = groups.get(comparison.people[0]) if comparison.people else None
    behind = []
    for axes, (group, own) in zip(panels, groups.items(), strict=True):
        colour = _colour(comparison, group)
        if reference is not None and group not in comparison.people:
            behind = axes.plot(reference["mean"], reference["y"], "o", color="#ccc", ms=7, mew=0)
        axes.hlines(own["y"], own["low"], own["high"], color=colour, lw=1.5, zorder=3)
        axes.plot(own["mean"], own["y"], "o", color=colour, ms=5)
        axes.grid(color="#eee")
    plotting.name_rows(panels[0], list(conditions.values()), width=40)
    figure.supxlabel(label, size=10)
    if behind:
        legend = figure.legend(behind, [" "], loc="lower left", frameon=False, fontsize=9)
        legend.get_texts()[0].set(text=comparison.people[0], parse_math=False)
    return marked(figure, comparison)


def group_panels(titles: list[str], height: float) -> tuple[Figure, list[Axes]]:
    """Panels with the same scales, each so many inches high, in rows of up to three or four."""
    rows = -(-len(titles) // (3 if len(titles) < 10 else 4))
    columns = -(-len(titles) // rows)
    figure = Figure(
        figsize=(2.2 + 2.1 * max(columns, 1.5), 0.6 + height * rows), layout="constrained"
    )
    panels = list(np.ravel(figure.subplots(rows, columns, sharex=True, sharey=True)))
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(textwrap.fill(title, 28), size=9.5, parse_math=False)
        axes.tick_params(labelsize=9, labelbottom=True)
        axes.spines[["top", "right"]].set_visible(False)
    for axes in panels[len(titles) :]:
        axes.remove()
    return figure, panels[: len(titles)]


def _colour(comparison: Comparison, group: str) -> str:
    colours = {m.name: plotting.GREY if m.baseline else plotting.GREEN for m in comparison.models}
    return colours.get(group, plotting.PINK)


def marked(figure: Figure, comparison: Comparison) -> Figure:
    """The figure, with a title that says so if it shows simulated participants."""
    if comparison.simulated:
        figure.suptitle("Includes simulated participants", size=10, color="#555")
    return figure
