"""The report's section on people against models."""

from collections.abc import Iterator
from importlib import resources
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.formats import to_csv
from cogmodel.analysis.people.agreement import agreement, agreement_by_item, item_scores
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.comparison_figures import items_figure, scores_figure
from cogmodel.analysis.report.document import Block, CaptionedFigure, Section, Table
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE

_PICTURED_ITEMS = 4


def comparison_section(comparison: Comparison, *, only_mode: bool) -> Section:
    """Findings, figures and tables for one task, and the files for lme4."""
    people = "Participants (simulated included)" if comparison.simulated else "Participants"
    if all("simulated" in group.lower() for group in comparison.people):
        people = "Simulated participants"
    suffix = "" if only_mode else f"-{comparison.mode}"
    return Section(
        f"comparison{suffix}",
        f"{people}{' and models' * bool(comparison.models)}: {comparison.mode}",
        blocks=[
            _introduction(comparison, people),
            CaptionedFigure(
                "scores",
                "Each dot is a participant or run. Black lines are means and 95% intervals.",
                scores_figure(comparison),
            ),
            _groups(comparison),
            *group_tests.blocks(comparison.tests, comparison.options.margin),
            _preferences(comparison),
            *_items(comparison),
        ],
        findings=list(_findings(comparison)),
        results=group_tests.results(comparison.tests) | {"mode": comparison.mode},
        simulated=comparison.simulated,
        files={
            f"lme4{suffix}/model.R": resources.files(__package__).joinpath("model.R").read_bytes(),
            f"lme4{suffix}/data.csv": to_csv(
                comparison.trials[["group", "participant", "item", "hierarchical"]].astype(
                    {"hierarchical": int}
                )
            ),
        },
    )


def _introduction(comparison: Comparison, people: str) -> str:
    text = f"{people} were shown {comparison.items_shown} items that tell the readings apart"
    if not comparison.models:
        return f"{text}. Each is scored on those that they answered."
    return (
        f"{text}, and the models answered {len(comparison.items)} of these. On the shared items, "
        "each participant is scored on those that they answered, and each run on those that it was "
        "not trained on."
    ) + ' A model says "yes" unless it answers "absent".' * (comparison.mode == "verification")


def _findings(comparison: Comparison) -> Iterator[str]:
    tests = comparison.tests
    preferring = comparison.preferences.query("reading == 'hierarchical'").set_index("group")
    for group in comparison.people:
        row = preferring.loc[group]
        yield (
            f"In the group “{group}”, {row['count']} of {row.n} participants preferred the "
            f"hierarchical reading, exact 95% CI {apa.interval(row.low, row.high, unit='%')}. "
            f"Hierarchical answers: {group_tests.summary_of(tests, group)}."
            if row.n
            else f"In the group “{group}”, no participant is left, so scores are {NOT_ESTIMABLE}."
        )
    headline = tests.planned["b"].isin(comparison.people + comparison.key_models)
    for pair in tests.planned[headline].itertuples():
        yield _pair_sentence(comparison, pair)
    if len(tests.groups) > 2:
        simulated = comparison.simulated and tests.groups["n"].iloc[: len(comparison.people)].any()
        yield group_tests.omnibus_sentence(
            tests, "groups" + ", simulated ones included," * bool(simulated)
        )
    if len(comparison.items) < comparison.items_shown:
        yield (
            f"These results rest on the {len(comparison.items)} of {comparison.items_shown} items "
            f"that all models answered too. {apa.counted(comparison.unmatched, 'participant')} "
            "answered none of them, and could not be compared."
        )
    if comparison.left_out:
        names = apa.listed([model.name for model in comparison.left_out])
        yield f"Not compared, because they answered none of the shared items: {names}."


def _pair_sentence(comparison: Comparison, pair: Any) -> str:
    tests = comparison.tests
    models = {model.name: model.in_words for model in comparison.models}
    other = models.get(pair.b, f"group “{pair.b}”")
    other = f"the {other} ({group_tests.summary_of(tests, pair.b)})"
    if pd.isna(pair.p):
        return (
            f"The difference between the group “{pair.a}” and {other} is {NOT_ESTIMABLE}: "
            "each needs at least two members."
        )
    claim = "did not differ significantly from"
    if pair.p < ALPHA:
        claim = f"gave {'more' if pair.difference > 0 else 'fewer'} hierarchical answers than"
    sentence = f"The group “{pair.a}” {claim} {other}, {group_tests.evidence(tests, pair)}."
    margin = f"within {comparison.options.margin:g} points"
    if pair.equivalence_p < ALPHA:
        return f"{sentence} They were equivalent {margin}, {apa.p_value(pair.equivalence_p)}."
    return sentence if pair.p < ALPHA else f"{sentence} Equivalence {margin} was not shown either."


def _groups(comparison: Comparison) -> Table:
    return Table(
        "groups",
        "Percent of answers that follow each reading. The bootstrap draws participants and items. "
        f"An interval is {NOT_ESTIMABLE} where scores do not vary.",
        comparison.tests.groups,
        {
            "Group": lambda r: r.group,
            "n": lambda r: r.n,
            "Trials each": lambda r: apa.number(r.trials_each),
            "Hierarchical, M (SD)": lambda r: apa.mean_sd(r.mean, r.sd),
            "95% CI": lambda r: apa.interval(r.low, r.high),
            "Bootstrap 95% CI": lambda r: apa.interval(r.bootstrap_low, r.bootstrap_high),
            "Linear, M": lambda r: apa.number(r.linear),
        },
    )


def _preferences(comparison: Comparison) -> Table:
    table = comparison.preferences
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
        yield CaptionedFigure("items", caption, items_figure(comparison, rows.merge(scores)))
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
