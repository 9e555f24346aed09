"""The effects of the factors on any measure, in each group that has it."""

from collections.abc import Iterator
from itertools import permutations, product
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
    fails_only_min_f,
    in_log_odds,
    side_by_side,
)
from cogmodel.analysis.stats.factorial import Effect, Levels, cell_means

TIMES = " \N{MULTIPLICATION SIGN} "
NOT_BY_MIN_F = f"significant by F1 and F2 but not by {apa.MIN_F}"
_MOST_UNFOLDED = 8
_MOST_IN_OVERVIEW = 3
_MOST_MEANS = 6
_WITHOUT_EFFECT = {
    EffectVerdict.NOT_SIGNIFICANT: "There was no significant effect of {}.",
    EffectVerdict.DEPENDS_ON_SCALE: (
        "There is no finding on {}, since it depends on the scale (points or log odds)."
    ),
    EffectVerdict.NO_LOG_ODDS: "In points, {} held, but a cell at 0 or 100% has no log odds.",
    EffectVerdict.SAME_INPUT: "It had the same input at each level, so there is no test of {}.",
    EffectVerdict.NOT_ESTIMABLE: "The data allow no estimate for {}.",
}


class Effects(NamedTuple):
    """F1, F2, min F-prime and a verdict in `tests`, which has a row per `group` and `effect`."""

    groups: Groups
    measure: Measure
    factors: Levels
    tests: pd.DataFrame
    """Its `means` are those of the effect's levels, on the people or items of its `difference`."""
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

    @property
    def interaction(self) -> Any:
        """The row of the first group's clearest significant interaction of the fewest factors."""
        found = self.tests[
            self.tests["group"].isin(self.groups.people[:1])
            & (self.tests["verdict"] == EffectVerdict.SIGNIFICANT)
            & self.tests["effect"].str.contains(TIMES)
        ]
        rows = (row for _, row in found.iterrows())
        return min(rows, key=lambda row: (row.effect.count(TIMES), row.min_f_p), default=None)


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
        unit = UNITS["F1" if group in groups.people else "F2"]
        cells = cell_means(of_group, value="value", unit=unit, factors=factors)
        table["means"] = [_level_means(cells, effect, factors) for effect in table["effect"]]
        parts.append(named(table if group in groups.people else without_unseen(comparison, table)))
    return stacked(parts)


def _level_means(cells: pd.Series, effect: Effect, factors: Levels) -> dict[tuple[str, ...], float]:
    """The mean of the cells at each combination of an effect's levels, in their order."""
    means = cells.groupby(list(effect)).mean().reset_index().itertuples(index=False)
    found = {tuple(levels): mean for *levels, mean in means}
    return {key: found[key] for key in product(*map(factors.__getitem__, effect)) if key in found}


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


def effects_part(effects: Effects) -> Part:
    """In people, for the measure on which groups are compared."""
    tests, measure = effects.of_people, effects.measure
    findings: list[Finding] = [*headline(effects), *effect_sentences(effects, tests)]
    if effects.without_level:
        count = apa.counted(effects.without_level, "trial")
        findings.append(f"Left out of these tests, for lack of a level: {count}.")
    tables = effects_table("effects", f"participants' {measure.tested}.", tests, measure)
    return Part(findings, [introduction(effects), *tables])


def own_effects_of_models_part(effects: Effects) -> Part:
    """The table has all models, and the sentences the key ones."""
    groups, measure = effects.groups, effects.measure
    tests = effects.tests[~effects.tests["group"].isin(groups.people)]
    tables = effects_table("model-effects", f"the models' {measure.tested}.", tests, measure)
    findings = effect_sentences(effects, tests[tests["group"].isin(groups.key_models)])
    return Part([*findings], [*tables])


def time_effects_part(effects: Effects) -> Part:
    """Beside another measure, times are in the opening only with their significant effects."""
    tests, measure = effects.tests, effects.measure
    found = effects._replace(tests=tests[tests["verdict"] == EffectVerdict.SIGNIFICANT])
    tables = effects_table("time-effects", f"{measure.tested}.", tests, measure)
    return Part([*headline(found, Rank.RESULT), *effect_sentences(effects, tests)], [*tables])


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
        f"{effects.items:,} items (F2). An effect is significant only if it is so in both and by "
        f"{apa.MIN_F}, which counts how it varies over both."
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
        columns, data = (
            _columns(tests, measure.effect_unit),
            tests.drop(columns="means", errors="ignore"),
        )
        caption = f"Effects on {subject}"
        if "95% CI" in columns:
            samples = " or ".join(tests["interval_by"].unique())
            caption += f" An interval is by {samples} alone, and does not decide the verdict."
        yield Table(name, caption, data, columns, folded)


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
        columns["95% CI"] = lambda r: (
            "" if pd.isna(r.low) else apa.interval(r.low, r.high, unit.digits)
        )
    columns["By participants or runs"] = lambda r: f_test(r, "F1")
    columns["By items"] = lambda r: f_test(r, "F2")
    if tests["min_f"].notna().any():
        columns[f"{apa.MIN_F} (df)"] = _min_f_cell
    if "p_score" in tests:
        columns["Score test p"] = score_cell
    if "log_odds" in tests:
        columns["In log odds"] = _log_odds_test
    return columns | {"Verdict": "verdict"}


