"""The effects of the factors on any measure, in each group that has it."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.measures import Measure, Unit
from cogmodel.analysis.report.document import Cell, Finding, Headline, Part, Rank, Table
from cogmodel.analysis.sections.group_tests import score_cell
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.effects import (
    UNITS,
    EffectVerdict,
    both_anovas,
    effect_verdict,
    in_log_odds,
    side_by_side,
)
from cogmodel.analysis.stats.factorial import Levels

TIMES = " \N{MULTIPLICATION SIGN} "
_MOST_UNFOLDED = 8
_MOST_IN_OVERVIEW = 6
_OPEN_QUESTIONS = {
    EffectVerdict.DEPENDS_ON_SCALE: (
        "No finding, since it depends on the scale (points or log odds)"
    ),
    EffectVerdict.NO_LOG_ODDS: "Found in points, but without log odds as a cell is at 0 or 100%",
    EffectVerdict.SAME_INPUT: "Not tested, since the model had the same input at each level",
    EffectVerdict.NOT_ESTIMABLE: "Not estimable",
}


class Effects(NamedTuple):
    """F1, F2 and a verdict in `tests`, which has a row per `group` and `effect`."""

    groups: Groups
    measure: Measure
    factors: Levels
    tests: pd.DataFrame
    levels_of_first: Levels
    """The levels that the first group of people has."""
    items: int
    without_level: int
    """How many of people's observations lack the level of some factor."""

    @property
    def of_people(self) -> pd.DataFrame:
        return self.tests[self.tests["group"].isin(self.groups.people)]

    @property
    def largest(self) -> Any:
        """The row of the first group's largest significant effect of a two-level factor, if any."""
        found = self.tests[
            self.tests["group"].isin(self.groups.people[:1])
            & (self.tests["verdict"] == EffectVerdict.SIGNIFICANT)
            & self.tests["effect"].isin(self.factors)
        ].dropna(subset="difference")
        return found.loc[found["difference"].abs().idxmax()] if len(found) else None


def effects_of(comparison: Comparison, measure: Measure) -> Effects:
    """Cross all factors."""
    design, answers = comparison.design, comparison.answers
    of_first = answers[answers["group"].isin(comparison.people[:1])]
    return Effects(
        comparison.groups,
        measure,
        design.factors,
        _by_group(comparison, measure, with_levels(comparison, measure), design.factors),
        {name: design.levels_in(name, of_first) for name in design.factors},
        items=comparison.items["item_set"].nunique(),
        without_level=int((answers[design.columns] == "").any(axis="columns").sum()),
    )


def simple_effects_of(comparison: Comparison, effects: Effects) -> Effects:
    """For two factors, the tests of one of them within each level of the other."""
    groups, factors, parts = effects.groups, effects.factors, []
    trials = with_levels(comparison, effects.measure)
    trials = trials[trials["group"].isin(groups.people + groups.key_models)]
    for tested, held in permutations(factors):
        for level in factors[held]:
            at_level = trials[trials[factor_column(held)] == level]
            tests = _by_group(comparison, effects.measure, at_level, {tested: factors[tested]})
            parts.append(tests.assign(effect=f"{tested}, where {held} is {level}"))
    order = pd.Index(list(groups)).get_indexer
    tests = stacked(parts).sort_values("group", key=order, kind="stable", ignore_index=True)
    return effects._replace(tests=tests)


def with_levels(comparison: Comparison, measure: Measure) -> pd.DataFrame:
    """The observations that have a level of each factor, with the `value` that is tested."""
    columns = comparison.design.columns
    trials = measure.transformed(comparison.labelled(measure, columns))
    return trials[(trials[columns] != "").all(axis="columns")]


