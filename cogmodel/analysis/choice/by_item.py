"""The report's section on whether models find the same items hard as people do."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Headline, Rank, Section, Table
from cogmodel.analysis.sections.correlations import (
    correlations_listed,
    correlations_of,
    correlations_table,
    strata_of,
    times_against_uncertainty,
    with_interval,
)
from cogmodel.analysis.sections.figures import group_panels, marked
from cogmodel.analysis.sections.opening import model_in_brief
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.correlation import SPLITS, split_half_reliability

_MAX_ITEMS_LISTED = 2_000


def items_section(comparison: Comparison) -> Iterator[Section]:
    """Correlations with people's answers and times, and each item's scores."""
    if comparison.answers.empty:
        return
    section, means = Section("items", "Item by item"), _text_means(comparison)
    people = [group for group in comparison.people if means[group].notna().any()]
    models = [model.name for model in comparison.models]
    reliability = _reliability(comparison, people)
    section.blocks.append(_reliability_table(reliability))
    if models:
        answers = correlations_of(comparison, means[people], means[models])
        section.findings += [_finding(comparison, answers, r) for r in reliability.itertuples()]
        section.findings += _headline(comparison, answers[answers["people"] == people[0]])
        section.blocks += [
            correlations_table(
                "correlations",
                "each model's probability of the target with people's share of target answers",
                answers,
            ),
            CaptionedFigure(
                "scatter",
                f"The models against the {comparison.in_words(people[0])}. Each dot is a text.",
                _scatter(comparison, means[people[0]], means[models]),
            ),
        ]
        times = times_against_uncertainty(comparison, _uncertainty(comparison)[models])
        section.blocks += times.blocks
        section.findings += times.findings
    if len(means) <= _MAX_ITEMS_LISTED:
        section.blocks.append(_items_table(comparison, means))
    yield section


def _text_means(comparison: Comparison) -> pd.DataFrame:
    """Percentages, with a row per text and a column per group."""
    return pd.DataFrame(
        {g: comparison.answers_of[g].by_text for g in comparison.groups}
    ).sort_index()


def _reliability(comparison: Comparison, people: list[str]) -> pd.DataFrame:
    table, seed = pd.DataFrame({"people": people}), comparison.options.seed
    trials = comparison.answers.groupby("group")
    for scope, strata in strata_of(comparison).items():
        table[f"reliability{scope}"] = [
            split_half_reliability(trials.get_group(g), value="correct", strata=strata, seed=seed)
            for g in people
        ]
        table[f"ceiling{scope}"] = np.sqrt(table[f"reliability{scope}"])
    return table


def _reliability_table(reliability: pd.DataFrame) -> Table:
    columns: dict[str, Cell] = {
        "Group": lambda r: r.people,
        "Reliability": lambda r: apa.share(r.reliability),
        "Highest r to expect": lambda r: apa.share(r.ceiling),
    }
    if "reliability_within" in reliability:
        columns["Reliability within conditions"] = lambda r: apa.share(r.reliability_within)
        columns["Highest r to expect within"] = lambda r: apa.share(r.ceiling_within)
    caption = (
        f"How well people agree with each other over texts. It is the mean r of {SPLITS} random "
        "splits into halves, with the Spearman-Brown correction. No model can be expected above "
        f"its root. It is {NOT_ESTIMABLE} if the halves do not correlate positively."
    )
    return Table("reliability", caption, reliability, columns, folded=True)


def _uncertainty(comparison: Comparison) -> pd.DataFrame:
    """Bits, as the mean over runs, with a row per item and a column per group."""
    p = comparison.trials["correct"].astype(float)
    bits = (special.entr(p) + special.entr(1 - p)) / np.log(2)
    return bits.groupby([comparison.trials["item"], comparison.trials["group"]]).mean().unstack()


def _headline(comparison: Comparison, correlations: pd.DataFrame) -> Iterator[Headline]:
    ranked = correlations.dropna(subset="low").sort_values("r", ascending=False)
    if ranked.empty:
        return
    best = ranked.iloc[0]
    model, people = model_in_brief(comparison, best.model), comparison.in_words(best.people)
    r = with_interval(best.r, best.low, best.high).replace(" [", ", 95% CI [")
    text = f"Item by item, the correlation of {model} with the {people} was r = {r}"
    if len(ranked) > 1:
        text += f", which was the highest of {len(ranked)} models"
    yield Headline(Rank.RESULT, f"{text}.")


def _finding(comparison: Comparison, correlations: pd.DataFrame, reliability: Any) -> str:
    of_group = correlations[correlations["people"] == reliability.people]
    limit = f"The group's own reliability is {NOT_ESTIMABLE}."
    if pd.notna(reliability.reliability):
        limit = (
            f"The group's own reliability is {apa.share(reliability.reliability)}, so no model can "
            f"be expected above r = {apa.share(reliability.ceiling)}."
        )
    return (
        f"Correlations with the answers of the {comparison.in_words(reliability.people)}, "
        f"with 95% intervals: {correlations_listed(comparison, of_group)}. {limit}"
    )


@plotting.styled
def _scatter(comparison: Comparison, people: pd.Series, models: pd.DataFrame) -> Figure:
    figure, panels = group_panels(list(map(comparison.label, models)), 2)
    for axes, (_, scores) in zip(panels, models.items(), strict=True):
        axes.scatter(scores, people, s=6, color=plotting.GREEN, alpha=0.4, linewidths=0)
        axes.set(xlim=(-3, 103), ylim=(-3, 103))
    figure.supxlabel("The model's probability of the target (%)")
    figure.supylabel("People's target answers (%)")
    return marked(figure, comparison)


def _items_table(comparison: Comparison, means: pd.DataFrame) -> Table:
    texts = comparison.items.set_index("item").rename(columns={"item_set": "item"})
    texts = texts[["item", *comparison.paradigm.identity]].rename_axis(index=None)
    columns: dict[str, Cell] = {name.capitalize(): itemgetter(n) for n, name in enumerate(texts, 1)}
    for place, group in enumerate(means, start=texts.shape[1] + 1):
        columns[f"{comparison.label(group)} (%)"] = _percentage_at(place)
    data = texts.join(means.add_suffix(" (%)"))
    return Table("scores", "Target answers to each text.", data, columns, folded=True)


def _percentage_at(place: int) -> Cell:
    return lambda row: "" if pd.isna(row[place]) else apa.number(row[place])
