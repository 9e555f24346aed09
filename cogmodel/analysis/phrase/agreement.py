"""Whether models and people give the same answers to the same items."""

from collections.abc import Callable
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.phrase.examples import Showing, showing_of
from cogmodel.analysis.plotting import marked
from cogmodel.analysis.report.document import Block, CaptionedFigure, Cell, Part, Table, number_in
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.correlation import pearson
from stimuli.phrase.trials import READINGS

_PICTURED_ITEMS = 4


class Agreement(NamedTuple):
    """Between each group of `people` and each `other` group."""

    groups: Groups
    scores: pd.DataFrame
    """A row per item and group: the number of answers, and the percentage of each reading."""
    by_item: pd.DataFrame
    overall: pd.DataFrame
    """The mean over items, and the correlation of the items' hierarchical percentages."""
    showing: Callable[[str, str], Showing]
    """How people saw the item with this phrase and picture."""


def agreement_of(comparison: Comparison) -> Agreement:
    """On the items that are compared."""
    grouped, by_item = comparison.trials.groupby(["item", "group"]), _by_item(comparison)
    scores = (100 * grouped[list(READINGS)].mean()).assign(answers=grouped.size())
    scores = comparison.items.drop(columns="item_set").merge(scores.reset_index())
    wide = scores.pivot(index="item", columns="group", values="hierarchical")
    wide, rows = wide.reindex(columns=list(comparison.groups)), []
    for people, other in product(comparison.people, comparison.groups):
        of_pair = by_item[(by_item["people"] == people) & (by_item["other"] == other)]["agreement"]
        r = (
            np.nan
            if people == other
            else pearson(*wide[[people, other]].dropna().to_numpy(float).T)
        )
        rows.append((people, other, len(of_pair), of_pair.mean(), r))
    overall = pd.DataFrame(rows, columns=["people", "other", "items", "agreement", "r"])
    return Agreement(comparison.groups, scores, by_item, overall, partial(showing_of, comparison))


def _by_item(comparison: Comparison) -> pd.DataFrame:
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


def agreement_part(found: Agreement) -> Part:
    """Two tables, and pictures of the items on which people and a key model agree least."""
    groups, scores, by_item, overall, showing = found
    if scores.empty:
        return Part([], [])
    caption = (
        "Agreement item by item. It is the mean chance that two answers to an item are the same, "
        f"beside the correlation of the items' hierarchical percentages ({NOT_ESTIMABLE} if "
        "those are equal)."
    )
    columns: dict[str, Cell] = {
        "Group": "people",
        "With": lambda r: "each other" if r.people == r.other else r.other,
        "Items": "items",
        "Agreement (%)": number_in("agreement"),
        "r": lambda r: "" if r.people == r.other else apa.share(r.r),
    }
    blocks: list[Block] = [Table("agreement", caption, overall, columns, folded=True)]
    for first in by_item[by_item["other"].isin(groups.key_models)].head(1).itertuples():
        pair = by_item[(by_item["people"] == first.people) & (by_item["other"] == first.other)]
        worst = pair.nsmallest(_PICTURED_ITEMS, "agreement")[["item"]]
        rows = worst.merge(pd.DataFrame({"group": [first.people, first.other]}), how="cross")
        both = f"{groups.the(first.people)} and {groups.the(first.other)}"
        figure = _items_figure(groups, rows.merge(scores), showing)
        blocks.append(CaptionedFigure("items", f"The items on which {both} agree least.", figure))
    only_balls = all(name.endswith("-ball") for name in " ".join(scores["picture"]).split())
    with_people = by_item.pivot(index=["item", "other"], columns="people", values="agreement")
    data = scores.join(with_people.add_prefix("agreement with "), on=["item", "group"])
    columns = {
        "Item": "item",
        "Phrase": "phrase",
        "Picture": lambda r: r.picture.replace("-ball", "") if only_balls else r.picture,
        "Group": "group",
        **{reading.capitalize(): number_in(reading) for reading in READINGS},
    }
    blocks.append(Table("items", "Each item's answers, in percent.", data, columns, folded=True))
    return Part([], blocks)


@plotting.styled
def _items_figure(
    groups: Groups, scores: pd.DataFrame, showing: Callable[[str, str], Showing]
) -> Figure:
    """Items as pictures, each beside the shares of its answers. `scores` has their rows."""
    items = list(scores.groupby("item", sort=False))
    figure = Figure(figsize=(plotting.PAGE, 0.6 + 0.95 * len(items)), layout="constrained")
    rows = figure.subplots(len(items), 2, squeeze=False, width_ratios=(3, 2))
    for (picture, bars), (_, of_item) in zip(rows, items, strict=True):
        showing(*of_item[["phrase", "picture"]].iloc[0]).plot(picture)
        shares = {reading: of_item[reading] for reading in READINGS}
        start = 0
        for name, share in (shares | {"other": 100 - sum(shares.values())}).items():
            colour = plotting.READING_COLOURS.get(name, "#ccc")
            bars.barh(range(len(of_item)), share, 0.7, start, color=colour, label=name)
            start = start + share
        plotting.name_rows(bars, list(map(groups.label, of_item["group"])), width=30)
        bars.set(xlim=(0, 100), ylim=(len(of_item), -1), xticks=[0, 50, 100])
        bars.spines["left"].set_visible(False)
        bars.tick_params(axis="y", length=0)
    bars.set_xlabel("Answers (%)")
    figure.legend(
        *bars.get_legend_handles_labels(), loc="outside lower right", ncols=3, frameon=False
    )
    return marked(figure, groups.simulated)
