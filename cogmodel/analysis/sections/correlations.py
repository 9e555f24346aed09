"""Correlations over texts between people and models, beside people's own reliability."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.plotting import marked
from cogmodel.analysis.report.document import Cell, Part, Table
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.correlation import SPLITS, correlation, split_half_reliability

_MODELS_NAMED = 5
CORRELATION_METHODS = (
    "Correlations between people and models were Pearson's r over texts, with intervals from a "
    "bootstrap that drew items with all their versions."
)
RELIABILITY_METHODS = (
    f"A group's reliability was the mean r of {SPLITS} random splits into halves, with the "
    "Spearman-Brown correction, and its root was taken as the ceiling for any model."
)


class Correlations(NamedTuple):
    """`table` has a row per column of `people` and of `models`, which both have a row per text."""

    groups: Groups
    people: pd.DataFrame
    models: pd.DataFrame
    table: pd.DataFrame
    noun: str = "item"
    """What a text is called."""


def correlations_of(
    comparison: Comparison, people: pd.DataFrame, models: pd.DataFrame
) -> Correlations:
    """Overall, and within conditions if there are several."""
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
    return Correlations(comparison.groups, people, models, pd.DataFrame(rows), comparison.text_noun)


def reliability_of(comparison: Comparison, measure: Measure) -> pd.DataFrame:
    """A row per group of `people` with answers: its `reliability`, and the `ceiling` for any r."""
    rows = measure.observed(comparison.answers)
    trials = {group: rows[rows["group"] == group] for group in comparison.people}
    trials = {group: own for group, own in trials.items() if len(own)}
    table, seed = pd.DataFrame({"people": list(trials)}), comparison.options.seed
    for scope, strata in _strata(comparison).items():
        table[f"reliability{scope}"] = [
            split_half_reliability(own, value="value", strata=strata, seed=seed)
            for own in trials.values()
        ]
        table[f"ceiling{scope}"] = np.sqrt(table[f"reliability{scope}"])
    return table


def uncertainty_of(comparison: Comparison, bits: pd.DataFrame) -> Correlations:
    """Whether people are slow where a model is unsure. `bits` has a column per model."""
    times = comparison.paradigm.times
    medians = times.observed(comparison.answers).groupby(["item", "group"])["value"]
    medians = medians.agg(times.average).unstack().reindex(columns=comparison.people)
    return correlations_of(comparison, medians.dropna(axis="columns", how="all"), bits)


def _strata(comparison: Comparison) -> dict[str, pd.Series]:
    """For each scope of a correlation, the items whose mean is taken out together."""
    conditions = comparison.labels.groupby("item")["condition"].agg(
        lambda c: ", ".join(sorted(set(c)))
    )
    strata = {"": pd.Series("", conditions.index)}
    if conditions.nunique() > 1:
        strata["_within"] = conditions
    return strata


def uncertainty_part(found: Correlations) -> Part:
    """What `uncertainty_of` gave."""
    if found.table.empty:
        return Part([], [])
    findings = [
        f"Correlations of the models' uncertainty with the times of {found.groups.the(group)}: "
        f"{highest(found, group)}."
        for group in found.people
        if group not in found.groups.simulated
    ]
    subject = "the entropy of each model's choice with people's median time"
    table = correlations_table("uncertainty", subject, found.table, found.noun, folded=True)
    methods = "A model's uncertainty was the entropy of its choice."
    return Part(findings, [table], [CORRELATION_METHODS, methods])


def with_interval(r: float, low: float, high: float, before: str = " ") -> str:
    """``.61 [.51, .71]``."""
    interval = "" if pd.isna(low) else f"{before}[{apa.share(low)}, {apa.share(high)}]"
    return apa.share(r) + interval


def correlations_table(
    name: str, subject: str, table: pd.DataFrame, noun: str = "text", *, folded: bool = False
) -> Table:
    """`subject` says what is correlated with what."""
    columns: dict[str, Cell] = {"Group": "people", "Model": "model", f"{noun.capitalize()}s": "n"}
    columns["Overall r"] = lambda r: with_interval(r.r, r.low, r.high)
    caption = (
        f"Correlations over {noun}s of {subject}. The 95% intervals are from a bootstrap of items."
    )
    if "r_within" in table:
        columns["Within conditions r"] = lambda r: with_interval(
            r.r_within, r.low_within, r.high_within
        )
        caption += " Within conditions, each condition's means are taken out first."
    return Table(name, caption, table, columns, folded)


def highest(found: Correlations, group: str) -> str:
    """A group's highest few correlations, for a sentence."""
    rows = found.table[found.table["people"] == group].sort_values("r", ascending=False)
    parts = [
        f"{found.groups.label(row.model)}, r = {with_interval(row.r, row.low, row.high)}"
        for row in rows.head(_MODELS_NAMED).itertuples()
    ]
    if len(rows) > _MODELS_NAMED:
        parts.append(f"and {len(rows) - _MODELS_NAMED} more, none of them higher")
    return "; ".join(parts)


def reliability_sentences(reliability: pd.DataFrame) -> Iterator[str]:
    """One for each row, to follow a sentence on that group."""
    for row in reliability.itertuples():
        limit = f", so no model can be expected above r = {apa.share(row.ceiling)}"
        limit = "" if pd.isna(row.reliability) else limit
        yield f"The group's own reliability is {apa.share(row.reliability)}{limit}."


def reliability_table(reliability: pd.DataFrame) -> Table:
    """What `reliability_of` gave."""
    columns: dict[str, Cell] = {
        "Group": "people",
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


@plotting.styled
def scatter(found: Correlations, x: str, y: str, bounds: tuple[float, float]) -> Figure:
    """The first group of people against each model, with a dot for each text."""
    is_bounded = bool(np.isfinite(bounds).all())
    figure, panels = plotting.panels(
        list(map(found.groups.label, found.models)), 2, sharex=is_bounded
    )
    for axes, (_, scores) in zip(panels, found.models.items(), strict=True):
        of_model, of_people = scores.align(found.people.iloc[:, 0])
        axes.scatter(of_model, of_people, s=6, color=plotting.GREEN, alpha=0.4, linewidths=0)
        if is_bounded:
            margin = 0.03 * (bounds[1] - bounds[0])
            ends = bounds[0] - margin, bounds[1] + margin
            axes.set(xlim=ends, ylim=ends)
    figure.supxlabel(x)
    figure.supylabel(y)
    return marked(figure, found.groups.simulated)