def f_test(row: Any, symbol: str) -> str:
    """One of a row's two ANOVAs."""
    cells = {
        name: getattr(row, f"{name}_{symbol}") for name in ("df_effect", "df_error", "p", "note")
    }
    return cells["note"] or apa.factorial_f(pd.Series({"F": getattr(row, symbol), **cells}), symbol)


def _min_f_cell(row: Any) -> str:
    if pd.isna(row.min_f):
        return ""
    df = apa.degrees_of_freedom(row.min_f_df_effect, row.min_f_df)
    return f"{row.min_f:.2f} {df}, {apa.p_value(row.min_f_p)}"


def all_tests(row: Any) -> list[str]:
    """F1, F2 and min F-prime."""
    joint = apa.min_f(row.min_f, row.min_f_df_effect, row.min_f_df, row.min_f_p)
    return [*(f_test(row, symbol) for symbol in UNITS), joint]


def _log_odds_test(row: Any) -> str:
    """The estimate, and the larger p of the tests by participants and by items."""
    p = pd.Series([row.p_log_odds_F1, row.p_log_odds_F2]).max()
    if pd.isna(p):
        return ""
    return ("" if pd.isna(row.log_odds) else f"{apa.number(row.log_odds, 2)}, ") + apa.p_value(p)


def effect_sentences(effects: Effects, tests: pd.DataFrame) -> Iterator[str]:
    """A paragraph on each group in some of the `tests`, and on who was left out."""
    groups, noun = effects.groups, effects.measure.noun
    for group, rows in tests.groupby("group", sort=False):
        found = rows[rows["verdict"] == EffectVerdict.SIGNIFICANT]
        sentences = [_significant(effects, row) for row in found.itertuples()]
        nearly = [row for row in rows.itertuples() if fails_only_min_f(row)]
        sentences += [
            f"The {in_words(row.effect)} was {NOT_BY_MIN_F}, {'; '.join(all_tests(row))}."
            for row in nearly
        ]
        others = rows.drop([row.Index for row in nearly])
        sentences += [
            words.format(apa.listed(names, "or"))
            for verdict, words in _WITHOUT_EFFECT.items()
            if (names := list(others.loc[others["verdict"] == verdict, "effect"]))
        ]
        text = " ".join(sentences)
        where = f" in {groups.the(group)}" if len(list(groups)) > 1 or groups.simulated else ""
        yield f"For {noun}{where}, {text[0].lower()}{text[1:]}"
    left_out = []
    for row in tests[tests["group"].isin(groups.people)].drop_duplicates("group").itertuples():
        counts = [
            f"{apa.counted(int(count), unit)} from {symbol}"
            for symbol, unit in {"F1": "participant", "F2": "item"}.items()
            if (count := getattr(row, f"incomplete_{symbol}"))
        ]
        if counts:
            left_out.append(f"{apa.listed(counts)} in {groups.the(row.group)}")
    if left_out:
        reason = "for lack of one in some combination of levels"
        yield f"Left out on {noun}, {reason}: {'; '.join(left_out)}."


def in_words(effect: str) -> str:
    """``effect of gap``, or the interaction of that name."""
    return f"{effect} interaction" if TIMES in effect else f"effect of {effect}"


def _significant(effects: Effects, row: Any) -> str:
    """The means, the effect with its interval, and the tests, as the APA manual has them."""
    measure, unit, is_interaction = (
        effects.measure,
        effects.measure.effect_unit,
        TIMES in row.effect,
    )
    text = f"The {in_words(row.effect)} was significant"
    if len(row.means) <= _MOST_MEANS and row.group in (effects.groups.people or effects.groups):
        means = np.exp([*row.means.values()]) if measure.logged else row.means.values()
        levels = [
            f"{' and '.join(key)}: {measure.unit.amount(mean)}"
            for key, mean in zip(row.means, means, strict=True)
        ]
        text += f" ({'geometric ' if measure.logged else ''}means for {'; '.join(levels)})"
    if pd.notna(row.difference):
        size = "difference of differences" if is_interaction else "difference"
        interval = apa.interval(row.low, row.high, unit.digits)
        text += f", {size} = {unit.difference(row.difference)}"
        text += f", 95% CI by {row.interval_by} {interval}"
    if row.group in effects.groups.over_items:
        return f"{text}, {f_test(row, 'F2')}."
    tests = all_tests(row)
    if pd.notna(getattr(row, "p_log_odds_F2", None)):
        tests.append(f"in log odds {_log_odds_test(row)}")
    return f"{text}, {'; '.join(tests)}."


