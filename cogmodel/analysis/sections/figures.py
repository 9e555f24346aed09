"""Figures of people beside models."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.sections.scores import shown_groups

_NAME_WIDTH = 30


@plotting.styled
def scores_figure(comparison: Comparison) -> Figure:
    """A row per group: its means on the first two measures as a bar, and its members as dots."""
    shown = shown_groups(comparison)
    names = [", ".join(filter(None, [comparison.label(row.group), row.part])) for row in shown]
    measures = [m.name for m in comparison.paradigm.measures][:2]
    height = 0.75 + max(plotting.rows_height(names, _NAME_WIDTH), 0.27 * len(names))
    figure = Figure(figsize=(plotting.COLUMN, height), layout="constrained")
    axes = figure.subplots()
    means = pd.DataFrame([row.members[measures].astype(float).mean() for row in shown])
    start, rows = np.zeros(len(means)), range(len(means))
    for measure, colour in zip(measures, plotting.READING_COLOURS.values(), strict=False):
        lengths = means[measure].fillna(0).to_numpy()
        axes.barh(rows, lengths, 0.7, start, color=colour, alpha=0.4, lw=0, label=measure)
        start = start + lengths
    for y, (group, _, members) in enumerate(shown):
        scores = members[measures[0]].dropna().to_numpy(float)
        if len(scores):
            plotting.mean_row(axes, y, scores, plotting.BLUE)
            weight = "bold" if group in comparison.people else "normal"
            axes.text(106, y, apa.percent(scores.mean()), va="center", size=7, weight=weight)
    plotting.row_axes(axes, 100, "")
    figure.supxlabel(f"{measures[0].capitalize()} answers (%)", x=0.95, ha="right")
    plotting.name_rows(axes, names, _NAME_WIDTH)
    for label, row in zip(axes.get_yticklabels(), shown, strict=True):
        label.set_fontweight("bold" if row.group in comparison.people else "normal")
    if len(measures) > 1:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderpad=0, handlelength=1)
    return marked(figure, comparison)


@plotting.styled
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
    height = 0.5 + max(plotting.rows_height(list(conditions.values()), _NAME_WIDTH), 0.5)
    figure, panels = group_panels(list(map(comparison.label, groups)), height)
    reference = groups.get(comparison.people[0]) if comparison.people else None
    behind = []
    for axes, (group, rows) in zip(panels, groups.items(), strict=True):
        colour = _colour(comparison, group)
        if reference is not None and group not in comparison.people:
            behind = axes.plot(reference["mean"], reference["y"], "o", color="#ccc", ms=5.5, mew=0)
        axes.hlines(rows["y"], rows["low"], rows["high"], color=colour, lw=1, zorder=3)
        axes.plot(rows["mean"], rows["y"], "o", color=colour, ms=3.5)
        axes.grid(color="#eee")
    plotting.name_rows(panels[0], list(conditions.values()), _NAME_WIDTH)
    figure.supxlabel(label)
    if factors := comparison.design.labelled_by:
        figure.supylabel(plotting.wrapped(factors, _NAME_WIDTH), size=7, parse_math=False)
    if behind:
        legend = figure.legend(behind, [" "], loc="lower left")
        legend.get_texts()[0].set(text=comparison.label(comparison.people[0]), parse_math=False)
    return marked(figure, comparison)


def group_panels(titles: list[str], height: float) -> tuple[Figure, list[Axes]]:
    """Panels with the same scales, each so many inches high, in rows of up to three or four."""
    rows = -(-len(titles) // (3 if len(titles) < 10 else 4))
    columns = -(-len(titles) // rows)
    figure = Figure(
        figsize=(plotting.PAGE if columns > 1 else plotting.COLUMN, 0.4 + height * rows),
        layout="constrained",
    )
    panels = list(np.ravel(figure.subplots(rows, columns, sharex=True, sharey=True)))
    for axes, title in zip(panels, titles, strict=False):
        axes.set_title(plotting.wrapped(title, 100 // (columns + 1)), size=7, parse_math=False)
        axes.tick_params(labelbottom=True)
    for axes in panels[len(titles) :]:
        axes.remove()
    return figure, panels[: len(titles)]


def _colour(comparison: Comparison, group: str) -> str:
    colours = {m.name: plotting.GREY if m.baseline else plotting.GREEN for m in comparison.models}
    return colours.get(group, plotting.PINK)


def marked(figure: Figure, comparison: Comparison) -> Figure:
    """The figure, with a title that says so if it shows simulated participants."""
    if comparison.simulated:
        figure.suptitle("Includes simulated participants", size=7, color="#555")
    return figure
