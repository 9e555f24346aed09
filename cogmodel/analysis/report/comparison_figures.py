"""Figures of people beside models."""

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import plotting
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.stats.intervals import mean_margin
from stimuli.phrase.drawing import plot_trial
from stimuli.phrase.scoring import READINGS
from stimuli.phrase.trials import Trial


def scores_figure(comparison: Comparison) -> Figure:
    """A row per group and a dot per participant or run, for each reading."""
    groups = comparison.groups
    colours = {m.name: plotting.GREY if m.baseline else plotting.GREEN for m in comparison.models}
    figure = Figure(figsize=(8.5, 1.1 + 0.42 * len(groups)), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, reading in zip(panels, READINGS, strict=True):
        for y, (group, own) in enumerate(comparison.scores.groupby("group", sort=False)):
            scores = own[reading].dropna()
            plotting.dot_row(axes, y, scores.to_numpy(), colours.get(group, plotting.PINK))
            axes.errorbar(scores.mean(), y, xerr=mean_margin(scores), fmt="k|", ms=16, lw=1.2)
        plotting.row_axes(axes, 100, f"{reading.capitalize()} answers (%)")
    plotting.name_rows(panels[0], groups, width=36)
    return _marked(figure, comparison)


def items_figure(comparison: Comparison, scores: pd.DataFrame) -> Figure:
    """Items as pictures, each beside the shares of its answers. `scores` is from `item_scores`."""
    items = list(scores.groupby("item", sort=False))
    figure = Figure(figsize=(8.5, 0.4 + 1.25 * len(items)), layout="constrained")
    rows = figure.subplots(len(items), 2, squeeze=False, width_ratios=(3, 2))
    for (picture, bars), (_, own) in zip(rows, items, strict=True):
        trial = Trial.parse(*own[["phrase", "picture"]].iloc[0])
        plot_trial(trial, picture, readings=True, font_size=11)
        shares = {reading: own[reading] for reading in READINGS}
        start = 0
        for name, share in (shares | {"other": 100 - sum(shares.values())}).items():
            colour = plotting.READING_COLOURS.get(name, "#ccc")
            bars.barh(range(len(own)), share, 0.7, start, color=colour, label=name)
            start = start + share
        plotting.name_rows(bars, list(own["group"]), width=26)
        bars.set(xlim=(0, 100), ylim=(len(own), -1), xticks=[])
        bars.spines[:].set_visible(False)
        bars.tick_params(length=0)
    figure.legend(
        *bars.get_legend_handles_labels(), loc="outside lower right", ncols=3, frameon=False
    )
    return _marked(figure, comparison)


def _marked(figure: Figure, comparison: Comparison) -> Figure:
    if comparison.simulated:
        figure.suptitle("Includes simulated participants", size=10, color="#555")
    return figure
