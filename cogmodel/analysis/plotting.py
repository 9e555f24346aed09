"""The look that all figures share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from scipy import stats

# Okabe and Ito's palette, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, PINK, SKY, GREY = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#888"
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


def mean_interval(values: Sequence[float] | np.ndarray) -> float:
    """Half the width of the 95% interval of a mean; missing for fewer than two values."""
    if len(values) < 2:
        return np.nan
    return stats.t.ppf(0.975, len(values) - 1) * np.std(values, ddof=1) / np.sqrt(len(values))


def dots(axes: Axes, x: float, values: np.ndarray, colour: str, width: float) -> None:
    """One dot per value around `x`, spread sideways so that equal values show."""
    offsets = (np.arange(1, len(values) + 1) * 0.618034 % 1 - 0.5) * width
    alpha = 0.6 if len(values) <= 30 else 0.35
    axes.scatter(x + offsets, values, s=9, color=colour, alpha=alpha, linewidths=0, zorder=3)


def bar_with_dots(axes: Axes, x: float, values: np.ndarray, colour: str, width: float) -> None:
    """The mean as a bar with its 95% interval, under one dot per participant or run."""
    if len(values):
        axes.bar(x, values.mean(), width, color=colour, alpha=0.3, linewidth=0)
        dots(axes, x, values, colour, 0.8 * width)
        axes.hlines(values.mean(), x - width / 2, x + width / 2, color="black", lw=1.2, zorder=4)
        axes.errorbar(x, values.mean(), mean_interval(values), color="black", lw=1.2, zorder=4)
