"""Figures of seq2seq runs."""

import math
import textwrap
from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from cogmodel.analysis import plotting
from cogmodel.analysis.seq2seq.tables import PERPLEXITIES, Seq2SeqTables
from cogmodel.analysis.seq2seq.text import control_caveats, model_name, share_in_percent
from cogmodel.models.architecture import GIVEN_THE_TREE

_NAME_WIDTH = 40
_PANELS = {
    "dev_full": ("Dev: full sentence", plotting.BLUE),
    "test_full": ("Test: full sentence", plotting.BLUE),
    "gen_key": ("Gen: key word", plotting.ORANGE),
    "gen_linear": ("Gen: the linear rule's word", plotting.PINK),
    "gen_full": ("Gen: full sentence", plotting.GREEN),
    "control_full": ("… given the linear tree", plotting.PINK),
    "dev_perplexity": ("Dev: perplexity", plotting.BLUE),
    "test_perplexity": ("Test: perplexity", plotting.BLUE),
    "gen_perplexity": ("Gen: perplexity", plotting.ORANGE),
}
_CURVES = {"dev_full": plotting.BLUE, "gen_key": plotting.ORANGE, "dev_perplexity": plotting.GREEN}
_COLOURS = (plotting.ORANGE, plotting.BLUE, plotting.GREEN, plotting.PINK, plotting.GREY)
_MARKERS = "osD^v<"


