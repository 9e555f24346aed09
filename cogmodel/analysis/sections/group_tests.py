"""A comparison of groups as tables and sentences, the same for every section."""

from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.measures import PERCENT, Unit
from cogmodel.analysis.report.document import Block, Cell, Table
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE
from cogmodel.analysis.stats.groups import GroupComparison
from cogmodel.analysis.stats.verdicts import Verdict

_TESTS_IN_WORDS = {
    "Tukey": "Tukey's HSD",
    "Games-Howell": "the Games-Howell test",
    "permutation": "studentized permutation tests with Holm's correction",
}


def omnibus_sentence(tests: GroupComparison, noun: str) -> str:
    """Whether the groups that have scores differ at all. It never contradicts a pair's verdict."""
    count = (tests.groups["n"] > 0).sum()
    subject = f"The {count} {noun}"
    p, statistics = tests.anova.p, apa.f_test(tests.anova)
    if tests.anova.note:
        statistics = f"ANOVA {statistics}"
    else:
        statistics += f", η² = {apa.share(tests.anova.eta_squared)}"
    if tests.deciding == "Games-Howell":
        p, statistics = tests.welch.p, f"Welch's {apa.f_test(tests.welch)}"
    elif tests.deciding != "Tukey":
        p = tests.permutation_p
        if pd.notna(p):
            statistics = f"permutation {apa.p_value(p)}; {statistics}"
    if pd.isna(p):
        return f"{subject} could not be tested together: {_why_not_together(tests)}."

    tested = tests.planned.dropna(subset="p")
    if count == 2 and len(tested) == 1:
        (pair,) = tested.itertuples()
        return verdict_sentence(tests, pair, pair.a, pair.b, subject=f"Of the two {noun}, ")
    if p < ALPHA and "p_items" in tests.planned:
        return f"{subject} differed on these items, {statistics}."
    if p < ALPHA:
        return f"{subject} differed, {statistics}."
    if (tests.planned["verdict"] == Verdict.NOT_SIGNIFICANT).all():
        return f"{subject} did not differ significantly, {statistics}."
    return f"The test over all {count} {noun} at once was not significant, {statistics}."


def _why_not_together(tests: GroupComparison) -> str:
    note = tests.welch.note if tests.deciding == "Games-Howell" else tests.anova.note
    reason = note.removeprefix(f"{NOT_ESTIMABLE}: ")
    return reason or "the permutation test needs at least two members in each"


def verdict_sentence(
    tests: GroupComparison,
    pair: Any,
    first: str,
    second: str,
    *,
    higher: str = "scored above",
    lower: str = "scored below",
    statistics: bool = True,
    subject: str = "",
    unit: Unit = PERCENT,
) -> str:
    """The verdict on a row of `tests.planned`, whose groups are called `first` and `second`.

    `subject` is put in front of it. Without one, the sentence starts with a capital.
    """
    both = f"{first} and {second}"
    claim = {
        Verdict.HIGHER: f"{first} {higher} {second}",
        Verdict.LOWER: f"{first} {lower} {second}",
        Verdict.NOT_SIGNIFICANT: f"{first} did not differ significantly from {second}",
        Verdict.TOO_FEW: (
            f"{both} were too few to show any difference, since the test needs at least "
            f"{pair.needed:.0f} in each group"
        ),
        Verdict.NO_OVERLAP: (
            f"{first} {higher if pair.difference > 0 else lower} {second} in this sample, with no "
            "overlap, but the test did not confirm it"
        ),
        Verdict.NOT_ESTIMABLE: (
            f"the difference between {both} is {NOT_ESTIMABLE}: {_why_not_estimable(pair)}"
        ),
        Verdict.DIFFERENT_ITEMS: f"{both} saw different items, so their scores cannot be compared",
    }[pair.verdict]
    if statistics and pair.verdict not in (Verdict.NOT_ESTIMABLE, Verdict.DIFFERENT_ITEMS):
        plain = pair.verdict in (Verdict.HIGHER, Verdict.LOWER, Verdict.NOT_SIGNIFICANT)
        evidence = _evidence(tests, pair, unit)
        claim += f", {evidence}" if plain else f" ({evidence})"
    return f"{subject}{claim}." if subject else f"{claim[0].upper()}{claim[1:]}."


