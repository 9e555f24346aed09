"""Two groups on the same footing: the people and the items that they have in common."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.measures import Measure
from cogmodel.analysis.stats.permutation import TwoSamples
from cogmodel.analysis.stats.resampling import bootstrap_mean, percentile_interval
from cogmodel.analysis.stats.score_test import score_p

_DIGITS = 10
"""Weights and differences are rounded, so that those that are equal on paper are equal here."""


def text_weights(trials: pd.DataFrame, member: list[str]) -> pd.Series:
    """How much each `item` counts in the mean of the members' scores, with 1 as the average."""
    shares = 1 / trials.groupby(member)["item"].transform("size")
    weights = shares.groupby(trials["item"]).sum()
    return (weights / weights.mean()).round(_DIGITS)


@dataclass(frozen=True)
class GroupAnswers:
    """A group's answers, as `participant`, `item`, `item_set`, `value` and `weight`."""

    measure: Measure
    trials: pd.DataFrame
    item_sets: pd.Index
    """Those of the whole comparison, from which the bootstrap draws."""
    seed: int
    stream: int

    def only(self, keep: pd.Series) -> "GroupAnswers":
        """Some of the trials."""
        return self if keep.all() else replace(self, trials=self.trials[keep])

    def on_texts(self, texts: pd.Index) -> "GroupAnswers":
        """The answers to these texts."""
        return self.only(self.trials["item"].isin(texts))

    def weighted_as(self, others: "GroupAnswers") -> "GroupAnswers":
        """A model's answers to the texts that the others answered, with their weights."""
        weights = text_weights(others.trials, ["participant"])
        shared = self.on_texts(weights.index)
        weight = shared.trials["item"].map(weights).astype(float)
        if (weight == shared.trials["weight"]).all():
            return shared
        return replace(shared, trials=shared.trials.assign(weight=weight))

    @cached_property
    def scores(self) -> pd.Series:
        """Each member's mean."""
        return weighted_means(self.trials, "participant")

    @cached_property
    def by_text(self) -> pd.Series:
        """Each text's mean."""
        return weighted_means(self.trials, "item")

    @cached_property
    def by_item(self) -> pd.Series:
        """Each item's mean, over its versions."""
        return weighted_means(self.trials, "item_set")

    @cached_property
    def draws(self) -> pd.Series:
        """The bootstrap's means."""
        return bootstrap_mean(self.trials, self.item_sets, seed=self.seed, stream=self.stream)


class Pairing(NamedTuple):
    """What all tests, means and intervals on two groups are made from."""

    first: GroupAnswers
    second: GroupAnswers
    by_items: np.ndarray
    """The first group minus the second, on each item."""

    @property
    def scores(self) -> TwoSamples:
        """Each group's members. If they are the same people, they come in the same order."""
        return self.first.scores.to_numpy(float), self.second.scores.to_numpy(float)

    @property
    def interval(self) -> tuple[float, float]:
        """Of the difference, from the bootstrap over members and items."""
        return percentile_interval(self.first.draws - self.second.draws)

    @property
    def score_p(self) -> float:
        """For people and a model: whether they could be drawing from its mean on each text."""
        trials, top = self.first.trials, self.first.measure.unit.factor
        chances = trials["item"].map(self.second.by_text).to_numpy(float)
        return score_p(trials["value"].to_numpy(float) / top, chances / top)


def between_people(
    first: GroupAnswers, second: GroupAnswers, items: pd.Index, *, same_people: bool
) -> Pairing:
    """Two groups of people on their common `items`, and if they are the same, those in both."""
    first, second = (one.only(one.trials["item_set"].isin(items)) for one in (first, second))
    if same_people:
        both = first.scores.index.intersection(second.scores.index)
        first, second = (one.only(one.trials["participant"].isin(both)) for one in (first, second))
        second = replace(second, stream=first.stream)
    differences = (first.by_item - second.by_item).dropna().round(_DIGITS)
    return Pairing(first, second, differences.to_numpy(float))


def against_model(group: GroupAnswers, model: GroupAnswers) -> Pairing:
    """A group on the texts that a model answered too, and the model as if it had their trials."""
    group = group.on_texts(model.by_text.index)
    return Pairing(group, model.weighted_as(group), above(group, model.by_text, "item_set"))


def above(group: GroupAnswers, by_text: pd.Series, unit: str) -> np.ndarray:
    """For each `participant` or `item_set`, how far its answers lie above the texts' own scores."""
    trials = group.trials
    differences = trials["value"] - trials["item"].map(by_text).astype(float)
    return weighted_means(trials.assign(value=differences), unit).to_numpy(float)


def weighted_means(trials: pd.DataFrame, by: str | list[str]) -> pd.Series:
    """The mean `value` for each label in some columns, in which trials count by their `weight`."""
    weighted = trials.assign(value=trials["value"] * trials["weight"])
    sums = weighted.groupby(by)[["value", "weight"]].sum()
    return (sums["value"] / sums["weight"]).round(_DIGITS)


def common_items(first: pd.DataFrame, second: pd.DataFrame) -> pd.Index:
    """The items that two groups of people both answered, in the same version or in another.

    Two studies may each number their items from 1. That shows where one number and condition stand
    for different texts.
    """
    columns = ["item_set", "condition", "item"]
    both = first[columns].drop_duplicates().merge(second[columns].drop_duplicates(), on="item_set")
    same_text = both["item_x"] == both["item_y"]
    clash = ~same_text & (both["condition_x"] == both["condition_y"])
    if clash.any() and not same_text.any():
        return pd.Index([])
    of_item = pd.DataFrame({"same_text": same_text, "clash": clash}).groupby(both["item_set"]).any()
    return of_item.index[of_item["same_text"] | ~of_item["clash"]]
