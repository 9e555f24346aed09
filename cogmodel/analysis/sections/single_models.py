"""Single models, such as pretrained ones, which are one observation and no sample."""

from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.comparison.pairs import above
from cogmodel.analysis.measures import Unit
from cogmodel.analysis.report.document import Cell, Part, Table
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.groups import both_sides
from cogmodel.analysis.stats.intervals import by_members_and_items
from cogmodel.analysis.stats.verdicts import Verdict, holm, joint_verdict, mean_of

_CLAIMS = {Verdict.HIGHER: "scored above", Verdict.LOWER: "scored below"}


class SingleModels(NamedTuple):
    """Each single model `a` against each group of people `b`, or without people other models."""

    groups: Groups
    unit: Unit
    tests: pd.DataFrame
    """`n`, `t` and `p` are over items."""
    anova: Any = None
    """Over items, with the `levels` of all groups as a repeated measure."""
    levels: int = 0


def single_models_of(comparison: Comparison) -> SingleModels:
    """Each answer of a group is set against the model's score on that text."""
    groups, unit = comparison.groups, comparison.measure.unit
    pairs = list(product(groups.single_models, groups.people))
    if not groups.people:
        models = groups.single_models
        pairs = [*combinations(models, 2), *product(models, groups.samples)]
    tests = pd.DataFrame(_pair(comparison, a, b) for a, b in pairs)
    if not pairs:
        return SingleModels(groups, unit, tests)
    tests = tests.assign(p=holm(tests["p"]), p_members=holm(tests["p_members"]))
    tests["verdict"] = [_verdict(comparison, test) for test in tests.itertuples()]
    means = {g: of.by_item for g, of in comparison.answers_of.items() if len(of.trials)}
    scores = pd.concat(means, names=["group", "item_set"]).reset_index(name="value")
    anova = factorial_anova(scores, value="value", unit="item_set", factors={"group": list(means)})
    return SingleModels(groups, unit, tests, anova.iloc[0], len(means))


def _pair(comparison: Comparison, a: str, b: str) -> dict[str, Any]:
    pairing = comparison.pairing(b, a)
    others, model = pairing.scores
    by_members = np.empty(0)
    if b in comparison.groups.samples:
        by_members = -above(pairing.first, pairing.second.by_text, "participant")
    tests = by_members_and_items(by_members, -pairing.by_items)
    low, high = pairing.interval if len(by_members) != 1 else (np.nan, np.nan)
    return {
        "a": a,
        "b": b,
        **both_sides(model, others),
        "difference": mean_of(model) - mean_of(others),
        "low": -high,
        "high": -low,
        "difference_items": tests["difference_items"],
        **{name: tests[f"{name}_items"] for name in ("n", "t", "p")},
        **{name: tests[name] for name in ("n_members", "t_members", "p_members")},
        "p_score": pairing.score_p if b in comparison.people else np.nan,
        **{name: tests[name] for name in ("min_f", "min_f_df", "min_f_p")},
    }


def _verdict(comparison: Comparison, test: Any) -> Verdict:
    if test.n == 0 and len(comparison.answers_of[test.b].trials):
        return Verdict.DIFFERENT_ITEMS
    if test.b in comparison.groups.single_models:
        return joint_verdict((test.difference, test.p))
    both = (test.difference_items, test.p), (test.difference, test.p_members)
    return joint_verdict(*both, also=[test.min_f_p, test.p_score])


def single_models_part(found: SingleModels) -> Part:
    """A table, and a sentence on each model."""
    groups, unit, tests = found.groups, found.unit, found.tests
    if tests.empty:
        return Part([], [])
    columns: dict[str, Cell] = {
        "Model": "a",
        "Against": "b",
        "Difference": lambda r: unit.number(r.difference),
        "Bootstrap 95% CI": group_tests.interval_in(unit),
        "Over items": lambda r: apa.differences_test(r.n, r.t, r.p),
        "Over participants or runs": lambda r: _over_members(r) if r.n_members else "",
        f"p of {apa.MIN_F}": lambda r: apa.p(r.min_f_p) if r.n_members else "",
        "Score test p": group_tests.score_cell,
        "Verdict": "verdict",
    }
    caption = (
        f"Each single model minus each group, in {unit.of_differences}. A pretrained model or a "
        "single run is one observation, so each answer of the group is set against the model's "
        "score on that text. A verdict needs the t test of these differences over items, and that "
        f"over the group's members, each with Holm's correction, and {apa.MIN_F}. They hold for "
        "this model only."
    )
    omnibus = (
        f"ANOVA over items, with the group or model ({found.levels} levels) as a repeated "
        f"measure: {apa.factorial_f(found.anova, 'F2')}."
    )
    findings = [
        f"The {groups.words[model]} {'. It '.join(_clause(found, r) for r in rows.itertuples())}."
        for model, rows in tests.groupby("a", sort=False)
    ]
    return Part(findings, [omnibus, Table("over-items", caption, tests, columns, folded=True)])


def _over_members(test: Any) -> str:
    return apa.differences_test(test.n_members, test.t_members, test.p_members)


def _clause(found: SingleModels, test: Any) -> str:
    other = found.groups.the(test.b)
    if test.verdict == Verdict.DIFFERENT_ITEMS:
        return f"answered none of the texts of {other}"
    if test.verdict == Verdict.NOT_ESTIMABLE:
        return f"could not be tested against {other}, with so few members or items"
    evidence = f"over items, {apa.differences_test(test.n, test.t, test.p)}"
    if test.n_members:
        evidence += f"; over {found.groups.members(test.b)}, {_over_members(test)}"
    if pd.notna(test.min_f):
        evidence += f"; {group_tests.min_f_test(test)}"
    evidence += group_tests.score_test_against(test)
    claim = _CLAIMS.get(test.verdict, "did not differ significantly from")
    means = " against ".join(map(found.unit.amount, (test.mean_a, test.mean_b)))
    size = f"difference = {found.unit.difference(test.difference)}"
    if pd.notna(test.low):
        size += f", 95% CI {apa.interval(test.low, test.high, found.unit.digits)}"
    return f"{claim} {other}, with {means} on the same texts, {size} ({evidence})"
