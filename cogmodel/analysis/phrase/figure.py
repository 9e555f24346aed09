"""Phrase results as a figure like Figure 3 of Coopmans et al. (2021)."""

from collections.abc import Callable
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from cogmodel.analysis import plotting
from cogmodel.analysis.phrase.tables import PhraseTables
from cogmodel.analysis.phrase.text import model_in_words
from cogmodel.analysis.plotting import PUBLISHED, READING_COLOURS
from cogmodel.analysis.stats.intervals import mean_margin
from stimuli.phrase.designs import GENERALIZATIONS

_INPUT_COLOURS = {
    "one-hot": plotting.BLUE,
    "word2vec": plotting.GREEN,
    "word2vec-reduced": plotting.PINK,
    "baseline": plotting.GREY,
}
_Panel = Callable[[Axes, pd.DataFrame, PhraseTables], None]


def phrase_figure(results: PhraseTables) -> Figure:
    """A panel for each study in the folder."""
    runs = results.summary
    shown_to_people = runs["test"] == ("lab" if (runs["study"] == "human").any() else "divergent")
    wanted: list[tuple[_Panel, pd.DataFrame]] = [
        (_learning_curve, runs[runs["study"] == "learning-curve"]),
        (_readings, runs[shown_to_people]),
        (_generalization, runs[runs["study"] == "generalization"]),
    ]
    panels = [(draw, rows) for draw, rows in wanted if not rows.empty]
    inches: dict[_Panel, float] = {_learning_curve: 0.0, _readings: 1.15, _generalization: 0.6}
    widths = [max(4.2, 0.8 + inches[draw] * rows["condition"].nunique()) for draw, rows in panels]

    figure = Figure(figsize=(max(sum(widths), 6), 4.8), layout="constrained")
    grid = figure.subplots(1, len(panels), width_ratios=widths, squeeze=False)[0]
    for letter, axes, (draw, rows) in zip("ABC", grid, panels, strict=False):
        draw(axes, rows, results)
        if len(panels) > 1:
            axes.set_title(letter, loc="left", weight="bold", pad=22)
    figure.supxlabel(
        f"Dots are runs; black lines are means and 95% intervals. "
        f"Design: {results.manifest.settings['design']}.",
        size=9,
        color="#555",
    )
    return figure


def _learning_curve(axes: Axes, runs: pd.DataFrame, results: PhraseTables) -> None:
    sizes = sorted(runs["train_size"].unique())
    width = max(sizes[-1] - sizes[0], 100) / 25
    markers = dict(zip(runs["model"].unique(), cycle(["", "s", "^", "x", "*"])))
    for (training, name, model), curve in runs.groupby(["training", "input", "model"], sort=False):
        colour, by_size = _INPUT_COLOURS[name], curve.groupby("train_size")[training]
        style = "-" if training == "hierarchical" else "--"
        label = ", ".join([training, name, *_named(model, results)])
        axes.plot(by_size.mean(), style + markers[model], color=colour, label=label, ms=9)
        intervals = by_size.agg(mean_margin)
        axes.errorbar(intervals.index, by_size.mean(), intervals, fmt="_", color="black", zorder=4)
        for size, cell in curve.groupby("train_size"):
            plotting.dots(axes, size, cell[training].to_numpy(), colour, width)
            _published(axes, size, cell, training, results)
    plotting.percent_axes(axes, "Correct on target-present trials (%)")
    axes.set_xlabel("Training trials")
    axes.set_title("Unambiguous training")
    _legend(axes, [], "lower right")


