"""Phrase results as a figure like Figure 3 of Coopmans et al. (2021)."""

from collections.abc import Callable
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from cogmodel.analysis import plotting
from cogmodel.analysis.phrase.labels import condition_label, model_in_words
from cogmodel.analysis.phrase.tables import PhraseTables
from cogmodel.analysis.plotting import PUBLISHED, READING_COLOURS
from cogmodel.analysis.stats.intervals import mean_margin
from stimuli.phrase.designs import GENERALIZATIONS
from stimuli.phrase.items import LAB_TEST

_INPUT_COLOURS = {
    "one-hot": plotting.BLUE,
    "word2vec": plotting.GREEN,
    "word2vec-reduced": plotting.PINK,
    "baseline": plotting.GREY,
}
_MOST_IN_A_COLUMN = 6
_NAME_WIDTH = 30
_MOST_LEVEL_TICKS = 6
_Panel = Callable[[Axes, pd.DataFrame, PhraseTables], None]


@plotting.styled
def phrase_figure(results: PhraseTables) -> Figure:
    """A panel for each study in the folder."""
    runs = results.summary
    shown_to_people = runs["test"] == (
        LAB_TEST if (runs["study"] == "human").any() else "divergent"
    )
    wanted: list[tuple[_Panel, pd.DataFrame]] = [
        (_learning_curve, runs[runs["study"] == "learning-curve"]),
        (_readings, runs[shown_to_people]),
        (_generalization, runs[runs["study"] == "generalization"]),
    ]
    panels = [(draw, rows) for draw, rows in wanted if not rows.empty]
    heights = [_height(draw, rows, results) for draw, rows in panels]
    narrow = len(panels) == 1 and runs["condition"].nunique() <= _MOST_IN_A_COLUMN
    size = (plotting.COLUMN if narrow else plotting.PAGE, 0.3 + sum(heights))
    figure = Figure(figsize=size, layout="constrained")
    grid = [
        part.subplots()
        for part in figure.subfigures(len(panels), 1, False, height_ratios=heights).flat
    ]
    for letter, axes, (draw, rows) in zip("ABC", grid, panels, strict=False):
        draw(axes, rows, results)
        if len(panels) > 1:
            axes.set_title(letter, loc="left", weight="bold")
    plotting.note(
        figure, "Dots are runs; black lines are means and 95% intervals, cut at 0 and 100."
    )
    return figure


def _height(draw: _Panel, runs: pd.DataFrame, results: PhraseTables) -> float:
    if draw is _readings:
        return 1.1 + 1.3 * plotting.rows_height(_labels(runs, results), _NAME_WIDTH)
    return 2.7


def _labels(runs: pd.DataFrame, results: PhraseTables) -> list[str]:
    return [condition_label(results.conditions[name]) for name in runs["condition"].unique()]


def _learning_curve(axes: Axes, runs: pd.DataFrame, results: PhraseTables) -> None:
    sizes = sorted(runs["train_size"].unique())
    width = max(sizes[-1] - sizes[0], 100) / 25
    markers = dict(zip(runs["model"].unique(), cycle(["", "s", "^", "x", "*"])))
    for (training, name, model), curve in runs.groupby(["training", "input", "model"], sort=False):
        colour, by_size = _INPUT_COLOURS[name], curve.groupby("train_size")[training]
        style = "-" if training == "hierarchical" else "--"
        label = ", ".join([training, name, *_named(model, results)])
        axes.plot(by_size.mean(), style + markers[model], color=colour, label=label, ms=5)
        intervals = by_size.agg(mean_margin)
        axes.errorbar(intervals.index, by_size.mean(), intervals, fmt="_", color="black", zorder=4)
        for size, cell in curve.groupby("train_size"):
            plotting.dots(axes, size, cell[training].to_numpy(), colour, width)
            for mean in _published(cell, training, results):
                axes.plot(size, mean, label="published", **PUBLISHED)
    plotting.percent_axes(axes, "Correct answers (%)")
    axes.set_xlabel("Training trials")
    axes.set_title("Unambiguous training")
    _legend(axes, [])


def _readings(axes: Axes, runs: pd.DataFrame, results: PhraseTables) -> None:
    for y, (_, cell) in enumerate(runs.groupby("condition", sort=False)):
        for offset, (reading, colour) in zip((-0.2, 0.2), READING_COLOURS.items(), strict=True):
            scores = cell[reading].dropna()
            axes.barh(y + offset, scores.mean(), 0.36, color=colour, alpha=0.3, linewidth=0)
            plotting.mean_row(axes, y + offset, scores.to_numpy(), colour, height=0.36)
            for mean in _published(cell, reading, results):
                axes.plot(mean, y + offset, label="published", **PUBLISHED)
    plotting.row_axes(axes, 100, "Answers (%)")
    plotting.name_rows(axes, _labels(runs, results), _NAME_WIDTH)
    lab = (runs["test"] == LAB_TEST).all()
    axes.set_title("Test “lab”: the lab's items" if lab else "Divergent trials")
    _legend(axes, [Patch(color=c, label=r) for r, c in READING_COLOURS.items()])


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
        for (*_, compared), score in zip(
            results.contrasts(), results.anova["constant_score"], strict=True
        )
        for condition in compared["condition"].unique()
    }
    x, centres, labels = 0.0, [], []
    for (test, size, model), group in runs.groupby(["test", "train_size", "model"], sort=False):
        start = x
        for name, cell in group.groupby("input", sort=False):
            plotting.bar_with_dots(
                axes, x, cell["hierarchical"].to_numpy(), _INPUT_COLOURS[name], 0.8
            )
            for mean in _published(cell, "hierarchical", results):
                axes.plot(x + 0.25, mean, label="published", **PUBLISHED)
            x += 1
        ends, level = [start - 0.5, x - 0.5], [constants[group["condition"].iloc[0]]] * 2
        axes.plot(ends, level, "k:", lw=1, label="best constant answer")
        centres.append((start + x - 1) / 2)
        labels.append("\n".join([*_named(model, results), test, f"{size} trials"]))
        x += 0.7
    plotting.percent_axes(axes, "Hierarchical answers (%)")
    axes.set_xticks(centres, labels, rotation=90 if len(labels) > _MOST_LEVEL_TICKS else 0)
    axes.set_title(f"Generalization to “{results.novel_phrase}”")
    inputs = [Patch(color=_INPUT_COLOURS[name], label=name) for name in runs["input"].unique()]
    _legend(axes, inputs)


def _published(cell: pd.DataFrame, measure: str, results: PhraseTables) -> pd.Series:
    row = results.means.merge(cell[["condition", "test"]].head(1).assign(measure=measure))
    return row["published_mean"].dropna()


def _legend(axes: Axes, patches: list[Patch]) -> None:
    """Below the panel, where it hides nothing."""
    handles = {h.get_label(): h for h in [*patches, *axes.get_legend_handles_labels()[0]]}
    entries = sorted(handles.values(), key=lambda handle: handle.get_label() == "published")
    columns = 2 if axes.figure.bbox.width < plotting.PAGE * axes.figure.dpi else 3
    axes.figure.legend(handles=entries, loc="outside lower center", ncols=columns)


def _named(model: str, results: PhraseTables) -> list[str]:
    """A model's part in a label, which is none if the folder has only the paper's."""
    if (results.summary["model"] == "lstm").all():
        return []
    return [model_in_words(model).removeprefix("model ").removesuffix(" model")]
