"""Tests over items, which are the only ones that a single pretrained model allows."""

from itertools import combinations, product
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.report.document import Cell, Part, Table
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.intervals import against_zero
from cogmodel.analysis.stats.verdicts import Verdict, holm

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
    means = item_means(comparison)
    tests = _tests(comparison, means)
    if tests.empty:
        return Part([], [])
    columns = {"Model": lambda r: r.a, "Against": lambda r: r.b, **T_TEST}
    columns["Over items"] = columns.pop("Test")
    columns["Over participants or runs"] = lambda r: apa.t_test(_members(r)) if r.n_members else ""
    table = Table(
        "over-items",
        "Single models against each group, in points. A pretrained model or a single run is one "
        "observation, so it has a paired t test over items and no test between groups. That "
        "takes a group's members as "
        "given, so these are also tested against the model's score, and a conclusion needs both "
        "tests. Each has Holm's correction. Neither generalizes to other models.",
        tests,
        columns,
        folded=True,
    )
    findings = [_sentence(comparison, name, rows) for name, rows in tests.groupby("a", sort=False)]
    return Part(findings, [_omnibus(means), table])


def verdicts_over_items(comparison: Comparison) -> dict[tuple[str, str], Verdict]:
    """The verdict on each single model against each group that `item_tests` compares it with."""
    if not comparison.singles:
        return {}
    return {
        (t.a, t.b): _verdict(t) for t in _tests(comparison, item_means(comparison)).itertuples()
    }


def _tests(comparison: Comparison, means: pd.DataFrame) -> pd.DataFrame:
    singles = comparison.singles
    pairs = list(product(singles, comparison.people))
    if not comparison.people:
        pairs = [*combinations(singles, 2), *product(singles, comparison.samples)]
    tests = pd.DataFrame(_pair(comparison, means, a, b) for a, b in pairs)
    if pairs:
        tests = tests.assign(p=holm(tests["p"]), p_members=holm(tests["p_members"]))
    return tests


def _verdict(test: Any) -> Verdict:
    if pd.isna(test.p):
        return Verdict.NOT_ESTIMABLE
    if test.p >= ALPHA or test.p_members >= ALPHA:
        return Verdict.NOT_SIGNIFICANT
    return Verdict.HIGHER if test.difference > 0 else Verdict.LOWER


def _pair(comparison: Comparison, means: pd.DataFrame, a: str, b: str) -> dict[str, Any]:
    """The single model `a` against `b`: over items, and over the members of `b` if it has any."""
    scores = comparison.scores.set_index("group")[comparison.paradigm.measure]
    others = scores[[b] if b in comparison.samples else []].dropna()
    members = against_zero(scores[a] - others.to_numpy(float))
    return {
        "a": a,
        "b": b,
        **against_zero((means[a] - means[b]).dropna().to_numpy()),
        **{f"{name}_members": members[name] for name in ("n", "t", "p")},
    }


def _members(pair: Any) -> pd.Series:
    return pd.Series({"n": pair.n_members, "t": pair.t_members, "p": pair.p_members})


def _omnibus(means: pd.DataFrame) -> str:
    means = means.dropna(axis="columns", how="all")
    scores = means.reset_index().melt("item_set", var_name="group")
    anova = factorial_anova(scores, value="value", unit="item_set", factors={"group": list(means)})
    return (
        f"ANOVA over items, with the group or model ({means.shape[1]} levels) as a repeated "
        "measure: "
        f"{apa.factorial_f(anova.iloc[0], 'F2')}."
    )


def _sentence(comparison: Comparison, model: str, tests: pd.DataFrame) -> str:
    def clause(test: Any) -> str:
        other = f"the {comparison.in_words(test.b)}"
        if _verdict(test) == Verdict.NOT_ESTIMABLE:
            return f"could not be tested against {other}"
        evidence = f"over items, {apa.t_test(test)}"
        if test.n_members:
            unit = "participants" if test.b in comparison.people else "runs"
            evidence += f"; over {unit}, {apa.t_test(_members(test))}"
        if _verdict(test) == Verdict.NOT_SIGNIFICANT:
            return f"did not differ significantly from {other} ({evidence})"
        side = "above" if test.difference > 0 else "below"
        return f"was {apa.number(abs(test.difference))} points {side} {other} ({evidence})"

    mean = comparison.described.set_index("group").loc[model, "mean"]
    return (
        f"The {comparison.in_words(model)} scored {apa.number(mean)}%. It "
        f"{'. It '.join(map(clause, tests.itertuples()))}."
    )
