"""The report's section on whether models find the same items hard as people do."""

from collections.abc import Iterator
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy import special

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.figures import group_panels, marked
from cogmodel.analysis.people.over_items import item_means
from cogmodel.analysis.report.document import CaptionedFigure, Cell, Section, Table
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.correlation import SPLITS, correlation, split_half_reliability

_MAX_ITEMS_LISTED = 2_000
_MODELS_NAMED = 5


def items_section(comparison: Comparison) -> Iterator[Section]:
    """Correlations with people's answers and times, and each item's scores."""
    if comparison.answers.empty:
        return
    section, means = Section("items", "Item by item"), item_means(comparison, "item")
    people = [group for group in comparison.people if means[group].notna().any()]
    models = [model.name for model in comparison.models]
    reliability = _reliability(comparison, people)
    section.blocks.append(_reliability_table(reliability))
    if models:
        answers = _correlations(comparison, means[people], means[models])
        section.findings += [_finding(answers, row) for row in reliability.itertuples()]
        section.blocks += [
            _table(
                "correlations",
                "each model's probability of the target with people's share of target answers",
                answers,
            ),
            CaptionedFigure(
                "scatter",
                f"The models against the group “{people[0]}”. Each dot is a text.",
                _scatter(comparison, means[people[0]], means[models]),
            ),
        ]
    if models and comparison.answers["rt"].notna().any():
        medians = comparison.answers.groupby(["item", "group"])["rt"].median().unstack()
        medians = medians.reindex(columns=people).dropna(axis="columns", how="all")
        times = _correlations(comparison, medians, _uncertainty(comparison)[models])
        subject = "each model's uncertainty (the entropy of its choice) with people's median time"
        section.blocks.append(_table("uncertainty", subject, times))
        simulated = set(comparison.answers.loc[comparison.answers["simulated"], "group"])
        section.findings += [
            f"Correlations of the models' uncertainty with the times of the group “{group}”: "
            f"{_listed(own)}."
            for group, own in times.groupby("people", sort=False)
            if group not in simulated
        ]
    if len(means) <= _MAX_ITEMS_LISTED:
        section.blocks.append(_items_table(comparison, means))
    yield section


def _strata(comparison: Comparison) -> dict[str, pd.Series]:
    """For each scope of a correlation, the items whose mean is taken out together."""
    conditions = comparison.labels.groupby("item")["condition"].agg(
        lambda c: ", ".join(sorted(set(c)))
    )
    strata = {"": pd.Series("", conditions.index)}
    if conditions.nunique() > 1:
        strata["_within"] = conditions
    return strata


def _reliability(comparison: Comparison, people: list[str]) -> pd.DataFrame:
    table, seed = pd.DataFrame({"people": people}), comparison.options.seed
    trials = comparison.answers.groupby("group")
    for scope, strata in _strata(comparison).items():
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
        f"How well people agree with each other over texts: the mean r of {SPLITS} random splits "
        "into halves, with the Spearman-Brown correction. No model can be expected above its root. "
        f"It is {NOT_ESTIMABLE} if the halves do not correlate positively."
    )
    return Table("reliability", caption, reliability, columns)


def _uncertainty(comparison: Comparison) -> pd.DataFrame:
    """Bits, as the mean over runs, with a row per item and a column per group."""
    p = comparison.trials["correct"].astype(float)
    bits = (special.entr(p) + special.entr(1 - p)) / np.log(2)
    return bits.groupby([comparison.trials["item"], comparison.trials["group"]]).mean().unstack()


def _correlations(
    comparison: Comparison, people: pd.DataFrame, models: pd.DataFrame
) -> pd.DataFrame:
    sets, seed = comparison.items.set_index("item")["item_set"], comparison.options.seed
    scopes, rows = _strata(comparison), []
    for group in people:
        for model in models:
            row: dict[str, Any] = {"people": group, "model": model}
            for scope, strata in scopes.items():
                found = correlation(
                    people[group], models[model], sets=sets, strata=strata, seed=seed
                )
                row["n"] = found.pop("n")
                row |= {name + scope: value for name, value in found.items()}
            rows.append(row)
    return pd.DataFrame(rows)


def _with_interval(r: float, low: float, high: float) -> str:
    return apa.share(r) if pd.isna(low) else f"{apa.share(r)} [{apa.share(low)}, {apa.share(high)}]"


def _table(name: str, subject: str, correlations: pd.DataFrame) -> Table:
    columns: dict[str, Cell] = {
        "Group": lambda r: r.people,
        "Model": lambda r: r.model,
        "Texts": lambda r: r.n,
        "Overall r": lambda r: _with_interval(r.r, r.low, r.high),
    }
    caption = f"Correlations over texts of {subject}, with 95% intervals from a bootstrap of items."
    if "r_within" in correlations:
        columns["Within conditions r"] = lambda r: _with_interval(
            r.r_within, r.low_within, r.high_within
        )
        caption += " Within conditions, each condition's means are taken out first."
    return Table(name, caption, correlations, columns)


def _listed(correlations: pd.DataFrame) -> str:
    highest = correlations.sort_values("r", ascending=False).head(_MODELS_NAMED).itertuples()
    parts = [f"{row.model}, r = {_with_interval(row.r, row.low, row.high)}" for row in highest]
    if len(correlations) > _MODELS_NAMED:
        parts.append(f"and {len(correlations) - _MODELS_NAMED} more, none of them higher")
    return "; ".join(parts)


def _finding(correlations: pd.DataFrame, reliability: Any) -> str:
    own = correlations[correlations["people"] == reliability.people]
    limit = f"The group's own reliability is {NOT_ESTIMABLE}."
    if pd.notna(reliability.reliability):
        limit = (
            f"The group's own reliability is {apa.share(reliability.reliability)}, so no model can "
            f"be expected above r = {apa.share(reliability.ceiling)}."
        )
    return (
        f"Correlations with the answers of the group “{reliability.people}”, with 95% intervals: "
        f"{_listed(own)}. {limit}"
    )


def _scatter(comparison: Comparison, people: pd.Series, models: pd.DataFrame) -> Figure:
    figure, panels = group_panels(list(models), 2.3)
    for axes, (_, own) in zip(panels, models.items(), strict=True):
        axes.scatter(own, people, s=12, color=plotting.GREEN, alpha=0.4, linewidths=0)
        axes.set(xlim=(-3, 103), ylim=(-3, 103))
    figure.supxlabel("The model's probability of the target (%)", size=10)
    figure.supylabel("People's target answers (%)", size=10)
    return marked(figure, comparison)


def _items_table(comparison: Comparison, means: pd.DataFrame) -> Table:
    texts = comparison.items.set_index("item").rename(columns={"item_set": "item"})
    texts = texts[["item", *comparison.paradigm.identity]].rename_axis(index=None)
    columns: dict[str, Cell] = {name.capitalize(): itemgetter(n) for n, name in enumerate(texts, 1)}
    for place, group in enumerate(means, start=texts.shape[1] + 1):
        columns[f"{group} (%)"] = _percentage_at(place)
    data = texts.join(means.add_suffix(" (%)"))
    return Table("scores", "Target answers to each text.", data, columns, folded=True)


def _percentage_at(place: int) -> Cell:
    return lambda row: "" if pd.isna(row[place]) else apa.number(row[place])
