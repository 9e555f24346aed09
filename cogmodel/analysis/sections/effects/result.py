"""The effects of the factors on a measure, computed for each group."""

from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.effects import (
    UNITS,
    EffectVerdict,
    both_anovas,
    effect_verdict,
    in_log_odds,
    side_by_side,
)
from cogmodel.analysis.stats.factorial import Effect, Levels, cell_means

TIMES = " \N{MULTIPLICATION SIGN} "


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
