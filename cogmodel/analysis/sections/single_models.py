"""Single models, such as pretrained ones, which are one observation and no sample."""

from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.pairs import above
from cogmodel.analysis.report.document import Cell, Part, Table
from cogmodel.analysis.sections.group_tests import min_f_test, score_cell, score_test_against
from cogmodel.analysis.stats.anova import min_f_of
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.groups import both_sides
from cogmodel.analysis.stats.intervals import against_zero, differences_p
from cogmodel.analysis.stats.verdicts import Verdict, holm, joint_verdict, mean_of


def item_tests(comparison: Comparison, tests: pd.DataFrame) -> Part:
    """What `single_tests` gave, as a table and a sentence for each model."""
    if tests.empty:
        return Part([], [])
    columns: dict[str, Cell] = {
        "Model": lambda r: r.a,
        "Against": lambda r: r.b,
        "Difference": lambda r: apa.number(r.difference),
        "Bootstrap 95% CI": lambda r: apa.interval(r.low, r.high),
        "Over items": lambda r: apa.differences_test(r.n, r.t, r.p),
        "Over participants or runs": lambda r: _over_members(r) if r.n_members else "",
        f"p of {apa.MIN_F}": lambda r: apa.p(r.min_f_p) if r.n_members else "",
        "Score test p": score_cell,
        "Verdict": lambda r: r.verdict,
    }
    table = Table(
        "over-items",
        "Single models against each group, in points. A pretrained model or a single run is one "
        "observation, so each answer of the group is set against the model's score on that text. "
        "A verdict needs the t test of these differences over items, and that over the group's "
        f"members, each with Holm's correction, and {apa.MIN_F}. They hold for this model only.",
        tests,
        columns,
        folded=True,
    )
    findings = [_sentence(comparison, name, rows) for name, rows in tests.groupby("a", sort=False)]
    return Part(findings, [_omnibus(comparison), table])


def single_tests(comparison: Comparison) -> pd.DataFrame:
    """Each single model `a` against each group of people `b`, or without people other models."""
    singles = comparison.singles
    pairs = list(product(singles, comparison.people))
    if not comparison.people:
        pairs = [*combinations(singles, 2), *product(singles, comparison.samples)]
    tests = pd.DataFrame(_pair(comparison, a, b) for a, b in pairs)
    if not pairs:
        return tests
    tests = tests.assign(p=holm(tests["p"]), p_members=holm(tests["p_members"]))
    verdicts = [_verdict(comparison, test) for test in tests.itertuples()]
    return tests.assign(verdict=verdicts)


def _pair(comparison: Comparison, a: str, b: str) -> dict[str, Any]:
    pairing = comparison.pairing(b, a)
    others, model = pairing.scores
    by_items, by_members = -pairing.by_items, np.empty(0)
    if b in comparison.samples:
        by_members = -above(pairing.first, pairing.second.by_text, "participant")
    items, members = against_zero(by_items), against_zero(by_members)
    low, high = pairing.interval if len(by_members) != 1 else (np.nan, np.nan)
    return {
        "a": a,
        "b": b,
        **both_sides(model, others),
        "difference": mean_of(model) - mean_of(others),
        "low": -high,
        "high": -low,
        "difference_items": items["difference"],
        "n": items["n"],
        "t": items["t"],
        "p": differences_p(by_items),
        "n_members": members["n"],
        "t_members": members["t"],
        "p_members": differences_p(by_members),
        "p_score": pairing.score_p if b in comparison.people else np.nan,
        **min_f_of(*((test["t"], test["n"] - 1) for test in (members, items))),
    }


def _verdict(comparison: Comparison, test: Any) -> Verdict:
    if test.n == 0 and len(comparison.answers_of[test.b].trials):
        return Verdict.DIFFERENT_ITEMS
    if test.b in comparison.singles:
        return joint_verdict((test.difference, test.p))
    both = (test.difference_items, test.p), (test.difference, test.p_members)
    return joint_verdict(*both, also=[test.min_f_p, test.p_score])


def _over_members(test: Any) -> str:
    return apa.differences_test(test.n_members, test.t_members, test.p_members)


def _omnibus(comparison: Comparison) -> str:
    means = {g: of.by_item for g, of in comparison.answers_of.items() if len(of.trials)}
    scores = pd.concat(means, names=["group", "item_set"]).reset_index(name="value")
    anova = factorial_anova(scores, value="value", unit="item_set", factors={"group": list(means)})
    return (
        f"ANOVA over items, with the group or model ({len(means)} levels) as a repeated "
        f"measure: {apa.factorial_f(anova.iloc[0], 'F2')}."
    )


def _sentence(comparison: Comparison, model: str, tests: pd.DataFrame) -> str:
    def clause(test: Any) -> str:
        other = f"the {comparison.in_words(test.b)}"
        if test.verdict == Verdict.DIFFERENT_ITEMS:
            return f"answered none of the texts of {other}"
        if test.verdict == Verdict.NOT_ESTIMABLE:
            return f"could not be tested against {other}, with so few members or items"
        evidence = f"over items, {apa.differences_test(test.n, test.t, test.p)}"
        if test.n_members:
            unit = "participants" if test.b in comparison.people else "runs"
            evidence += f"; over {unit}, {_over_members(test)}"
        if pd.notna(test.min_f):
            evidence += f"; {min_f_test(test)}"
        evidence += score_test_against(test)
        claim = {Verdict.HIGHER: "scored above", Verdict.LOWER: "scored below"}.get(
            test.verdict, "did not differ significantly from"
        )
        means = f"{apa.number(test.mean_a)}% against {apa.number(test.mean_b)}% on the same texts"
        return f"{claim} {other}, with {means} ({evidence})"

    return f"The {comparison.in_words(model)} {'. It '.join(map(clause, tests.itertuples()))}."
