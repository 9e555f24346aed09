"""The effects of the factors in each group, by participants (F1) and by items (F2)."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.design import factor_column
from cogmodel.analysis.report.document import Block, Headline, Part, Rank, Table
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.factorial import Levels, factorial_anova

TIMES = " \N{MULTIPLICATION SIGN} "
_MOST_IN_OVERVIEW = 6
_UNITS = {"F1": "participant", "F2": "item_set"}


def effects(comparison: Comparison) -> Part:
    """Tests of the answers of people and of models, and of people's times."""
    columns = comparison.design.columns
    if not columns:
        return Part([], [])
    trials = comparison.labelled(columns)
    trials = trials.assign(value=100 * trials[comparison.paradigm.outcome])
    factors = comparison.design.factors
    answers = _tests(comparison, trials, factors)
    timed = comparison.answers[comparison.answers["rt"] > 0]
    times = _tests(comparison, timed.assign(value=np.log(timed["rt"])), factors)

    blocks: list[Block] = [_introduction(comparison)]
    measure = f"{comparison.paradigm.measure} answers, in percentage points"
    by_people = answers["group"].isin(comparison.people)
    for name, subject, tests, digits in [
        ("effects", f"participants' {measure}", answers[by_people], 1),
        ("model-effects", f"the models' {measure}", answers[~by_people], 1),
        ("time-effects", "the natural logarithm of response times", times, 3),
    ]:
        if len(tests):
            folded = name != "effects" and len(tests) > 8
            blocks.append(_table(name, f"Effects on {subject}.", tests, digits, folded))
    if len(factors) == 2 and len(simple := _simple_effects(comparison, trials)):
        caption = f"Simple effects on {measure}: each factor at each level of the other."
        blocks.append(_table("simple-effects", caption, simple, 1, folded=len(simple) > 8))
    findings = [
        _finding(comparison, group, of_group)
        for group, of_group in answers.groupby("group", sort=False)
        if group in comparison.people + comparison.key_models
    ]
    return Part(
        [*_headline(comparison, answers), *findings, *_left_out(comparison, answers[by_people])],
        blocks,
    )


def _simple_effects(comparison: Comparison, trials: pd.DataFrame) -> pd.DataFrame:
    """For two factors, the ANOVAs on one of them within each level of the other."""
    factors, parts = comparison.design.factors, []
    trials = trials[trials["group"].isin(comparison.people + comparison.key_models)]
    for tested, held in permutations(factors):
        for level in factors[held]:
            at_level = trials[trials[factor_column(held)] == level]
            tests = _tests(comparison, at_level, {tested: factors[tested]})
            parts.append(tests.assign(effect=f"{tested}, where {held} is {level}"))
    tests = pd.concat(parts) if parts else pd.DataFrame({"group": []})
    order = pd.Index(comparison.groups).get_indexer
    return tests.sort_values("group", key=order, kind="stable", ignore_index=True)


def _tests(comparison: Comparison, trials: pd.DataFrame, crossed: Levels) -> pd.DataFrame:
    """A row per group and effect. The columns of each analysis end in `_F1` or `_F2`."""
    factors = {factor_column(name): levels for name, levels in crossed.items()}
    names = dict(zip(factors, crossed, strict=True))
    trials = trials[(trials[comparison.design.columns] != "").all(axis="columns")]
    parts = []
    for group in comparison.groups:
        if (of_group := trials[trials["group"] == group]).empty:
            continue
        by_agents, by_items = (
            factorial_anova(of_group, value="value", unit=unit, factors=factors)
            for unit in _UNITS.values()
        )
        effect = [TIMES.join(names[column] for column in term) for term in by_items["effect"]]
        source = by_agents if group in comparison.people else by_items
        table = pd.DataFrame({"group": group, "effect": effect, "difference": source["difference"]})
        if group in comparison.singles:
            by_agents = by_agents.assign(note="one observation")
        for symbol, tests in zip(_UNITS, (by_agents, by_items), strict=True):
            tests = tests.drop(columns=["effect", "difference"]).add_suffix(f"_{symbol}")
            table = table.join(tests.rename(columns={f"F_{symbol}": symbol}))
        parts.append(table)
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame({"group": []})


def _test(row: Any, symbol: str) -> pd.Series:
    """One of a row's two analyses."""
    cells = {
        name: getattr(row, f"{name}_{symbol}") for name in ("df_effect", "df_error", "p", "note")
    }
    return pd.Series({"F": getattr(row, symbol), **cells})


def _introduction(comparison: Comparison) -> str:
    signs = [
        f"{levels[1]} minus {levels[0]} for {name}"
        for name, levels in comparison.design.factors.items()
        if len(levels) == 2
    ]
    text = (
        "The factors were crossed in ANOVAs by participants or runs (F1) and by the "
        f"{comparison.items['item_set'].nunique():,} items (F2). A factor was a repeated measure "
        "where a participant or item had several of its levels. Sums of squares were of Type III, "
        "with the Greenhouse-Geisser correction for over two levels."
    )
    if comparison.people and comparison.models:
        text += (
            f" Models count on the {len(comparison.items):,} texts that they share with the "
            "participants, and on no others."
        )
    if comparison.singles:
        text += " A pretrained model or a single run has no F1."
    if signs:
        text += (
            f" A difference is {apa.listed(signs)}, as the mean over participants or over a "
            "model's items. For an interaction, it is a difference of such differences."
        )
    return text