def headline(effects: Effects, rank: Rank = Rank.EFFECT) -> Iterator[Headline]:
    """The first group's largest effect and its clearest interaction, or else an overview."""
    largest, interaction = effects.largest, effects.interaction
    if largest is None and interaction is None:
        if clauses := list(_overview(effects)):
            text = f"Significant effects on {effects.measure.noun}: {'; '.join(clauses)}."
            yield Headline(rank, text)
        return
    told = [row for row in (largest, interaction) if row is not None]
    where = f"In {effects.groups.the(told[0].group)}, "
    if largest is None:
        on = f" on {effects.measure.noun}"
        text = f"{where}the {interaction_in_words(effects, interaction, on)}."
    else:
        text = f"{where}{_main_effect(effects, largest)}."
        if interaction is not None:
            text += f" The {interaction_in_words(effects, interaction)}."
    yield Headline(rank, f"{text} {_in_other_groups(effects, told)}".strip())


def _main_effect(effects: Effects, row: Any) -> str:
    measure, (first, second) = effects.measure, effects.levels_of_first[row.effect]
    if (row.difference > 0) != bool(measure.rarer):
        first, second = second, first
    return (
        f"{measure.noun} were {measure.effect_in_prose(abs(row.difference))} "
        f"{measure.rarer or measure.more} with the {row.effect} “{first}” than with “{second}”"
    )


def interaction_in_words(effects: Effects, row: Any, on: str = "") -> str:
    """``effect of attractor depended on the subject``, and its size at each level."""
    names, levels, largest = row.effect.split(TIMES), effects.levels_of_first, effects.largest
    goes_on = largest is not None and largest.effect in names
    two_levels = [name for name in names if len(levels[name]) == 2]
    focus = largest.effect if goes_on else (two_levels or names)[-1]
    others = [name for name in names if name != focus]
    text = f"effect of {focus}{on} depended on the {apa.listed(others)}"
    if len(others) > 1 or focus not in two_levels or len(row.means) > 2 * _MOST_MEANS:
        return text
    means = {key[:: 1 if names[0] == focus else -1]: mean for key, mean in row.means.items()}
    first, second = levels[focus]
    if goes_on and largest.difference < 0:
        first, second = second, first
    sizes = [
        f"{effects.measure.effect_in_prose(means[second, level] - means[first, level])} "
        f"with “{level}”"
        for level in levels[others[0]]
    ]
    direction = "" if goes_on else f" (“{second}” against “{first}”)"
    return f"{text}: it was {apa.listed(sizes)}{direction}"


def _in_other_groups(effects: Effects, told: list[Any]) -> str:
    """Where all of these effects were significant too, in the same direction."""
    others = set(effects.groups.people[1:])
    tests = effects.tests[effects.tests["verdict"] == EffectVerdict.SIGNIFICANT]
    for row in told:
        same = (tests["effect"] == row.effect) & ~(tests["difference"] * row.difference < 0)
        others &= set(tests.loc[same, "group"])
    if not others:
        return ""
    count = len(effects.groups.people) - 1
    where = (
        effects.groups.the(*others) if count == 1 else f"{len(others)} of the {count} other groups"
    )
    return f"{'Both' if len(told) > 1 else 'This'} held in {where} too."


def _overview(effects: Effects) -> Iterator[str]:
    """A clause for each group, or with many groups for each effect."""
    tests, groups = effects.of_people, len(effects.groups.people)
    significant = tests[tests["verdict"] == EffectVerdict.SIGNIFICANT]
    if groups > _MOST_IN_OVERVIEW and len(significant):
        for effect, count in significant.groupby("effect", sort=False).size().items():
            yield f"{effect} in {count} of the {groups} groups"
        return
    parts = [
        (effects.groups.the(group), rows) for group, rows in tests.groupby("group", sort=False)
    ]
    for where, rows in parts if groups <= _MOST_IN_OVERVIEW else [("any group", tests)]:
        found = list(rows.loc[rows["verdict"] == EffectVerdict.SIGNIFICANT, "effect"])
        untested = rows["verdict"].isin([EffectVerdict.NOT_ESTIMABLE, EffectVerdict.NO_LOG_ODDS])
        if not untested.all():
            none = "none that could be tested" if untested.any() else "none"
            yield f"{apa.listed(found or [none])} in {where}"