def _readings(axes: Axes, runs: pd.DataFrame, results: PhraseTables) -> None:
    labels = []
    for x, (_, cell) in enumerate(runs.groupby("condition", sort=False)):
        for offset, (reading, colour) in zip((-0.2, 0.2), READING_COLOURS.items(), strict=True):
            plotting.bar_with_dots(
                axes, x + offset, cell[reading].dropna().to_numpy(), colour, 0.36
            )
            _published(axes, x + offset + 0.1, cell, reading, results)
        first = cell.iloc[0]
        share = f" {100 * first.ambiguous_share:g}%" if first.training == "mixed" else ""
        training = "random labels" if first.input == "baseline" else f"{first.training}{share}"
        lines = [training, f"{first.train_size} trials", _wrapped(first.input)]
        labels.append("\n".join([*_named(first.model, results), *lines]))
    plotting.percent_axes(axes, "Answers (%)")
    axes.set_xticks(range(len(labels)), labels, size=9)
    axes.set_xlim(-0.6, len(labels) - 0.4)
    lab = (runs["test"] == "lab").all()
    axes.set_title("The lab's items" if lab else "Divergent trials", pad=22)
    _legend(axes, [Patch(color=c, label=r) for r, c in READING_COLOURS.items()], "above")


def _generalization(axes: Axes, runs: pd.DataFrame, results: PhraseTables) -> None:
    order = {
        name: n
        for n, name in enumerate([*GENERALIZATIONS, *_INPUT_COLOURS, *runs["model"].unique()])
    }
    runs = runs.sort_values(
        ["test", "train_size", "model", "input"],
        key=lambda c: c if c.name == "train_size" else c.map(order),
    )
    constants = {
        condition: score
        for (*_, own), score in zip(
            results.contrasts(), results.anova["constant_score"], strict=True
        )
        for condition in own["condition"].unique()
    }
    x, centres, labels = 0.0, [], []
    for (test, size, model), group in runs.groupby(["test", "train_size", "model"], sort=False):
        start = x
        for name, cell in group.groupby("input", sort=False):
            plotting.bar_with_dots(
                axes, x, cell["hierarchical"].to_numpy(), _INPUT_COLOURS[name], 0.8
            )
            _published(axes, x + 0.25, cell, "hierarchical", results)
            x += 1
        ends, level = [start - 0.5, x - 0.5], [constants[group["condition"].iloc[0]]] * 2
        axes.plot(ends, level, "k:", lw=1, label="best constant answer")
        centres.append((start + x - 1) / 2)
        labels.append("\n".join([*_named(model, results), test, f"{size} trials"]))
        x += 0.7
    plotting.percent_axes(axes, "Hierarchical answers (%)")
    axes.set_xticks(centres, labels)
    axes.set_title("Generalization to $\\it{third\\ red\\ ball}$")
    inputs = [Patch(color=_INPUT_COLOURS[name], label=name) for name in runs["input"].unique()]
    only_lstm = (runs["model"] == "lstm").all()  # Its bars leave room at the top.
    if not only_lstm:
        axes.set_title(axes.get_title(), pad=36)
    _legend(axes, inputs, "upper left" if only_lstm else "above")


def _published(
    axes: Axes, x: float, cell: pd.DataFrame, measure: str, results: PhraseTables
) -> None:
    row = results.means.merge(cell[["condition", "test"]].head(1).assign(measure=measure))
    for mean in row["published_mean"].dropna():
        axes.plot(x, mean, label="published", **PUBLISHED)


def _legend(axes: Axes, patches: list[Patch], place: str) -> None:
    handles = {h.get_label(): h for h in [*patches, *axes.get_legend_handles_labels()[0]]}
    entries = sorted(handles.values(), key=lambda handle: handle.get_label() == "published")
    above = {"loc": "lower center", "bbox_to_anchor": (0.5, 0.97), "ncols": 3}
    axes.legend(
        handles=entries,
        frameon=False,
        fontsize=9,
        **(above if place == "above" else {"loc": place}),
    )


def _named(model: str, results: PhraseTables) -> list[str]:
    """A model's part in a label, which is none if the folder has only the paper's."""
    if (results.summary["model"] == "lstm").all():
        return []
    return [model_in_words(model).removeprefix("model ").removesuffix(" model")]


def _wrapped(name: str) -> str:
    return name.replace("-reduced", "-\nreduced")
