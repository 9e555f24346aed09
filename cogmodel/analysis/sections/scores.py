"""Each group as a whole: what it answered, and how it scored."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.paradigm import AGENT, Paradigm
from cogmodel.analysis.plotting import NAME_WIDTH, marked
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Part, Table, number_in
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
    texts: pd.DataFrame
    """A row for each that was shown: its `kind`, and whether it is a `control` or `compared`."""
    most_answered: int
    """The most texts that any one person had."""
    trained_on_some: bool
    glosses: list[str]


def scores_of(comparison: Comparison) -> Scores:
    """On the measures of the paradigm."""
    paradigm, shown, models = comparison.paradigm, comparison.shown, comparison.models
    texts = shown.drop_duplicates(paradigm.identity)
    each = shown.drop_duplicates([*AGENT, *paradigm.identity]).groupby(AGENT).size()
    return Scores(
        comparison.groups,
        paradigm,
        comparison.described,
        shown_groups(comparison),
        texts[["kind", "control"]].assign(compared=paradigm.compared(texts, comparison.mode)),
        most_answered=max(each, default=len(texts)),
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


def scores_part(scores: Scores, example: str = "", on_models: str = "") -> Part:
    """The figure may be all that a reader has seen, so its caption explains the task.

    `example` is a sentence that shows an item, and `on_models` one on what a model's score is.
    """
    caption = [
        f"Answers to the {scores.texts['compared'].sum():,} items that are compared. A dot is a "
        "participant or a model's run, and black lines are means and 95% intervals."
        f"{scores.paradigm.measure.unit.cut_note(scores.described)}",
        f"{scores.paradigm.description} {example}".strip(),
        *scores.glosses,
    ]
    figure = CaptionedFigure("scores", " ".join(caption), _figure(scores))
    return Part([], [_introduction(scores, on_models).strip(), figure, _table(scores)])


def people_in_title(groups: Groups) -> str:
    """What all groups of people together are called."""
    if groups.simulated == set(groups.people):
        return "Simulated participants"
    return "Participants (simulated included)" if groups.simulated else "Participants"


def _introduction(scores: Scores, on_models: str) -> str:
    groups, items = scores.groups, items_sentence(scores)
    if not groups.people:
        return f"The models answered {items} {on_models}"
    text = f"{people_in_title(groups)} answered {items}"
    if list(groups) == groups.people:
        return f"{text} Each is scored on those that they answered."
    runs = " A run leaves out those that it was trained on." if scores.trained_on_some else ""
    return (
        f"{text} Each participant is scored on those that they answered. A model is averaged over "
        "the same ones, each weighted as it is among the people with whom it is compared."
        f"{runs} {on_models}"
    )


def items_sentence(scores: Scores) -> str:
    """``96 items: 48 controls, and 48 items that tell the readings apart.``"""
    texts, compared = scores.texts, scores.texts[scores.texts["compared"]]
    critical, text = int((~texts["control"]).sum()), apa.counted(len(texts), "item")
    if controls := len(texts) - critical:
        others = f"{critical:,} {scores.paradigm.critical_in_words}"
        text += f": {apa.counted(controls, 'control')}, and {others}."
    else:
        text += ", with no controls."
    if scores.most_answered < len(texts):
        text += f" Nobody answered more than {scores.most_answered:,}."
    if 0 < len(compared) < critical:
        kind = " or ".join(sorted(map(str, compared["kind"].unique())))
        text += f" Groups are compared on the {len(compared):,} that are {kind}."
    return text


def _table(scores: Scores) -> Table:
    first, *others = scores.paradigm.measures

    def interval(group: str, low: float, high: float) -> str:
        is_single = group in scores.groups.single_models
        return "one observation" if is_single else first.unit.interval(low, high)

    columns: dict[str, Cell] = {
        "Group": "group",
        "n": "n",
        f"{scores.paradigm.observation.capitalize()}s each": number_in("trials_each"),
        f"{first.name.replace('_', ' ').capitalize()}, M (SD)": lambda r: apa.mean_sd(
            r.mean, r.sd, first.unit.digits
        ),
        "95% CI": lambda r: interval(r.group, r.low, r.high),
        "Bootstrap 95% CI": lambda r: interval(r.group, r.bootstrap_low, r.bootstrap_high),
    }
    columns |= {f"{measure.name.capitalize()}, M": number_in(measure.name) for measure in others}
    caption = (
        f"{scores.paradigm.measures_in_words} Each is on its part of the "
        f"{scores.texts['compared'].sum():,} compared items. The bootstrap draws participants and "
        f"items. An interval is {NOT_ESTIMABLE} where scores do not vary."
        f"{first.unit.cut_note(scores.described)}"
    )
    return Table("groups", caption, scores.described, columns)


@plotting.styled
def _figure(scores: Scores) -> Figure:
    """A row per group: its means on the first two measures as a bar, and its members as dots."""
    groups, shown, first = scores.groups, scores.shown, scores.paradigm.measure
    names = [", ".join(filter(None, [groups.label(row.group), row.part])) for row in shown]
    weights = ["bold" if row.group in groups.people else "normal" for row in shown]
    measures = [
        measure.name for measure in scores.paradigm.measures[:2] if measure.unit == first.unit
    ]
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
