"""The phrase task's part in a comparison: who prefers which reading, and on which items."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from cogmodel.analysis import apa, plotting
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.phrase import mixed_shapes
from cogmodel.analysis.phrase.agreement import agreement, agreement_by_item, item_scores
from cogmodel.analysis.report.document import (
    Block,
    CaptionedFigure,
    Cell,
    Finding,
    Headline,
    Rank,
    Table,
)
from cogmodel.analysis.sections.figures import marked
from cogmodel.analysis.sections.group_tests import summary_of
from cogmodel.analysis.sections.outline import Particulars
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.intervals import exact_interval
from stimuli.phrase.drawing import plot_trial
from stimuli.phrase.trials import ALL_READINGS, READINGS, SHAPE_READINGS, Trial, reading_name

_PICTURED_ITEMS = 4
_ON_MODELS = {"verification": 'A model says "yes" unless it answers "absent".'}


def phrase_particulars(comparison: Comparison) -> Particulars:
    """Preferences, all four readings if the items have them, and agreement item by item."""
    scores, readings = comparison.scores, list(READINGS)
    findings: list[Finding] = []
    blocks: list[Block] = []
    if comparison.shown["shapes_matter"].any():
        scores, readings = mixed_shapes.reading_scores(comparison), list(ALL_READINGS)
        items = mixed_shapes.confounds(comparison)
        findings += mixed_shapes.confound_findings(items)
        blocks += [mixed_shapes.EXPLANATION, *mixed_shapes.tables(scores, items)]
    baselines = [model.name for model in comparison.models if model.baseline]
    best = {
        group: _best_readings(scores.loc[scores["group"] == group, readings])
        for group in comparison.samples
        if group not in baselines
    }
    preferred = [_preference(comparison, group, best[group]) for group in comparison.people]
    warnings = [_not_hierarchical(comparison, group, best[group]) for group in comparison.people]
    findings += [Headline(Rank.WARNING, text) for text in warnings if text]
    if len(comparison.people) == 1 and not any(warnings):
        findings += _headline(best[comparison.people[0]], simulated=comparison.simulated)
    return Particulars(
        findings=preferred + findings,
        blocks=[_preferences_table(best, readings), *blocks, *_items(comparison)],
        on_models=_ON_MODELS.get(comparison.mode, ""),
    )


def _headline(best: Counter[tuple[str, ...]], *, simulated: bool) -> Iterator[Headline]:
    if best.total():
        noun = "simulated participant" if simulated else "participant"
        hierarchical, linear = (best[(reading,)] for reading in ("hierarchical", "linear"))
        yield Headline(
            Rank.DETAIL,
            f"Taken one by one, {hierarchical} of {apa.counted(best.total(), noun)} "
            f"preferred the hierarchical reading, and {linear} the linear one.",
        )


def _best_readings(scores: pd.DataFrame) -> Counter[tuple[str, ...]]:
    """How many members each reading fits best. Readings that tie for a member stand together."""
    fits = scores.dropna().to_numpy(float)
    return Counter(tuple(scores.columns[member == member.max()]) for member in fits)


def _preference(comparison: Comparison, group: str, best: Counter[tuple[str, ...]]) -> str:
    where, n = _among(comparison, group), best.total()
    if n == 0:
        return f"{where}, no participant is left, so scores are {NOT_ESTIMABLE}."
    count = best["hierarchical",]
    low, high = exact_interval(count, n)
    sentences = [
        f"{where}, {count} of {n} preferred the hierarchical reading, exact 95% CI "
        f"{apa.interval(low, high, unit='%')}."
    ]
    if count == n:
        sentences.append(f"So up to {100 - low:.0f}% of their population may not.")
    elif comparison.shown["shapes_matter"].any():
        others = [
            f"{_alike(readings)} ({size})"
            for readings, size in best.most_common()
            if readings != ("hierarchical",)
        ]
        sentences.append(f"The best fit for the others was {apa.listed(others)}.")
    summary = summary_of(comparison.described, group)
    return " ".join([*sentences, f"Hierarchical answers: {summary}."])


def _among(comparison: Comparison, group: str) -> str:
    name = comparison.in_words(group)
    return f"In the {name}" if name.startswith("group") else f"Among the {name}"


def _not_hierarchical(comparison: Comparison, group: str, best: Counter[tuple[str, ...]]) -> str:
    """A warning if a third reading fits a group best, since it earns hierarchical answers too."""
    for readings, count in best.most_common(1):
        if set(readings) & set(SHAPE_READINGS):
            return (
                f"{_among(comparison, group)}, the answers of {count} of {best.total()} "
                f"were fitted best by {_alike(readings)}."
            )
    return ""


def _alike(readings: Sequence[str]) -> str:
    names = " or ".join(mixed_shapes.IN_WORDS[reading] for reading in readings)
    return names if len(readings) == 1 else f"{names} equally"


def _preferences_table(best: Mapping[str, Counter], readings: Sequence[str]) -> Table:
    rows = []
    for group, counts in best.items():
        row: dict[str, object] = {"group": group, "n": counts.total()}
        for reading in readings:
            low, high = exact_interval(counts[reading,], counts.total())
            cells = {"count": counts[reading,], "low": low, "high": high}
            row |= {f"{name}_{reading}": cell for name, cell in cells.items()}
        rows.append(row)

    def preferring(reading: str) -> Cell:
        def cell(row: Any) -> str:
            count, low, high = (getattr(row, f"{x}_{reading}") for x in ("count", "low", "high"))
            return f"{count} {apa.interval(low, high, 0, '%')}"

        return cell

    columns: dict[str, Cell] = {"Group": lambda r: r.group, "n": lambda r: r.n}
    columns |= {reading_name(reading).capitalize(): preferring(reading) for reading in readings}
    caption = (
        "Participants or runs whose answers fit one reading better than any other, with exact 95% "
        "intervals of their share. Baselines are left out, since they learned no reading."
    )
    return Table("preferences", caption, pd.DataFrame(rows), columns)


def _items(comparison: Comparison) -> Iterator[Block]:
    by_item, scores = agreement_by_item(comparison), item_scores(comparison)
    if scores.empty:
        return
    yield Table(
        "agreement",
        "Agreement item by item. It is the mean chance that two answers to an item are the same, "
        f"beside the correlation of the items' hierarchical percentages ({NOT_ESTIMABLE} if "
        "those are equal).",
        agreement(comparison, by_item),
        {
            "Group": lambda r: r.people,
            "With": lambda r: "each other" if r.people == r.other else r.other,
            "Items": lambda r: r.items,
            "Agreement (%)": lambda r: apa.number(r.agreement),
            "r": lambda r: "" if r.people == r.other else apa.share(r.r),
        },
        folded=True,
    )
    for _, first in by_item[by_item["other"].isin(comparison.key_models)].head(1).iterrows():
        pair = by_item[(by_item["people"] == first.people) & (by_item["other"] == first.other)]
        worst = pair.nsmallest(_PICTURED_ITEMS, "agreement")[["item"]]
        rows = worst.merge(pd.DataFrame({"group": [first.people, first.other]}), how="cross")
        caption = (
            f"The items on which the {comparison.in_words(first.people)} and the "
            f"{comparison.in_words(first.other)} agree least."
        )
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


@plotting.styled
def _items_figure(comparison: Comparison, scores: pd.DataFrame) -> Figure:
    """Items as pictures, each beside the shares of its answers. `scores` is from `item_scores`."""
    items = list(scores.groupby("item", sort=False))
    figure = Figure(figsize=(plotting.PAGE, 0.4 + 0.95 * len(items)), layout="constrained")
    rows = figure.subplots(len(items), 2, squeeze=False, width_ratios=(3, 2))
    for (picture, bars), (_, of_item) in zip(rows, items, strict=True):
        trial = Trial.parse(*of_item[["phrase", "picture"]].iloc[0])
        plot_trial(trial, picture, readings=True, font_size=8)
        shares = {reading: of_item[reading] for reading in READINGS}
        start = 0
        for name, share in (shares | {"other": 100 - sum(shares.values())}).items():
            colour = plotting.READING_COLOURS.get(name, "#ccc")
            bars.barh(range(len(of_item)), share, 0.7, start, color=colour, label=name)
            start = start + share
        plotting.name_rows(bars, list(map(comparison.label, of_item["group"])), width=30)
        bars.set(xlim=(0, 100), ylim=(len(of_item), -1), xticks=[])
        bars.spines[:].set_visible(False)
        bars.tick_params(length=0)
    figure.legend(
        *bars.get_legend_handles_labels(), loc="outside lower right", ncols=3, frameon=False
    )
    return marked(figure, comparison)