def _why_not_estimable(pair: Any) -> str:
    if pd.notna(pair.p):
        return "they share too few items"
    if min(pair.n_a, pair.n_b) < 2 or "permutation" in pair.test:
        return "each needs at least two members"
    return f"the {pair.test} test needs scores that vary"


def _evidence(tests: GroupComparison, pair: Any, unit: Unit) -> str:
    """The statistics behind a conclusion about a row of `tests.planned`."""
    parts = [f"difference = {unit.difference(pair.difference)}"]
    if pd.notna(getattr(pair, "bootstrap_low", None)):
        parts.append(f"95% CI {apa.interval(pair.bootstrap_low, pair.bootstrap_high, unit.digits)}")
    if pd.notna(pair.hedges_g):
        parts.append(f"g = {apa.number(pair.hedges_g, 2)}")
    text = ", ".join([*parts, f"{pair.test} {apa.p_value(pair.p)}"])
    if "p_items" in tests.planned:
        text += f"; by items, {by_items(pair)}"
        if pd.notna(pair.min_f):
            text += f"; {min_f_test(pair)}"
        text += score_test_against(pair)
    return text


def by_items(pair: Any) -> str:
    """The test of a row's differences on each item."""
    return apa.differences_test(pair.n_items, pair.t_items, pair.p_items)


def min_f_test(pair: Any) -> str:
    """What `min_f_of` gave."""
    return apa.min_f(pair.min_f, 1, pair.min_f_df, pair.min_f_p)


def interval_in(unit: Unit, prefix: str = "") -> Cell:
    """The cell for the interval of a difference, from `low` to `high`."""
    low, high = f"{prefix}low", f"{prefix}high"
    return lambda row: apa.interval(getattr(row, low), getattr(row, high), unit.digits)


def score_cell(pair: Any) -> str:
    """The p of the score test, which only people against a model have."""
    return "" if pd.isna(pair.p_score) else apa.p(pair.p_score)


def score_test_against(pair: Any) -> str:
    """For a list of statistics: the score test, where it overrules a significant p."""
    overrules = pair.p < ALPHA <= pair.p_score
    return f"; score test {apa.p_value(pair.p_score)}" if overrules else ""


def summary_of(described: pd.DataFrame, group: str, unit: Unit = PERCENT) -> str:
    """The `summary` of a row in a table of groups."""
    row = described.set_index("group").loc[group]
    return summary(row.n, row["mean"], row.sd, unit)


def summary(n: float, mean: float, sd: float, unit: Unit) -> str:
    """``M = 93.2%, SD = 4.1, n = 20``."""
    if n == 0:
        return "n = 0"
    spread = f", SD = {unit.number(sd)}" if n > 1 else ""
    return f"M = {unit.amount(mean)}{spread}, n = {n:.0f}"


def results(tests: GroupComparison) -> dict[str, Any]:
    """The parts of a comparison that are in no table, for `results.json`."""
    return {
        "anova": tests.anova,
        "welch": tests.welch,
        "permutation_p": tests.permutation_p,
        "failed_assumptions": tests.failed_assumptions,
    }


def methods(tests: GroupComparison, unit: Unit = PERCENT) -> list[str]:
    """On equivalence, if any pair was tested for it."""
    margin = f"{tests.margin:g} {unit.of_differences}"
    sentence = f"Equivalence was tested by two one-sided Welch tests with a margin of {margin}."
    return [sentence] if len(tests.planned) else []