@plotting.styled
def scores_figure(results: Seq2SeqTables) -> Figure:
    """A row per condition: its runs as dots, their median, and the published median."""
    conditions = list(results.summary.groupby("condition", sort=False))
    medians = results.medians.set_index(["condition", "measure"])
    shown = {measure: _PANELS[measure] for measure in _shown(results)}
    names = [_title(results, name) for name, _ in conditions]
    caveats = control_caveats(results)
    height = 1.2 + plotting.rows_height(names, _NAME_WIDTH) + 0.2 * len(caveats)
    figure = Figure(figsize=(plotting.PAGE, height), layout="constrained")
    panels = figure.subplots(1, len(shown), sharey=True, squeeze=False)[0]
    for axes, (measure, (title, colour)) in zip(panels, shown.items(), strict=True):
        for y, (name, runs) in enumerate(conditions):
            if (name, measure) not in medians.index:
                continue
            if medians.loc[(name, measure), "runs"] == 0:
                note = {"ha": "center", "va": "center", "color": plotting.GREY, "size": 7}
                axes.text(0.5, y, "not scored", **note)
                continue
            row = medians.loc[name, measure]
            plotting.dot_row(axes, y, runs[measure].dropna().to_numpy(), colour)
            axes.plot([row.low, row.high], [y, y], "k", lw=1.2)
            axes.plot(row["median"], y, "k|", ms=9)
            axes.plot(row.published, y, **plotting.PUBLISHED)
        label = textwrap.fill(title, 64 // len(shown))
        if measure in PERPLEXITIES:
            finite = (value for value in results.summary[measure] if math.isfinite(value))
            plotting.row_axes(axes, 1.1 * max(finite, default=1), label)
        else:
            plotting.row_axes(axes, 1, label)
            axes.set_xticks([0, 0.5, 1], ["0", ".5", "1"])
    plotting.name_rows(panels[0], names, _NAME_WIDTH)
    key = [
        Line2D([], [], marker="o", ms=4, color=plotting.GREY, ls="none", label="run"),
        Line2D([], [], marker="|", ms=10, color="black", label="median, 95% interval"),
    ]
    if medians["published"].notna().any():
        key.append(Line2D([], [], label="published median", **plotting.PUBLISHED))
    figure.legend(handles=key, loc="outside upper right", ncols=3)
    return _with_note(figure, results.summary, *caveats)


@plotting.styled
def curves_figure(results: Seq2SeqTables) -> Figure:
    """A panel per condition, with a line per run for dev and for gen accuracy."""
    conditions = list(results.curves.groupby("condition", sort=False))
    lines = {m: line for m, line in _CURVES.items() if _has(results.curves, m)}
    titles = [_title(results, name) for name, _ in conditions]
    figure, panels = plotting.panels(titles, 1.6, sharey="dev_perplexity" not in lines)
    for axes, (_, checks) in zip(panels, conditions, strict=True):
        for measure, colour in lines.items():
            by_run = checks.pivot(index="updates", columns="run", values=measure)
            alpha = max(0.15, by_run.shape[1] ** -0.5)
            axes.plot(
                by_run, color=colour, alpha=alpha, lw=1, marker="." if len(by_run) == 1 else ""
            )
        axes.set(
            xlim=(0, None), ylim=(0, None) if _has(checks, "dev_perplexity") else (-0.03, 1.03)
        )
        axes.set_xlabel("Updates", size=7)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    key = [Line2D([], [], color=colour, label=_PANELS[m][0]) for m, colour in lines.items()]
    figure.legend(handles=key, loc="outside upper right", ncols=3)
    return _with_note(figure, results.summary)


def sweeps(results: Seq2SeqTables) -> dict[str, pd.DataFrame]:
    """The scored runs of each task and model that has several shares, by its name."""
    if "unambiguous_share" not in results.summary:
        return {}
    names = {}
    for name, condition in results.conditions.items():
        undosed = {k: v for k, v in condition.items() if k != "label"} | {"unambiguous_share": 0}
        names[name] = f"{condition['task']}: {model_name(undosed)}"
    scored = results.summary.dropna(subset="gen_key")
    groups = scored.groupby(scored["condition"].map(names), sort=False)
    return {str(name): runs for name, runs in groups if runs["unambiguous_share"].nunique() > 1}


@plotting.styled
def dose_figure(results: Seq2SeqTables) -> Figure:
    """How generalization responds to the share of unambiguous sentences: a line per sweep."""
    models = sweeps(results)
    shares = sorted({share for runs in models.values() for share in runs["unambiguous_share"]})
    figure = Figure(figsize=(plotting.PAGE, 2.5 + 0.16 * len(models)), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for axes, measure in zip(panels, ["gen_key", "test_full"], strict=True):
        styles = zip(models.values(), cycle(_COLOURS), cycle(_MARKERS))
        for place, (runs, colour, marker) in enumerate(styles):
            shift = 0.4 * ((place + 0.5) / len(models) - 0.5)
            by_place = runs.groupby(runs["unambiguous_share"].map(shares.index) + shift)[measure]
            for x, scores in by_place:
                plotting.dots(axes, x, scores.to_numpy(), colour, 0.2 / len(models))
            axes.plot(by_place.median(), color=colour, lw=1.2, marker=marker, ms=4, mfc="white")
        rotation = 45 if len(shares) > 7 else 0
        axes.set_xticks(range(len(shares)), map(share_in_percent, shares), rotation=rotation)
        axes.set(
            title=_PANELS[measure][0],
            xlabel="Unambiguous share of the training set",
            ylim=(-0.03, 1.03),
        )
        axes.grid(axis="y", color="#eee")
    panels[0].set_ylabel("Accuracy")
    legend = figure.legend(panels[0].lines, models, loc="outside upper center")
    for text in legend.get_texts():
        text.set_parse_math(False)
    return _with_note(figure, pd.concat(models.values()))


def _shown(results: Seq2SeqTables) -> list[str]:
    """The measures that get a panel. Whole gen sentences do for a control, or if no word does."""
    summary, scored = results.summary, set(results.medians.query("runs > 0")["measure"])
    shown = [measure for measure in _PANELS if measure in scored]
    keyless = summary["gen_key"].isna() & summary["gen_full"].notna()
    if "gen_full" in shown and "control_full" not in shown and not keyless.any():
        shown.remove("gen_full")
    return shown or ["test_full", "gen_key"]


def _has(table: pd.DataFrame, column: str) -> bool:
    return column in table and bool(table[column].notna().any())


def _title(results: Seq2SeqTables, name: str) -> str:
    condition = results.conditions[name]
    return f"{condition['task']}: {model_name(condition)}"


def _with_note(figure: Figure, runs: pd.DataFrame, *caveats: str) -> Figure:
    if runs["given_target_tree"].any():
        plotting.note(figure, " ".join([f"* {GIVEN_THE_TREE}", *caveats]))
    return figure
