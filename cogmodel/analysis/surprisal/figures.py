"""Surprisal word by word, and the log probability of whole sentences."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import plotting
from cogmodel.analysis.list_results import NO_CONDITION
from cogmodel.analysis.stats.intervals import mean_margin

_AROUND = range(-2, 4)
"""The words that are drawn, counted from the critical one."""
_COLOURS = (plotting.BLUE, plotting.ORANGE, plotting.GREEN, plotting.PINK, plotting.GREY)
_MARKERS = "os^Dvp"
_MOST_CONDITIONS = 12
_MOST_ROWS = 80


@plotting.styled
def words_figure(words: pd.DataFrame, *, is_sample: bool) -> Figure:
    """A panel per model, with each condition's mean surprisal around the critical word."""
    words = words[words["from_critical"].isin(_AROUND)].dropna(subset="surprisal")
    if words["condition"].nunique() > _MOST_CONDITIONS:
        words = words.assign(condition="all conditions")
    unit = "run" if is_sample else "sentence"
    looks = zip(cycle(_COLOURS), cycle(_MARKERS))
    conditions = dict(zip(words["condition"].unique(), looks, strict=False))
    models = dict(list(words.groupby("model", sort=False)))
    figure, panels = plotting.panels(list(models), 2)
    figure.set_figwidth(max(figure.get_figwidth(), 1.4 * plotting.COLUMN))  # for the legend
    lines = {}
    for axes, own in zip(panels, models.values(), strict=True):
        for place, (condition, (colour, marker)) in enumerate(conditions.items()):
            cell = own[own["condition"] == condition]
            values = cell.groupby(["from_critical", unit])["surprisal"].mean().groupby(level=0)
            means, margins = values.mean(), values.agg(lambda v: mean_margin(v.to_numpy()))
            shift = 0.3 * ((place + 0.5) / len(conditions) - 0.5)
            x = means.index.to_numpy(float) + shift
            reach = [margins.clip(upper=means.clip(lower=0)), margins]
            lines[condition] = axes.errorbar(
                x, means, reach, color=colour, marker=marker, markersize=3.5, lw=1
            ).lines[0]
        axes.axvspan(-0.5, 0.5, color="#f2f2f2", zorder=0)
        axes.set(xticks=sorted(words["from_critical"].unique()), xlabel="Word (0 is critical)")
        if (place_in_grid := axes.get_subplotspec()) and place_in_grid.is_first_col():
            axes.set_ylabel("Surprisal (bits)")
    names = [plotting.wrapped(name or NO_CONDITION, 20) for name in lines]
    for text in figure.legend(lines.values(), names, loc="outside right upper").get_texts():
        text.set_parse_math(False)
    plotting.note(figure, f"Means over {unit}s, with 95% confidence intervals, cut at 0.")
    return figure


@plotting.styled
def sentences_figure(sentences: pd.DataFrame, *, is_sample: bool) -> Figure:
    """A row per model and condition, with a dot for each run or sentence."""
    sentences = sentences.dropna(subset="log_probability")
    if sentences.groupby(["model", "condition"]).ngroups > _MOST_ROWS:
        sentences = sentences.assign(condition="all conditions")
    rows = list(sentences.groupby(["model", "condition"], sort=False))
    colours = dict(zip(sentences["model"].unique(), cycle((plotting.BLUE, plotting.GREEN))))
    unit = "run" if is_sample else "sentence"
    figure = Figure(figsize=(plotting.PAGE, 0.9 + 0.25 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for place, ((model, _), cell) in enumerate(rows):
        values = cell.groupby(unit)["log_probability"].mean().to_numpy()
        plotting.dot_row(axes, place, values, colours[model])
        axes.vlines(values.mean(), place - 0.4, place + 0.4, color="black", zorder=4)
    axes.set_xlabel("Log probability of the sentence")
    axes.grid(axis="x", color="#eee")
    plotting.name_rows(axes, [", ".join(filter(None, names)) for names, _ in rows], 70)
    plotting.note(figure, f"A dot is a {unit}, and a line the mean.")
    return figure
