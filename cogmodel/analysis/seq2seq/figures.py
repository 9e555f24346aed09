"""Figures of seq2seq runs."""

import textwrap

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from cogmodel.analysis import plotting
from cogmodel.analysis.seq2seq.tables import Seq2SeqTables
from cogmodel.analysis.seq2seq.text import model_name
from cogmodel.models.architecture import GIVEN_THE_TREE

_NAME_WIDTH = 40
_PANELS = {
    "test_full": ("Test: full sentence", plotting.BLUE),
    "gen_key": ("Gen: first word or main verb", plotting.ORANGE),
}
_CONTROL_PANELS = {
    "gen_full": ("Gen: full sentence", plotting.GREEN),
    "control_full": ("… given the move-first tree", plotting.PINK),
}


@plotting.styled
def scores_figure(results: Seq2SeqTables) -> Figure:
    """A row per condition: its runs as dots, their median, and the published median."""
    conditions = list(results.summary.groupby("condition", sort=False))
    medians = results.medians.set_index(["condition", "measure"])
    shown = _PANELS | (_CONTROL_PANELS if results.summary["control_full"].notna().any() else {})
    names = [_title(results, name) for name, _ in conditions]
    height = 1.2 + plotting.rows_height(names, _NAME_WIDTH)
    figure = Figure(figsize=(plotting.PAGE, height), layout="constrained")
    panels = figure.subplots(1, len(shown), sharey=True)
    for axes, (measure, (title, colour)) in zip(panels, shown.items(), strict=True):
        for y, (name, runs) in enumerate(conditions):
            if (name, measure) not in medians.index:
                continue
            row = medians.loc[name, measure]
            plotting.dot_row(axes, y, runs[measure].dropna().to_numpy(), colour)
            axes.plot([row.low, row.high], [y, y], "k", lw=1.2)
            axes.plot(row["median"], y, "k|", ms=9)
            axes.plot(row.published, y, **plotting.PUBLISHED)
        plotting.row_axes(axes, 1, textwrap.fill(title, 64 // len(shown)))
        axes.set_xticks([0, 0.5, 1], ["0", ".5", "1"])
    plotting.name_rows(panels[0], names, _NAME_WIDTH)
    key = [
        Line2D([], [], marker="o", ms=4, color=plotting.GREY, ls="none", label="run"),
        Line2D([], [], marker="|", ms=10, color="black", label="median, 95% interval"),
    ]
    if medians["published"].notna().any():
        key.append(Line2D([], [], label="published median", **plotting.PUBLISHED))
    figure.legend(handles=key, loc="outside upper right", ncols=3)
    return _with_note(figure, results)


@plotting.styled
def curves_figure(results: Seq2SeqTables) -> Figure:
    """A panel per condition, with a line per run for dev and for gen accuracy."""
    conditions = list(results.curves.groupby("condition", sort=False))
    columns = min(len(conditions), 3 if len(conditions) < 10 else 4)
    rows = -(-len(conditions) // columns)
    size = (plotting.PAGE if columns > 1 else plotting.COLUMN, 0.6 + 1.6 * rows)
    figure = Figure(figsize=size, layout="constrained")
    panels = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
    lines = {
        "dev_full": ("dev: full sentence", plotting.BLUE),
        "gen_key": ("gen: key word", plotting.ORANGE),
    }
    for axes, (name, checks) in zip(panels, conditions, strict=False):
        for measure, (_, colour) in lines.items():
            by_run = checks.pivot(index="updates", columns="run", values=measure)
            alpha = max(0.15, by_run.shape[1] ** -0.5)
            axes.plot(
                by_run, color=colour, alpha=alpha, lw=1, marker="." if len(by_run) == 1 else ""
            )
        axes.set_title(
            textwrap.fill(_title(results, name), 100 // max(columns, 2) - 2),
            size=7,
            parse_math=False,
        )
        axes.set(xlim=(0, None), ylim=(-0.03, 1.03))
        axes.set_xlabel("Updates", size=7)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    for axes in panels[len(conditions) :]:
        axes.remove()
    key = [Line2D([], [], color=colour, label=label) for label, colour in lines.values()]
    figure.legend(handles=key, loc="outside upper right", ncols=2)
    return _with_note(figure, results)


def _title(results: Seq2SeqTables, name: str) -> str:
    condition = results.conditions[name]
    return f"{condition['task']}: {model_name(condition)}"


def _with_note(figure: Figure, results: Seq2SeqTables) -> Figure:
    if results.summary["given_target_tree"].any():
        plotting.note(figure, f"* {GIVEN_THE_TREE}")
    return figure
