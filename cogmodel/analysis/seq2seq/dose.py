"""How generalization responds to the share of unambiguous sentences in training."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import plotting
from cogmodel.analysis.seq2seq.tables import Seq2SeqTables
from cogmodel.analysis.seq2seq.text import model_name, share_in_percent
from cogmodel.models.architecture import GIVEN_THE_TREE

CAPTION = (
    "Accuracy by the share of training sentences that tell the two rules apart. Dots are runs, and "
    "lines join their medians. The shares are evenly spaced, whatever their values. The test and "
    "gen sets are the same at every share, and none of their inputs is trained on."
)
_PANELS = {"gen_key": "Gen: key word", "test_full": "Test: full sentence"}
_COLOURS = (plotting.ORANGE, plotting.BLUE, plotting.GREEN, plotting.PINK, plotting.GREY)
_MARKERS = "osD^v<"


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
def dose_figure(models: dict[str, pd.DataFrame]) -> Figure:
    """A line for each of the `sweeps`."""
    shares = sorted({share for runs in models.values() for share in runs["unambiguous_share"]})
    figure = Figure(figsize=(plotting.PAGE, 2.5 + 0.16 * len(models)), layout="constrained")
    panels = figure.subplots(1, len(_PANELS), sharey=True)
    for axes, (measure, title) in zip(panels, _PANELS.items(), strict=True):
        styles = zip(models.values(), cycle(_COLOURS), cycle(_MARKERS))
        for place, (runs, colour, marker) in enumerate(styles):
            shift = 0.4 * ((place + 0.5) / len(models) - 0.5)
            by_place = runs.groupby(runs["unambiguous_share"].map(shares.index) + shift)[measure]
            for x, scores in by_place:
                plotting.dots(axes, x, scores.to_numpy(), colour, 0.2 / len(models))
            axes.plot(by_place.median(), color=colour, lw=1.2, marker=marker, ms=4, mfc="white")
        rotation = 45 if len(shares) > 7 else 0
        axes.set_xticks(range(len(shares)), map(share_in_percent, shares), rotation=rotation)
        axes.set(title=title, xlabel="Unambiguous share of the training set", ylim=(-0.03, 1.03))
        axes.grid(axis="y", color="#eee")
    panels[0].set_ylabel("Accuracy")
    legend = figure.legend(panels[0].lines, models, loc="outside upper center")
    for text in legend.get_texts():
        text.set_parse_math(False)
    if any(runs["given_target_tree"].any() for runs in models.values()):
        plotting.note(figure, f"* {GIVEN_THE_TREE}")
    return figure
