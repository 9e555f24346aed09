"""What the figures of people and models share."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from cogmodel.analysis import plotting

NAME_WIDTH = 30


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


def marked(figure: Figure, simulated: object) -> Figure:
    """The figure, with a title that says so if it shows simulated participants."""
    if simulated:
        figure.suptitle("Includes simulated participants", size=7, color="#555")
    return figure
