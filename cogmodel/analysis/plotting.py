"""The look that all figures share."""

import textwrap
from collections.abc import Callable, Sequence
from functools import partial, wraps
from typing import Any, ParamSpec

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogmodel.analysis.formats import for_notebook
from cogmodel.analysis.stats.intervals import mean_margin

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#888"
READING_COLOURS = {"hierarchical": BLUE, "linear": ORANGE}
PUBLISHED: dict[str, Any] = {
    "marker": "D",
    "markersize": 4,
    "markerfacecolor": "white",
    "color": "black",
    "linestyle": "none",
    "clip_on": False,
    "zorder": 5,
}

COLUMN, PAGE = 3.3, 6.5
"""The widths in inches of one journal column, and of a page's text."""
NAME_WIDTH = 30
"""The letters on one line of a row's name."""
_TICKS = 7
_STYLE: Any = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "figure.titlesize": 8,
    "figure.labelsize": 8,
    "legend.fontsize": 7,
    "legend.frameon": False,
}
_Arguments = ParamSpec("_Arguments")


def styled(draw: Callable[_Arguments, Figure]) -> Callable[_Arguments, Figure]:
    """Letter a figure so that it is legible at the size at which it is drawn."""

    @wraps(draw)
    def drawn(*arguments: _Arguments.args, **options: _Arguments.kwargs) -> Figure:
        with rc_context(_STYLE):
            figure = draw(*arguments, **options)
        for axes in figure.axes:
            axes.tick_params(labelsize=_TICKS, width=0.6)
        # Jupyter draws a figure by itself only once pyplot has been used.
        vars(figure)["_repr_png_"] = partial(for_notebook, figure)
        return figure

    return drawn


def panels(
    titles: Sequence[str], height: float, *, sharex: bool = False, sharey: bool = True
) -> tuple[Figure, list[Axes]]:
    """A panel under each title, so many inches high, in rows of up to three or four."""
    rows = -(-len(titles) // (3 if len(titles) < 10 else 4))
    columns = -(-len(titles) // rows)
    figure = Figure((PAGE if columns > 1 else COLUMN, 0.6 + height * rows), layout="constrained")
    grid = list(figure.subplots(rows, columns, sharex=sharex, sharey=sharey, squeeze=False).flat)
    for axes, title in zip(grid, titles, strict=False):
        axes.set_title(wrapped(title, 100 // (columns + 1)), size=_TICKS, parse_math=False)
        axes.tick_params(labelbottom=True)
    for axes in grid[len(titles) :]:
        axes.remove()
    return figure, grid[: len(titles)]


def legend(figure: Figure, handles: Sequence[Any], names: Sequence[str], title: str = "") -> None:
    """To the right of the panels. The names may be a user's, so they are never markup."""
    key = figure.legend(handles, [" "] * len(names), loc="outside right center")
    for text, name in zip(key.get_texts(), names, strict=True):
        text.set(text=name, parse_math=False)
    key.set_title(title)
    key.get_title().set(size=_TICKS, parse_math=False)


def marked(figure: Figure, simulated: object) -> Figure:
    """The figure, with a title that says so if it shows simulated participants."""
    if simulated:
        figure.suptitle("Includes simulated participants", size=7, color="#555")
    return figure


def note(figure: Figure, text: str) -> None:
    """A remark below a figure."""
    width = round(18 * figure.get_figwidth())
    figure.supxlabel(textwrap.fill(text, width), size=_TICKS, color="#555")


def percent_axes(axes: Axes, label: str) -> None:
    """Give a panel the scale 0 to 100."""
    axes.set(ylim=(-3, 103), ylabel=label)
    axes.spines["left"].set_bounds(0, 100)
    axes.grid(axis="y", color="#eee")


def dots(axes: Axes, x: float, values: np.ndarray, colour: str, width: float) -> None:
    """One dot per value around `x`, spread sideways so that equal values show."""
    axes.scatter(x + width * _spread(values), values, **_dot_style(values, colour))


def dot_row(axes: Axes, y: float, values: np.ndarray, colour: str, height: float = 0.6) -> None:
    """One dot per value along a row."""
    axes.scatter(values, y + height * _spread(values), **_dot_style(values, colour))


def row_axes(axes: Axes, most: float, label: str) -> None:
    """Give a panel of rows a scale from 0 to `most`."""
    axes.set(xlim=(-0.03 * most, 1.03 * most), xlabel=label)
    axes.grid(axis="x", color="#eee")


def name_rows(axes: Axes, names: Sequence[str], width: int) -> None:
    """Label the rows from the top down. The names may be a user's, so they are never markup."""
    labels = [wrapped(name, width) for name in names]
    axes.set_yticks(range(len(names)), labels, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)


def wrapped(name: str, width: int) -> str:
    """A name on several lines. Details in parentheses get their own if the whole does not fit."""
    parts = [name] if len(name) <= width else name.replace(" (", "\n(", 1).split("\n")
    return "\n".join(textwrap.fill(part, width) for part in parts)


def rows_height(names: Sequence[str], width: int) -> float:
    """The inches that rows need for their wrapped names."""
    lines = max((wrapped(name, width).count("\n") + 1 for name in names), default=1)
    return len(names) * (0.08 + 0.11 * lines)


def mean_row(
    axes: Axes,
    y: float,
    values: np.ndarray,
    colour: str,
    height: float = 0.7,
    least: float = 0,
    most: float = 100,
) -> None:
    """A dot per value along a row, under their mean and its 95% interval, cut at the bounds."""
    if len(values):
        dot_row(axes, y, values, colour, 0.85 * height)
        mean, margin = values.mean(), mean_margin(values)
        axes.plot(np.clip([mean - margin, mean + margin], least, most), [y, y], "k", lw=1, zorder=4)
        axes.plot([mean, mean], [y - height / 2, y + height / 2], "k", lw=1, zorder=4)


def _spread(values: np.ndarray) -> np.ndarray:
    return (np.arange(len(values)) * 0.618034 + 0.5) % 1 - 0.5


def _dot_style(values: np.ndarray, colour: str) -> dict[str, Any]:
    size, alpha = (8, 0.7) if len(values) <= 40 else (4, 0.4)
    return {"s": size, "color": colour, "alpha": alpha, "linewidths": 0, "zorder": 3}


def bar_with_dots(axes: Axes, x: float, values: np.ndarray, colour: str, width: float) -> None:
    """The mean as a bar with its 95% interval, under one dot per participant or run."""
    if len(values):
        axes.bar(x, values.mean(), width, color=colour, alpha=0.3, linewidth=0)
        dots(axes, x, values, colour, 0.8 * width)
        axes.hlines(values.mean(), x - width / 2, x + width / 2, color="black", lw=1.2, zorder=4)
        ends = values.mean() + np.array([-1, 1]) * mean_margin(values)
        axes.plot([x, x], ends.clip(0, 100), "k", lw=1.2, zorder=4)
