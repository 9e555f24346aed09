"""Whether models and people give the same answers to the same items."""

from itertools import product

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.stats.anova import varies
from stimuli.phrase.trials import READINGS


def item_scores(comparison: Comparison) -> pd.DataFrame:
    """A row per item and group: the number of answers, and the percentage of each reading."""
    grouped = comparison.trials.groupby(["item", "group"])
    scores = (100 * grouped[list(READINGS)].mean()).assign(answers=grouped.size())
    return comparison.items.drop(columns="item_set").merge(scores.reset_index())


def agreement_by_item(comparison: Comparison) -> pd.DataFrame:
    """For each item, the chance in percent that a participant and someone else answer alike.

    The other is a different participant of the same group, or a member of another group.
    """
    trials = comparison.trials.drop_duplicates(["group", "participant", "item"])
    counts = trials.groupby(["group", "item", "response"]).size().unstack(fill_value=0)
    groups = {name: rows.droplevel("group") for name, rows in counts.groupby("group")}
    parts = [pd.DataFrame({"people": [], "other": [], "item": [], "agreement": []})]
    for people, other in product(comparison.people, comparison.groups):
        if people in groups and other in groups:
            first, second = groups[people].align(groups[other], join="inner")
            same = 1 if people == other else 0  # Nobody is paired with themselves.
            pairs = first.sum(axis=1) * (second.sum(axis=1) - same)
            agreement = (100 * (first * (second - same)).sum(axis=1) / pairs).dropna()
            part = agreement.reset_index(name="agreement")
            parts.append(part.assign(people=people, other=other))
    return pd.concat(parts, ignore_index=True).astype({"people": str, "other": str, "item": int})


def agreement(comparison: Comparison, by_item: pd.DataFrame) -> pd.DataFrame:
    """Mean agreement over items, and the correlation of the items' hierarchical percentages."""
    scores = item_scores(comparison).pivot(index="item", columns="group", values="hierarchical")
    scores = scores.reindex(columns=comparison.groups)
    rows = []
    for people, other in product(comparison.people, comparison.groups):
        of_pair = by_item[(by_item["people"] == people) & (by_item["other"] == other)]["agreement"]
        first, second = scores[[people, other]].dropna().to_numpy(float).T
        defined = people != other and len(first) > 2 and varies(first) and varies(second)
        r = np.corrcoef(first, second)[0, 1] if defined else np.nan
        rows.append((people, other, len(of_pair), of_pair.mean(), r))
    return pd.DataFrame(rows, columns=["people", "other", "items", "agreement", "r"])
