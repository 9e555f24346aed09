"""Each group as a whole: what it answered, and how it scored."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.paradigm import Paradigm
from cogmodel.analysis.plotting import NAME_WIDTH, marked
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Part, Table, number_in
from cogmodel.analysis.sections.materials import Materials, items_in_words, materials_of
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE


class ShownGroup(NamedTuple):
    """A group, or the `part` of it that a paired test uses, with its rows of `scores`."""

    group: str
    part: str
    members: pd.DataFrame


class Scores(NamedTuple):
    """The groups' scores, and the texts behind them."""

    groups: Groups
    paradigm: Paradigm
    described: pd.DataFrame
    shown: list[ShownGroup]
    materials: Materials
    compared: str
    """``48 items`` or ``256 texts``."""
    trained_on_some: bool
    glosses: list[str]


def scores_of(comparison: Comparison) -> Scores:
    """On the measures of the paradigm."""
    models = comparison.models
    return Scores(
        comparison.groups,
        comparison.paradigm,
        comparison.described,
        shown_groups(comparison),
        materials_of(comparison),
        compared=apa.counted(len(comparison.items), comparison.text_noun),
        trained_on_some=any(model.answers["trained_on"].any() for model in models),
        glosses=list(dict.fromkeys(model.gloss for model in models if model.gloss)),
    )


def shown_groups(comparison: Comparison) -> list[ShownGroup]:
    """Each group with exactly the members on whom it is tested.

    If some missed a session, a group can have other members in each of its tests.
    """
    answered = {group for group, of in comparison.answers_of.items() if len(of.trials)}
    shown = []
    for group, scores in comparison.scores.groupby("group", sort=False):
        members = scores.dropna(subset="participant")
        partners = {
            other: frozenset(comparison.recurring[pair])
            for pair in comparison.paired
            for one, other in (pair, pair[::-1])
            if one == group
        }
        everyone = frozenset(members["participant"])
        parts = {ids: f"those also in “{other}”" for other, ids in partners.items()}
        if not partners or answered - {group, *partners} or everyone in parts:
            parts = {everyone: ""} | {ids: part for ids, part in parts.items() if ids != everyone}
        for ids, part in parts.items():
            of_part = members[members["participant"].isin(ids)]
            shown.append(ShownGroup(group, part if len(parts) > 1 else "", of_part))
    return shown


def scores_part(scores: Scores, on_models: str = "") -> Part:
    """`on_models` is a sentence on what a model's score is."""
    groups, measure = scores.groups, scores.paradigm.measure
    drawn = [row for row in scores.shown if row.group not in groups.baselines] or scores.shown
    caption = [
        f"{measure.noun.capitalize()} on the {scores.compared} that are compared. A dot is a "
        "participant or a model's run, and black lines are means and 95% intervals."
        f"{measure.unit.cut_note(scores.described)}",
        *scores.glosses,
    ]
    figure = CaptionedFigure("scores", " ".join(caption), _figure(scores._replace(shown=drawn)))
    return Part([_overview(scores)], [figure, _table(scores)], _methods(scores, on_models))


def people_in_title(groups: Groups) -> str:
    """What all groups of people together are called."""
    if groups.simulated == set(groups.people):
        return "Simulated participants"
    return "Participants (simulated included)" if groups.simulated else "Participants"


def _overview(scores: Scores) -> str:
    who = people_in_title(scores.groups) if scores.groups.people else "The models"
    return f"{who} were given {items_in_words(scores.materials)}."


def _methods(scores: Scores, on_models: str) -> list[str]:
    groups, sentences = scores.groups, []
    if groups.people:
        sentences.append("Each participant was scored on the texts that they answered.")
    if groups.people and list(groups) != groups.people:
        sentences.append(
            "A model was averaged over the same ones, each weighted as it was among the people "
            "with whom it was compared."
        )
    if scores.trained_on_some:
        sentences.append("A run left out those that it was trained on.")
    return [*sentences, on_models] if on_models and groups.models else sentences


def _table(scores: Scores) -> Table:
    first, *others = scores.paradigm.measures

    def heading(measure: Measure) -> str:
        return measure.axis or measure.name.replace("_", " ").capitalize()

    def interval(group: str, low: float, high: float) -> str:
        is_single = group in scores.groups.single_models
        return "one observation" if is_single else first.unit.interval(low, high)

    columns: dict[str, Cell] = {
        "Group": "group",
        "n": "n",
        f"{scores.paradigm.observation.capitalize()}s each": number_in("trials_each"),
        f"{heading(first)}, M (SD)": lambda r: apa.mean_sd(r.mean, r.sd, first.unit.digits),
        "95% CI": lambda r: interval(r.group, r.low, r.high),
        "Bootstrap 95% CI": lambda r: interval(r.group, r.bootstrap_low, r.bootstrap_high),
    }
    columns |= {f"{heading(one)}, M": number_in(one.name, one.unit.digits) for one in others}
    caption = (
        f"{scores.paradigm.measures_in_words} Each is on its part of the "
        f"{scores.compared}. The bootstrap draws participants and items. "
        f"An interval is {NOT_ESTIMABLE} where scores do not vary."
        f"{first.unit.cut_note(scores.described)}"
    )
    return Table("groups", caption, scores.described, columns)


@plotting.styled
def _figure(scores: Scores) -> Figure:
    """A row per group: its means on the first two measures as a bar, and its members as dots."""
    groups, shown, first = scores.groups, scores.shown, scores.paradigm.measure
    names = [", ".join(filter(None, [groups.label(row.group), row.part])) for row in shown]
    weights = ["bold" if row.group in groups.people else "normal" for row in shown]
    others = scores.paradigm.measures[1:2]  # Only shares of answers add up, and can be stacked.
    measures = [first.name, *(other.name for other in others if first.binary and other.binary)]
    height = 0.75 + max(plotting.rows_height(names, NAME_WIDTH), 0.27 * len(names))
    figure = Figure(figsize=(plotting.COLUMN, height), layout="constrained")
    axes = figure.subplots()
    means = pd.DataFrame([row.members[measures].astype(float).mean() for row in shown])
    start, rows = np.zeros(len(means)), range(len(means))
    for measure, colour in zip(measures, (plotting.BLUE, plotting.ORANGE), strict=False):
        lengths = means[measure].fillna(0).to_numpy()
        axes.barh(rows, lengths, 0.7, start, color=colour, alpha=0.4, lw=0, label=measure)
        start = start + lengths
    (least, most), beside = first.unit.bounds, axes.get_yaxis_transform()
    for y, row in enumerate(shown):
        if len(values := row.members[first.name].dropna().to_numpy(float)):
            plotting.mean_row(axes, y, values, plotting.BLUE, least=least, most=most)
            mean = first.unit.roughly([values.mean()])
            axes.text(1.03, y, mean, transform=beside, va="center", size=7, weight=weights[y])
    plotting.row_axes(axes, most if np.isfinite(most) else max(axes.dataLim.xmax, 1), "")
    if axes.dataLim.xmin < 0:  # As on a scale from -3 to 3.
        axes.autoscale(axis="x")
    figure.supxlabel(first.label, x=0.95, ha="right")
    plotting.name_rows(axes, names, NAME_WIDTH)
    for label, weight in zip(axes.get_yticklabels(), weights, strict=True):
        label.set_fontweight(weight)
    if len(measures) > 1:
        axes.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderpad=0, handlelength=1)
    return marked(figure, groups.simulated)