def blocks(tests: GroupComparison, unit: Unit = PERCENT) -> list[Block]:
    """The ANOVA and the planned pairs. The other tests, and all pairs, are only in files."""
    if len(tests.groups) < 2:
        need = "that needs at least two groups of them"
        return [f"Differences between groups of participants or runs are {NOT_ESTIMABLE}: {need}."]
    effect = "" if tests.anova.note else f", η² = {apa.share(tests.anova.eta_squared)}"
    anova = f"One-way ANOVA: {apa.f_test(tests.anova)}{effect}. {why_this_test(tests)}"
    return [anova, _planned(tests, unit), _omnibus(tests), _all_pairs(tests, unit)]


def why_this_test(tests: GroupComparison) -> str:
    """Whether the assumptions of ANOVA hold, and which test decides."""
    rest = f"Conclusions rest on {_TESTS_IN_WORDS[tests.deciding]}"
    if tests.fixed_beforehand:
        rest += ", as chosen with --test"
    if not tests.failed_assumptions:
        return f"The assumptions of ANOVA passed their checks. {rest}."
    problems = apa.listed(tests.failed_assumptions)
    return f"The assumptions of ANOVA and Tukey's HSD do not hold here: {problems}. {rest}."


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
    columns: dict[str, Cell] = {"Test": "test", "Result": result}
    return Table("tests", "Tests over all groups.", data, columns, on_page=False)


def _pair_columns(unit: Unit) -> dict[str, Cell]:
    return {"Group": "a", "Against": "b", "Difference": lambda r: unit.number(r.difference)}


def _planned(tests: GroupComparison, unit: Unit) -> Table:
    columns = _pair_columns(unit)
    if "bootstrap_low" in tests.planned:
        columns["Bootstrap 95% CI"] = interval_in(unit, "bootstrap_")
    columns["Hedges' g"] = lambda r: apa.number(r.hedges_g, 2)
    source = f"The p is from {_TESTS_IN_WORDS[tests.deciding]}"
    if tests.planned["test"].str.removeprefix("paired ").nunique() > 1:
        columns["Test"] = "test"
        source = "The p is from the test beside it"
    columns["p"] = lambda r: apa.p(r.p)
    if tests.deciding != "Tukey":
        columns["Tukey p"] = lambda r: "" if pd.isna(r.tukey_p) else apa.p(r.tukey_p)
    also = ""
    if "p_items" in tests.planned:
        columns["p by items"] = lambda r: apa.p(r.p_items)
        columns[f"p of {apa.MIN_F}"] = lambda r: apa.p(r.min_f_p)
        also = (
            " A verdict also needs the paired t test by items, with Holm's correction, and "
            f"{apa.MIN_F} wherever that is estimable."
        )
        if tests.planned["p_score"].notna().any():
            columns["Score test p"] = score_cell
            also += " Against a model, people must differ by the score test too."
    columns["Verdict"] = _verdict_cell
    paired = ""
    if tests.planned["test"].str.startswith("paired").any():
        paired = ", or its paired form where both groups are the same people"
    equivalent = ""
    if (tests.planned["equivalence_p"] < ALPHA).any():
        margin = f"{tests.margin:g} {unit.of_differences}"
        equivalent = f" “Equivalent” means within {margin} on these items, by two one-sided tests."
    caption = f"Planned comparisons: Group minus Against, in {unit.of_differences_in_full}. "
    caption += f"{source}{paired}.{also}{equivalent}"
    return Table("planned", caption, tests.planned, columns, folded=len(tests.planned) > 15)


def _verdict_cell(pair: Any) -> str:
    if pair.verdict == Verdict.TOO_FEW:
        return f"too few (needs {pair.needed:.0f})"
    return f"{pair.verdict}; equivalent" if pair.equivalence_p < ALPHA else pair.verdict


def _all_pairs(tests: GroupComparison, unit: Unit) -> Table:
    columns = _pair_columns(unit) | {
        "Tukey 95% CI": interval_in(unit),
        "Tukey p": lambda r: apa.p(r.p),
        "Games-Howell p": lambda r: apa.p(r.games_howell_p),
    }
    caption = "All pairs, by Tukey's HSD and by Games-Howell, which allows unequal variances."
    return Table("pairs", caption, tests.pairs, columns, on_page=False)
