"""The look that all figures share."""

import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from cogmodel.analysis.stats.intervals import mean_margin

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, GREY = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#888"
READING_COLOURS = {"hierarchical": BLUE, "linear": ORANGE}
PUBLISHED: dict[str, Any] = {
    "marker": "D",
    "markersize": 5,
    "markerfacecolor": "white",
    "color": "black",
    "linestyle": "none",
    "clip_on": False,
    "zorder": 5,
}


def percent_axes(axes: Axes, label: str) -> None:
    """Give a panel the scale 0 to 100, and drop its frame."""
    axes.set(ylim=(-3, 103), ylabel=label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines["left"].set_bounds(0, 100)
    axes.grid(axis="y", color="#eee")
    axes.set_axisbelow(True)


def dots(axes: Axes, x: float, values: np.ndarray, colour: str, width: float) -> None:
    """One dot per value around `x`, spread sideways so that equal values show."""
    axes.scatter(x + width * _spread(values), values, **_dot_style(values, colour))


def dot_row(axes: Axes, y: float, values: np.ndarray, colour: str) -> None:
    """One dot per value along a row."""
    axes.scatter(values, y + 0.6 * _spread(values), **_dot_style(values, colour))


def row_axes(axes: Axes, most: float, label: str) -> None:
    """Give a panel of rows a scale from 0 to `most`, and drop its frame."""
    axes.set(xlim=(-0.03 * most, 1.03 * most), xlabel=label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", color="#eee")
    axes.set_axisbelow(True)


def name_rows(axes: Axes, names: Sequence[str], width: int) -> None:
    """Label the rows from the top down. The names may be a user's, so they are never markup."""
    labels = [textwrap.fill(name, width) for name in names]
    axes.set_yticks(range(len(names)), labels, size=9, parse_math=False)
    axes.set_ylim(len(names) - 0.4, -0.6)


def _spread(values: np.ndarray) -> np.ndarray:
    return (np.arange(len(values)) * 0.618034 + 0.5) % 1 - 0.5


def _dot_style(values: np.ndarray, colour: str) -> dict[str, Any]:
    size, alpha = (16, 0.7) if len(values) <= 40 else (9, 0.35)
    return {"s": size, "color": colour, "alpha": alpha, "linewidths": 0, "zorder": 3}


def bar_with_dots(axes: Axes, x: float, values: np.ndarray, colour: str, width: float) -> None:
    """The mean as a bar with its 95% interval, under one dot per participant or run."""
    if len(values):
        axes.bar(x, values.mean(), width, color=colour, alpha=0.3, linewidth=0)
        dots(axes, x, values, colour, 0.8 * width)
        axes.hlines(values.mean(), x - width / 2, x + width / 2, color="black", lw=1.2, zorder=4)
        axes.errorbar(x, values.mean(), mean_margin(values), color="black", lw=1.2, zorder=4)
