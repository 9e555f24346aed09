"""Tests over items, which are the only ones that a single pretrained model allows."""

from itertools import combinations, product
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.report.document import Cell, Part, Table
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.groups import holm
from cogmodel.analysis.stats.intervals import against_zero

T_TEST: dict[str, Cell] = {
    "Difference": lambda r: apa.number(r.difference),
    "95% CI": lambda r: apa.interval(r.low, r.high),
    "Test": apa.t_test,
}
"""The columns that show a row of `against_zero`."""


def item_means(comparison: Comparison, by: str = "item_set") -> pd.DataFrame:
    """Percentages, with a row per item and a column per group."""
    grouped = comparison.trials.groupby([by, "group"])[comparison.paradigm.outcome]
    return 100 * grouped.mean().astype(float).unstack().reindex(columns=comparison.groups)


def item_tests(comparison: Comparison) -> Part:
    """Each single model against each group of people, or without people against other models."""
    singles = comparison.singles
    pairs = list(product(singles, comparison.people))
    if not comparison.people:
        pairs = [*combinations(singles, 2), *product(singles, comparison.samples)]
    if not pairs:
        return Part([], [])
    means = item_means(comparison)
    tests = pd.DataFrame(
        {"a": a, "b": b, **against_zero((means[a] - means[b]).dropna().to_numpy())}
        for a, b in pairs
    )
    tests["p"] = holm(tests["p"])
    table = Table(
        "over-items",
        "A pretrained model or a single run is one observation, so it is in no test between "
        "groups. These are paired t tests over items, in points, with Holm's correction. They "
        "generalize to other items, but not to other models or participants.",
        tests,
        {"Model": lambda r: r.a, "Against": lambda r: r.b, "Items": lambda r: r.n, **T_TEST},
    )
    findings = [_sentence(comparison, name, own) for name, own in tests.groupby("a", sort=False)]
    return Part(findings, [_omnibus(means), table])


def _omnibus(means: pd.DataFrame) -> str:
    means = means.dropna(axis="columns", how="all")
    scores = means.reset_index().melt("item_set", var_name="group")
    anova = factorial_anova(scores, value="value", unit="item_set", factors={"group": list(means)})
    return (
        f"ANOVA over items, with all {means.shape[1]} groups and models as a repeated measure: "
        f"{apa.factorial_f(anova.iloc[0], 'F2')}."
    )


def _sentence(comparison: Comparison, model: str, tests: pd.DataFrame) -> str:
    def clause(test: Any) -> str:
        other = f"the {comparison.in_words(test.b)}"
        if pd.isna(test.p):
            return f"could not be tested against {other}"
        if test.p >= ALPHA:
            return f"did not differ significantly from {other}, {apa.t_test(test)}"
        side = "above" if test.difference > 0 else "below"
        return f"was {apa.number(abs(test.difference))} points {side} {other}, {apa.t_test(test)}"

    mean = comparison.described.set_index("group").loc[model, "mean"]
    return (
        f"The {comparison.in_words(model)} scored {apa.number(mean)}%. Over items, it "
        f"{'; it '.join(map(clause, tests.itertuples()))}."
    )