def _table(name: str, caption: str, tests: pd.DataFrame, digits: int, folded: bool) -> Table:
    def result(row: Any, symbol: str) -> str:
        test = _test(row, symbol)
        return test.note or apa.factorial_f(test, symbol)

    columns = {
        "Group": lambda r: r.group,
        "Effect": lambda r: r.effect,
        "Difference": lambda r: "" if pd.isna(r.difference) else apa.number(r.difference, digits),
        "By participants or runs": lambda r: result(r, "F1"),
        "By items": lambda r: result(r, "F2"),
    }
    return Table(name, caption, tests, columns, folded)


def _deciding_p(comparison: Comparison, tests: pd.DataFrame) -> pd.Series:
    """The larger p of F1 and F2, which is missing if either is. A single model needs only F2."""
    larger = tests.reindex(columns=["p_F1", "p_F2"]).max(axis="columns", skipna=False)
    return larger.mask(tests["group"].isin(comparison.singles), tests["p_F2"])


def _finding(comparison: Comparison, group: str, tests: pd.DataFrame) -> str:
    single = group in comparison.singles
    symbols = ["F2"] if single else list(_UNITS)
    units = "participants" if group in comparison.people else "runs"
    by = "by items" if single else f"by both {units} and items"
    opening = f"For the {comparison.in_words(group)}"
    p = _deciding_p(comparison, tests)
    if p.isna().all():
        return f"{opening}, no effect could be tested {by}."
    parts = []
    for row in tests[p < ALPHA].itertuples():
        details = [] if pd.isna(row.difference) else [_size(comparison, row)]
        if group in comparison.people:
            details += [apa.factorial_f(_test(row, symbol), symbol) for symbol in symbols]
        parts.append(f"{row.effect} ({'; '.join(details)})" if details else row.effect)
    if not parts:
        return f"{opening}, no effect was significant {by}."
    return f"{opening}, significant {by}: {apa.listed(parts)}."


def _headline(comparison: Comparison, tests: pd.DataFrame) -> Iterator[Headline]:
    """The largest effect of a two-level factor in the first group, and which models share it."""
    if tests.empty or not comparison.people:
        return
    p = _deciding_p(comparison, tests)
    found = tests[p < ALPHA]
    group, factors = comparison.people[0], comparison.design.factors
    main_effects = found[(found["group"] == group) & found["effect"].isin(factors)]
    main_effects = main_effects.dropna(subset="difference")
    if main_effects.empty:
        yield from _overview(comparison, set(tests.loc[p.notna(), "group"]), found)
        return
    largest = main_effects.loc[main_effects["difference"].abs().idxmax()]
    high, low = factors[largest.effect][:: 1 if largest.difference < 0 else -1]
    text = (
        f"In the {comparison.in_words(group)}, {comparison.paradigm.measure} answers were "
        f"{abs(largest.difference):.0f} points rarer with the {largest.effect} “{low}” than with "
        f"“{high}”"
    )
    if models := comparison.key_models:
        same = found[found["group"].isin(models) & (found["effect"] == largest.effect)]
        sizes = sorted(
            size for size in same["difference"] * np.sign(largest.difference) if size > 0
        )
        text += f"; {len(sizes)} of {apa.counted(len(models), 'model')} showed this effect too"
        if sizes:
            text += (
                f" ({' to '.join(dict.fromkeys(f'{sizes[end]:.0f}' for end in (0, -1)))} points)"
            )
    yield Headline(Rank.RESULT, f"{text}.")


def _overview(comparison: Comparison, tested: set[str], found: pd.DataFrame) -> Iterator[Headline]:
    """Which effects each group has, if few groups and effects can say it in a sentence."""
    groups = [g for g in comparison.people + comparison.key_models if g in tested]
    found = found[found["group"].isin(groups)]
    if groups and len(groups) + len(found) <= _MOST_IN_OVERVIEW:
        clauses = [
            f"{apa.listed(list(found.loc[found['group'] == group, 'effect']) or ['none'])} "
            f"in the {comparison.in_words(group)}"
            for group in groups
        ]
        yield Headline(Rank.RESULT, f"Significant effects of the factors: {'; '.join(clauses)}.")


def _size(comparison: Comparison, row: Any) -> str:
    levels = comparison.design.factors.get(row.effect, [])
    if len(levels) != 2:
        return f"{row.difference:+.1f} points"
    side = "higher" if row.difference > 0 else "lower"
    return f"{abs(row.difference):.1f} points {side} for {levels[1]}"


def _left_out(comparison: Comparison, tests: pd.DataFrame) -> Iterator[str]:
    if blank := int(
        (comparison.answers[comparison.design.columns] == "").any(axis="columns").sum()
    ):
        yield f"Left out of these tests, for lack of a level: {apa.counted(blank, 'trial')}."
    for row in tests.drop_duplicates("group").itertuples():
        counts = [
            f"{apa.counted(int(count), noun)} from {symbol}"
            for symbol, noun, count in [
                ("F1", "participant", row.incomplete_F1),
                ("F2", "item", row.incomplete_F2),
            ]
            if count
        ]
        if counts:
            yield (
                f"Left out in the group “{row.group}”, for lack of an answer in some combination "
                f"of levels: {apa.listed(counts)}."
            )