def stacked(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables of tests as one. There may be none."""
    if tables := [table for table in tables if len(table)]:
        return pd.concat(tables, ignore_index=True)
    return pd.DataFrame(columns=["group", "model", "effect", "difference", "verdict"])


def _by_group(
    comparison: Comparison, measure: Measure, trials: pd.DataFrame, crossed: Levels
) -> pd.DataFrame:
    factors = {factor_column(name): levels for name, levels in crossed.items()}
    groups, parts = comparison.groups, []
    for group in groups:
        if (of_group := trials[trials["group"] == group]).empty:
            continue
        anovas, symbols = both_anovas(of_group, factors), list(UNITS)
        if group in groups.over_items:
            anovas["F1"], symbols = anovas["F1"].assign(note="one observation"), ["F2"]
        table = side_by_side(anovas, symbols[0] if group in groups.people else "F2")
        if measure.binary and len(factors) > 1:
            interactions = [effect if len(effect) > 1 else None for effect in table["effect"]]
            shares = of_group.assign(share=of_group["value"] / measure.unit.factor)
            table = table.join(in_log_odds(shares, factors, interactions, symbols))
        table["verdict"] = [
            effect_verdict(row, symbols, on_both_scales=measure.binary and len(row.effect) > 1)
            for row in table.itertuples()
        ]
        table.insert(0, "group", group)
        parts.append(named(table if group in groups.people else without_unseen(comparison, table)))
    return stacked(parts)


def without_unseen(comparison: Comparison, tests: pd.DataFrame) -> pd.DataFrame:
    """A model has no effect of a factor whose levels differ only in what it is not given.

    With intonation, say, most texts of each level are at another level too. With few people, not
    all were seen so.
    """
    for column in comparison.design.columns:
        texts = comparison.labels[["item", column]].drop_duplicates()
        texts = texts[texts[column] != ""]
        at_another_level = texts.duplicated("item", keep=False).groupby(texts[column]).mean()
        if len(texts) and (at_another_level > 0.5).all():
            rows = [column in effect for effect in tests["effect"]]
            numbers = tests.select_dtypes(float).columns.drop("in_people", errors="ignore")
            tests.loc[rows, numbers] = np.nan
            tests.loc[rows, ["note_F1", "note_F2"]] = f"{NOT_ESTIMABLE}: the same input"
            tests.loc[rows, "verdict"] = EffectVerdict.SAME_INPUT
    return tests


def named(tests: pd.DataFrame) -> pd.DataFrame:
    """With each effect under its factors' names, and not their columns."""
    prefix = factor_column("")
    names = [TIMES.join(c.removeprefix(prefix) for c in effect) for effect in tests["effect"]]
    return tests.assign(effect=names)


def effects_part(effects: Effects, in_models: str = "") -> Part:
    """For the measure on which groups are compared. `in_models` follows the headline."""
    tests, measure, groups = effects.tests, effects.measure, effects.groups
    of_models = tests[~tests["group"].isin(groups.people)]
    findings: list[Finding] = [*headline(effects, in_models), *effect_sentences(effects)]
    if effects.without_level:
        count = apa.counted(effects.without_level, "trial")
        findings.append(f"Left out of these tests, for lack of a level: {count}.")
    tables = [
        *effects_table("effects", f"participants' {measure.tested}.", effects.of_people, measure),
        *effects_table("model-effects", f"the models' {measure.tested}.", of_models, measure),
    ]
    return Part(findings, [introduction(effects), *tables])


def time_effects_part(effects: Effects) -> Part:
    """Beside another measure, times are in the opening only with their significant effects."""
    tests, measure = effects.tests, effects.measure
    found = effects._replace(tests=tests[tests["verdict"] == EffectVerdict.SIGNIFICANT])
    tables = effects_table("time-effects", f"{measure.tested}.", tests, measure)
    return Part([*headline(found), *effect_sentences(effects)], [*tables])


def simple_effects_part(simple: Effects) -> Part:
    """What `simple_effects_of` gave."""
    subject = f"{simple.measure.tested}: each factor at each level of the other."
    return Part([], [*effects_table("simple-effects", subject, simple.tests, simple.measure)])


def introduction(effects: Effects) -> str:
    """Which tests decide, and which way differences go."""
    groups = effects.groups
    signs = [
        f"{levels[1]} minus {levels[0]} for {name}"
        for name, levels in effects.factors.items()
        if len(levels) == 2
    ]
    text = (
        "The factors were crossed in ANOVAs by participants or runs (F1) and by the "
        f"{effects.items:,} items (F2). An effect is significant if it is so in both."
    )
    if len(effects.factors) > 1 and effects.measure.binary:
        text += " An interaction must hold in log odds too, or else it depends on the scale."
    if groups.people and groups.models:
        text += " A model's own effects count each of the participants' texts once."
    if groups.single_models:
        text += " A pretrained model or a single run has no F1."
    if signs:
        text += (
            f" A difference is {apa.listed(signs)}, as the mean over participants or over a "
            "model's items. For an interaction, it is a difference of such differences."
        )
    return text


def effects_table(
    name: str, subject: str, tests: pd.DataFrame, measure: Measure
) -> Iterator[Table]:
    """Nothing if there are no tests. Only the main table stays unfolded at any length."""
    if len(tests):
        folded = name != "effects" and len(tests) > _MOST_UNFOLDED
        columns = _columns(tests, measure.effect_unit)
        yield Table(name, f"Effects on {subject}", tests, columns, folded)


def _columns(tests: pd.DataFrame, unit: Unit) -> dict[str, Cell]:
    def size(column: str) -> Cell:
        return lambda r: "" if pd.isna(value := getattr(r, column)) else unit.number(value)

    columns: dict[str, Cell] = {
        name.capitalize(): name for name in ("group", "model", "word", "effect") if name in tests
    }
    if "in_model" in tests:
        columns |= {"In people": size("in_people"), "In the model": size("in_model")}
    else:
        columns["Difference"] = size("difference")
    columns["By participants or runs"] = lambda r: _f_test(r, "F1")
    columns["By items"] = lambda r: _f_test(r, "F2")
    if tests["min_f"].notna().any():
        columns[f"p of {apa.MIN_F}"] = lambda r: "" if pd.isna(r.min_f_p) else apa.p(r.min_f_p)
    if "p_score" in tests:
        columns["Score test p"] = score_cell
    if "log_odds" in tests:
        columns["In log odds"] = _log_odds_test
    return columns | {"Verdict": "verdict"}


def _f_test(row: Any, symbol: str) -> str:
    """One of a row's two ANOVAs."""
    cells = {
        name: getattr(row, f"{name}_{symbol}") for name in ("df_effect", "df_error", "p", "note")
    }
    return cells["note"] or apa.factorial_f(pd.Series({"F": getattr(row, symbol), **cells}), symbol)


def _log_odds_test(row: Any) -> str:
    """The estimate, and the larger p of the tests by participants and by items."""
    p = pd.Series([row.p_log_odds_F1, row.p_log_odds_F2]).max()
    if pd.isna(p):
        return ""
    return ("" if pd.isna(row.log_odds) else f"{apa.number(row.log_odds, 2)}, ") + apa.p_value(p)


def effect_sentences(effects: Effects) -> Iterator[str]:
    """A paragraph on each group of people and each key model, and on who was left out."""
    groups, noun = effects.groups, effects.measure.noun
    tests = effects.tests[effects.tests["group"].isin(groups.people + groups.key_models)]
    for group, rows in tests.groupby("group", sort=False):
        by = f"both {groups.members(group)} and items"
        by = "items" if group in groups.over_items else by
        of_verdict = dict(list(rows.groupby("verdict")))
        sentences = []
        if (found := of_verdict.get(EffectVerdict.SIGNIFICANT)) is not None:
            details = [_with_details(effects, row) for row in found.itertuples()]
            sentences.append(f"significant by {by}: {apa.listed(details)}.")
        elif (found := of_verdict.get(EffectVerdict.NOT_SIGNIFICANT)) is not None:
            sentences.append(f"not significant by {by}: {apa.listed(list(found['effect']))}.")
        sentences += [
            f"{words}: {apa.listed(list(of_verdict[verdict]['effect']))}."
            for verdict, words in _OPEN_QUESTIONS.items()
            if verdict in of_verdict
        ]
        text = " ".join(sentences)
        yield f"For {groups.the(group)}, on {noun}, {text[0].lower()}{text[1:]}"
    for row in effects.of_people.drop_duplicates("group").itertuples():
        counts = [
            f"{apa.counted(int(count), unit)} from {symbol}"
            for symbol, unit in {"F1": "participant", "F2": "item"}.items()
            if (count := getattr(row, f"incomplete_{symbol}"))
        ]
        if counts:
            yield (
                f"Left out on {noun} in {groups.the(row.group)}, for lack of one in some "
                f"combination of levels: {apa.listed(counts)}."
            )


def _with_details(effects: Effects, row: Any) -> str:
    details, unit = [], effects.measure.effect_unit
    if pd.notna(row.difference):
        levels = effects.factors.get(row.effect, [])
        if len(levels) == 2:
            side = "higher" if row.difference > 0 else "lower"
            details.append(f"{unit.difference(abs(row.difference))} {side} for {levels[1]}")
        else:
            details.append(f"{row.difference:+.{unit.digits}f} {unit.of_differences}")
    if row.group in effects.groups.people:
        details += [_f_test(row, symbol) for symbol in UNITS]
        details.append(apa.min_f(row.min_f, row.min_f_df_effect, row.min_f_df, row.min_f_p))
        if pd.notna(getattr(row, "p_log_odds_F2", None)):
            details.append(f"in log odds {_log_odds_test(row)}")
    return f"{row.effect} ({'; '.join(details)})" if details else row.effect


def headline(effects: Effects, sequel: str = "") -> Iterator[Headline]:
    """The first group's largest effect, or else which effects each group of people has."""
    measure, largest = effects.measure, effects.largest
    if largest is None:
        if clauses := list(_overview(effects)):
            text = f"Significant effects on {measure.noun}: {'; '.join(clauses)}."
            yield Headline(Rank.RESULT, text)
        return
    first, second = effects.levels_of_first[largest.effect]
    if (largest.difference > 0) != bool(measure.rarer):
        first, second = second, first
    text = (
        f"In {effects.groups.the(largest.group)}, {measure.noun} were "
        f"{measure.effect_in_prose(abs(largest.difference))} {measure.rarer or measure.more} "
        f"with the {largest.effect} “{first}” than with “{second}”. {sequel}"
    )
    yield Headline(Rank.RESULT, text.strip())


def _overview(effects: Effects) -> Iterator[str]:
    """A clause for as many groups as fit into a sentence."""
    length, told = 0, False
    for group, rows in effects.of_people.groupby("group", sort=False):
        found = list(rows.loc[rows["verdict"] == EffectVerdict.SIGNIFICANT, "effect"])
        untested = rows["verdict"].isin([EffectVerdict.NOT_ESTIMABLE, EffectVerdict.NO_LOG_ODDS])
        length += 1 + len(found)
        if told and length > _MOST_IN_OVERVIEW:
            yield "“By condition” has the other groups"
            return
        if not untested.all():
            none, told = "none that could be tested" if untested.any() else "none", True
            yield f"{apa.listed(found or [none])} in {effects.groups.the(group)}"
