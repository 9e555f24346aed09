"""A comparison of groups as tables and sentences, the same for every section."""

from math import comb
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.report.document import Block, Cell, Section, Table
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE
from cogmodel.analysis.stats.groups import GroupComparison


def section(
    name: str, title: str, opening: str, tests: GroupComparison, margin: float, findings: list[str]
) -> Section:
    """A section that is one comparison of models."""
    return Section(
        name,
        title,
        blocks=[opening, *blocks(tests, margin)],
        findings=findings,
        results=results(tests) | {"groups": tests.groups},
    )


def omnibus_sentence(tests: GroupComparison, noun: str) -> str:
    """Whether the groups that have scores differ at all."""
    subject = f"The {(tests.groups['n'] > 0).sum()} {noun}"
    test = tests.anova
    statistics = apa.f_test(test)
    statistics = (
        f"ANOVA {statistics}" if test.note else f"{statistics}, η² = {apa.share(test.eta_squared)}"
    )
    p = tests.permutation_p if tests.failed_assumptions else test.p
    if pd.isna(p):
        return f"{subject} could not be tested for a difference ({statistics})."
    if tests.failed_assumptions:
        statistics = f"permutation {apa.p_value(p)}; {statistics}"
    return f"{subject} {'differed' if p < ALPHA else 'did not differ significantly'}, {statistics}."


def evidence(tests: GroupComparison, pair: Any) -> str:
    """The statistics behind a conclusion about a row of `tests.planned`."""
    parts = [f"difference = {apa.number(pair.difference)} points"]
    if pd.notna(getattr(pair, "bootstrap_low", None)):
        parts.append(f"95% CI {apa.interval(pair.bootstrap_low, pair.bootstrap_high)}")
    if pd.notna(pair.hedges_g):
        parts.append(f"g = {apa.number(pair.hedges_g, 2)}")
    parts.append(f"{tests.conclusion_test} {apa.p_value(pair.p)}")
    first, second = tests.groups.set_index("group").loc[[pair.a, pair.b], "n"]
    arrangements_needed = 2 * len(tests.planned) / ALPHA
    if (
        tests.failed_assumptions
        and pair.p >= ALPHA
        and comb(first + second, first) < arrangements_needed
    ):
        parts.append("though groups this small can hardly show a difference")
    return ", ".join(parts)


def summary_of(tests: GroupComparison, group: str) -> str:
    """``M = 93.2%, SD = 4.1, n = 20``."""
    row = tests.groups.set_index("group").loc[group]
    if row.n == 0:
        return "n = 0"
    spread = f", SD = {apa.number(row.sd)}" if row.n > 1 else ""
    return f"M = {apa.number(row['mean'])}%{spread}, n = {row.n:.0f}"


def results(tests: GroupComparison) -> dict[str, Any]:
    """The parts of a comparison that are in no table, for `results.json`."""
    return {
        "anova": tests.anova,
        "welch": tests.welch,
        "permutation_p": tests.permutation_p,
        "failed_assumptions": tests.failed_assumptions,
        "conclusion_test": tests.conclusion_test,
    }


def blocks(tests: GroupComparison, margin: float) -> list[Block]:
    """The tests over all groups, the planned pairs, and then all pairs."""
    if len(tests.groups) < 2:
        return [f"Tests between groups are {NOT_ESTIMABLE}: they need two of participants or runs."]
    assumptions = (
        "The assumptions of ANOVA and Tukey cannot be relied on here: "
        f"{apa.listed(tests.failed_assumptions)}. Both are shown, but conclusions rest on the "
        "guarded permutation tests."
        if tests.failed_assumptions
        else "The assumptions of ANOVA passed their checks, so conclusions rest on Tukey's test."
    )
    return [assumptions, _omnibus(tests), _planned(tests, margin), _all_pairs(tests)]


def _omnibus(tests: GroupComparison) -> Table:
    rows = {
        "ANOVA": tests.anova,
        "Welch's ANOVA": tests.welch,
        "Permutation": pd.Series({"p": tests.permutation_p, "note": ""}),
    }

    def result(row: Any) -> str:
        if row.test == "Permutation":
            return apa.p_value(row.p)
        effect = "" if pd.isna(row.eta_squared) else f", η² = {apa.share(row.eta_squared)}"
        return apa.f_test(row) + effect

    data = pd.DataFrame([{"test": name, **row} for name, row in rows.items()])
    return Table(
        "tests", "Tests over all groups.", data, {"Test": lambda r: r.test, "Result": result}
    )


_PAIR: dict[str, Cell] = {
    "Group": lambda r: r.a,
    "Against": lambda r: r.b,
    "Difference": lambda r: apa.number(r.difference),
}


def _planned(tests: GroupComparison, margin: float) -> Table:
    columns = dict(_PAIR)
    if "bootstrap_low" in tests.planned:
        columns["Bootstrap 95% CI"] = lambda r: apa.interval(r.bootstrap_low, r.bootstrap_high)
    columns |= {
        "Hedges' g": lambda r: apa.number(r.hedges_g, 2),
        "Tukey p": lambda r: apa.p(r.tukey_p),
        "Permutation p": lambda r: apa.p(r.permutation_p),
        "Guarded p": lambda r: apa.p(r.guarded_p),
        "Equivalence p": lambda r: apa.p(r.equivalence_p),
    }
    caption = (
        "Planned comparisons, in percentage points. Permutation tests have Holm's correction. "
        "The guarded test also allows for rare scores unlike those seen at floor or ceiling. "
        f"A small p for equivalence puts a difference within {margin:g} points. A test is "
        f"{NOT_ESTIMABLE} if a group has under two members, or if it needs variance and has none."
    )
    return Table("planned", caption, tests.planned, columns, folded=len(tests.planned) > 40)


def _all_pairs(tests: GroupComparison) -> Table:
    columns = _PAIR | {
        "Tukey 95% CI": lambda r: apa.interval(r.low, r.high),
        "Tukey p": lambda r: apa.p(r.p),
        "Games-Howell p": lambda r: apa.p(r.games_howell_p),
    }
    caption = "All pairs, by Tukey's HSD and by Games-Howell, which allows unequal variances."
    return Table("pairs", caption, tests.pairs, columns, folded=len(tests.pairs) > 10)
