"""The phrase task's part in a comparison: who prefers which reading, and on which items."""

from collections.abc import Iterator
from itertools import product

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.comparison_section import Particulars
from cogmodel.analysis.people.figures import marked
from cogmodel.analysis.phrase.agreement import agreement, agreement_by_item, item_scores
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import Block, CaptionedFigure, Table
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.intervals import exact_interval
from stimuli.phrase.drawing import plot_trial
from stimuli.phrase.scoring import READINGS
from stimuli.phrase.trials import Trial

_PICTURED_ITEMS = 4
_ON_MODELS = {"verification": 'A model says "yes" unless it answers "absent".'}


def phrase_particulars(comparison: Comparison) -> Particulars:
    """Preferences, and agreement item by item."""
    preferences = _preferences(comparison)
    return Particulars(
        findings=list(_findings(comparison, preferences)),
        blocks=[_preferences_table(preferences), *_items(comparison)],
        on_models=_ON_MODELS.get(comparison.mode, ""),
    )


def _preferences(comparison: Comparison) -> pd.DataFrame:
    """How many in each group gave more answers of one reading than of the other."""
    rows, scores = [], comparison.scores[comparison.scores["group"].isin(comparison.samples)]
    for (group, own), (reading, other) in product(
        scores.groupby("group", sort=False), (READINGS, READINGS[::-1])
    ):
        count, n = int((own[reading] > own[other]).sum()), int(own[reading].count())
        rows.append((group, reading, count, n, *exact_interval(count, n)))
    return pd.DataFrame(rows, columns=["group", "reading", "count", "n", "low", "high"])


def _findings(comparison: Comparison, preferences: pd.DataFrame) -> Iterator[str]:
    tests = comparison.tests
    preferring = preferences.query("reading == 'hierarchical'").set_index("group")
    for group in comparison.people:
        row = preferring.loc[group]
        yield (
            f"In the group “{group}”, {row['count']} of {row.n} participants preferred the "
            f"hierarchical reading, exact 95% CI {apa.interval(row.low, row.high, unit='%')}. "
            f"Hierarchical answers: {group_tests.summary_of(tests, group)}."
            if row.n
            else f"In the group “{group}”, no participant is left, so scores are {NOT_ESTIMABLE}."
        )


def _preferences_table(table: pd.DataFrame) -> Table:
    hierarchical, linear = (table[table["reading"] == name] for name in ("hierarchical", "linear"))
    both = hierarchical.merge(linear, on=["group", "n"], suffixes=("_hierarchical", "_linear"))
    return Table(
        "preferences",
        "Participants or runs that gave more answers of one reading than of the other, with exact "
        "95% intervals in percent.",
        both.drop(columns=["reading_hierarchical", "reading_linear"]),
        {
            "Group": lambda r: r.group,
            "Prefer hierarchical": lambda r: f"{r.count_hierarchical} of {r.n}",
            "95% CI, hierarchical": lambda r: apa.interval(r.low_hierarchical, r.high_hierarchical),
            "Prefer linear": lambda r: f"{r.count_linear} of {r.n}",
            "95% CI, linear": lambda r: apa.interval(r.low_linear, r.high_linear),
        },
    )


def _items(comparison: Comparison) -> Iterator[Block]:
    by_item, scores = agreement_by_item(comparison), item_scores(comparison)
    if scores.empty:
        return
    yield Table(
        "agreement",
        "The chance that two answers to an item are the same, averaged over items, and the "
        f"correlation of the items' hierarchical percentages ({NOT_ESTIMABLE} if those are equal).",
        agreement(comparison, by_item),
        {
            "Group": lambda r: r.people,
            "With": lambda r: "each other" if r.people == r.other else r.other,
            "Items": lambda r: r.items,
            "Agreement (%)": lambda r: apa.number(r.agreement),
            "r": lambda r: "" if r.people == r.other else apa.share(r.r),
        },
    )
    for _, first in by_item[by_item["other"].isin(comparison.key_models)].head(1).iterrows():
        pair = by_item[(by_item["people"] == first.people) & (by_item["other"] == first.other)]
        worst = pair.nsmallest(_PICTURED_ITEMS, "agreement")[["item"]]
        rows = worst.merge(pd.DataFrame({"group": [first.people, first.other]}), how="cross")
        caption = f"The items on which the group “{first.people}” and {first.other} agree least."
        yield CaptionedFigure("items", caption, _items_figure(comparison, rows.merge(scores)))
    with_people = by_item.pivot(index=["item", "other"], columns="people", values="agreement")
    yield Table(
        "items",
        "Each item's answers, in percent.",
        scores.join(with_people.add_prefix("agreement with "), on=["item", "group"]),
        {
            "Item": lambda r: r.item,
            "Phrase": lambda r: r.phrase,
            "Picture": lambda r: r.picture.replace("-ball", ""),
            "Group": lambda r: r.group,
            "Hierarchical": lambda r: apa.number(r.hierarchical),
            "Linear": lambda r: apa.number(r.linear),
        },
        folded=True,
    )


def _items_figure(comparison: Comparison, scores: pd.DataFrame) -> Figure:
    """Items as pictures, each beside the shares of its answers. `scores` is from `item_scores`."""
    items = list(scores.groupby("item", sort=False))
    figure = Figure(figsize=(8.5, 0.4 + 1.25 * len(items)), layout="constrained")
    rows = figure.subplots(len(items), 2, squeeze=False, width_ratios=(3, 2))
    for (picture, bars), (_, own) in zip(rows, items, strict=True):
        trial = Trial.parse(*own[["phrase", "picture"]].iloc[0])
        plot_trial(trial, picture, readings=True, font_size=11)
        shares = {reading: own[reading] for reading in READINGS}
        start = 0
        for name, share in (shares | {"other": 100 - sum(shares.values())}).items():
            colour = plotting.READING_COLOURS.get(name, "#ccc")
            bars.barh(range(len(own)), share, 0.7, start, color=colour, label=name)
            start = start + share
        plotting.name_rows(bars, list(own["group"]), width=26)
        bars.set(xlim=(0, 100), ylim=(len(own), -1), xticks=[])
        bars.spines[:].set_visible(False)
        bars.tick_params(length=0)
    figure.legend(
        *bars.get_legend_handles_labels(), loc="outside lower right", ncols=3, frameon=False
    )
    return marked(figure, comparison)
