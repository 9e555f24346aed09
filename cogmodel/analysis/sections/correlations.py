"""Correlations over items between people and models."""

from dataclasses import replace
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import Cell, Part, Table
from cogmodel.analysis.sections.times import timed
from cogmodel.analysis.stats.correlation import correlation

_MODELS_NAMED = 5


def stored_uncertainty(comparison: Comparison) -> pd.DataFrame:
    """Bits, with a row per item and a column per model that can tell. Empty without times."""
    columns = {}
    if (
        comparison.mode == comparison.paradigm.default_mode
        and comparison.answers["rt"].notna().any()
    ):
        for model in comparison.models:
            if model.uncertainty and not model.baseline:
                bits = comparison.items.merge(model.uncertainty()).set_index("item")["bits"]
                columns[model.name] = bits
    return pd.DataFrame(columns)


def times_against_uncertainty(comparison: Comparison, uncertainty: pd.DataFrame) -> Part:
    """Whether people are slow on the items on which a model is unsure."""
    trials = timed(comparison.answers, comparison.paradigm)
    if uncertainty.empty or trials.empty:
        return Part([], [])
    medians = trials.groupby(["item", "group"])["rt"].median().unstack()
    medians = medians.reindex(columns=comparison.people).dropna(axis="columns", how="all")
    times = correlations_of(comparison, medians, uncertainty)
    subject = "the entropy of each model's choice with people's median time"
    findings = [
        f"Correlations of the models' uncertainty with the times of the "
        f"{comparison.in_words(group)}: {correlations_listed(comparison, rows)}."
        for group, rows in times.groupby("people", sort=False)
        if group not in comparison.simulated_groups
    ]
    return Part(findings, [replace(correlations_table("uncertainty", subject, times), folded=True)])


def strata_of(comparison: Comparison) -> dict[str, pd.Series]:
    """For each scope of a correlation, the items whose mean is taken out together."""
    conditions = comparison.labels.groupby("item")["condition"].agg(
        lambda c: ", ".join(sorted(set(c)))
    )
    strata = {"": pd.Series("", conditions.index)}
    if conditions.nunique() > 1:
        strata["_within"] = conditions
    return strata


def correlations_of(
    comparison: Comparison, people: pd.DataFrame, models: pd.DataFrame
) -> pd.DataFrame:
    """A row per column of `people` and of `models`, which both have a row per item."""
    sets, seed = comparison.items.set_index("item")["item_set"], comparison.options.seed
    scopes, rows = strata_of(comparison), []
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


def with_interval(r: float, low: float, high: float) -> str:
    """``.61 [.51, .71]``."""
    return apa.share(r) if pd.isna(low) else f"{apa.share(r)} [{apa.share(low)}, {apa.share(high)}]"


def correlations_table(name: str, subject: str, correlations: pd.DataFrame) -> Table:
    """What `correlations_of` gave."""
    columns: dict[str, Cell] = {
        "Group": lambda r: r.people,
        "Model": lambda r: r.model,
        "Items": lambda r: r.n,
        "Overall r": lambda r: with_interval(r.r, r.low, r.high),
    }
    caption = (
        f"Correlations over items of {subject}. The 95% intervals are from a bootstrap of items."
    )
    if "r_within" in correlations:
        columns["Within conditions r"] = lambda r: with_interval(
            r.r_within, r.low_within, r.high_within
        )
        caption += " Within conditions, each condition's means are taken out first."
    return Table(name, caption, correlations, columns)


def correlations_listed(comparison: Comparison, correlations: pd.DataFrame) -> str:
    """The highest few, for a sentence."""
    highest = correlations.sort_values("r", ascending=False).head(_MODELS_NAMED).itertuples()
    parts = [
        f"{comparison.label(row.model)}, r = {with_interval(row.r, row.low, row.high)}"
        for row in highest
    ]
    if len(correlations) > _MODELS_NAMED:
        parts.append(f"and {len(correlations) - _MODELS_NAMED} more, none of them higher")
    return "; ".join(parts)
