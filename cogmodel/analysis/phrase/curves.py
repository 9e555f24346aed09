"""Each reading's share in the course of training, as a figure and in words."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import StrMethodFormatter

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.phrase.labels import condition_in_words, condition_label
from cogmodel.analysis.phrase.tables import PhraseTables
from stimuli.io.errors import InputError
from stimuli.phrase.designs import GENERALIZATIONS
from stimuli.phrase.items import LAB_TEST
from stimuli.phrase.trials import reading_name

_COLOURS = plotting.READING_COLOURS | {"by_shape": plotting.PINK, "by_colour": plotting.GREEN}
_TRIALS = {"divergent": "own divergent trials", LAB_TEST: "the item list"}


@plotting.styled
def curves_figure(results: PhraseTables) -> Figure:
    """A panel per condition, with each run's share of each reading under their mean."""
    if results.curves.empty:
        raise InputError(
            f"{results.path} has no checks in training. Repeat the study with --check-every 10."
        )
    conditions = list(_diagnostic_curves(results))
    readings = [reading for reading in _COLOURS if reading in results.curves]
    trials = _TRIALS | dict.fromkeys(GENERALIZATIONS, f"“{results.novel_phrase}”")
    titles = [
        f"{condition_label(results.conditions[name])}\non {trials.get(test, 'own test trials')}"
        for name, test, _ in conditions
    ]
    figure, panels = plotting.panels(titles, 2)
    key = [Line2D([], [], color=_COLOURS[r], label=reading_name(r)) for r in readings]
    marks = []
    for axes, (name, test, checks) in zip(panels, conditions, strict=True):
        for reading in readings:
            by_run = _by_run(checks, reading)
            alpha = max(0.08, 0.6 * by_run.shape[1] ** -0.5)
            axes.plot(by_run, color=_COLOURS[reading], alpha=alpha, lw=0.5)
            axes.plot(by_run.mean(axis=1), color=_COLOURS[reading], lw=1.5, zorder=3)
        if _tells_readings_apart(results, name, test) and (updates := _overtaken_at(checks)):
            marks = [axes.axvline(updates, c="k", ls=":", lw=1, label="hierarchical stays ahead")]
        plotting.percent_axes(axes, "Answers (%)")
        axes.label_outer()
        axes.tick_params(labelbottom=True)
        first_check = checks["updates"][checks["updates"] > 0].min()
        axes.set_xscale("symlog", linthresh=first_check, linscale=0.3)
        axes.set(xlim=(0, checks["updates"].max()), xlabel="Updates")
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.legend(handles=key + marks, loc="outside upper center", ncols=3)
    plotting.note(
        figure, "Thin lines are runs, and thick ones their mean. Updates are on a log scale."
    )
    return figure


def curve_findings(results: PhraseTables) -> Iterator[str]:
    """For each condition, when the linear reading peaked and whether it gave way."""
    for name, test, checks in _diagnostic_curves(results):
        if not _tells_readings_apart(results, name, test):
            continue
        linear = _by_run(checks, "linear").mean(axis=1).dropna()
        if linear.empty:
            continue
        text = (
            f"In the {condition_in_words(results.conditions[name])}, linear answers to "
            f"{'its ' if test == 'divergent' else ''}{_TRIALS[test]} peaked at "
            f"{apa.number(linear.max())}% after {linear.idxmax():,} updates, and ended at "
            f"{apa.number(linear.iloc[-1])}% (n = {checks['run'].nunique()})."
        )
        if updates := _overtaken_at(checks):
            text += f" Hierarchical ones were more common from {updates:,} updates on."
        yield text


def _diagnostic_curves(results: PhraseTables) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Each condition with the test that best tells the readings apart, and its checks on that.

    The item list comes before a hierarchical test, on which *absent* would count as linear.
    """
    preferred = [*GENERALIZATIONS, "divergent", LAB_TEST]
    if results.manifest.settings["study"] == "human":
        preferred = [LAB_TEST]
    for name, checks in results.curves.groupby("condition", sort=False):
        scored = checks.dropna(subset="linear")["test"].unique().tolist()
        test = next(test for test in [*preferred, *scored] if test in scored)
        yield name, test, checks[checks["test"] == test]


def _tells_readings_apart(results: PhraseTables, name: str, test: str) -> bool:
    """A baseline's curves cross by chance, and on other tests *absent* counts as linear."""
    return test in ("divergent", LAB_TEST) and results.conditions[name]["input"] != "baseline"


def _by_run(checks: pd.DataFrame, reading: str) -> pd.DataFrame:
    """A column per run. Runs that were checked less often are joined up, to keep the mean even."""
    by_run = checks.pivot(index="updates", columns="run", values=reading)
    return by_run.interpolate(method="index", limit_area="inside")


def _overtaken_at(checks: pd.DataFrame) -> int | None:
    """The check from which hierarchical answers stay ahead, if linear ones led in training."""
    lead = (_by_run(checks, "hierarchical") - _by_run(checks, "linear")).mean(axis=1)
    lead = lead[lead.index > 0]
    if not (lead < 0).any() or lead.iloc[-1] <= 0:
        return None
    return int(lead.index[lead.index > lead.index[lead <= 0].max()][0])
