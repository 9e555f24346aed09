"""The effects of the factors in each group, and whether they differ between people and models."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from itertools import permutations, product
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.sections.times import timed
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE, min_f_prime
from cogmodel.analysis.stats.factorial import Effect, Levels, factorial_anova
from cogmodel.analysis.stats.log_odds import log_odds_tests
from cogmodel.analysis.stats.score_test import score_p_of_effect

TIMES = " \N{MULTIPLICATION SIGN} "
UNITS = {"F1": "participant", "F2": "item_set"}


class Outcome(StrEnum):
    """What may be said of an effect."""

    SIGNIFICANT = "significant"
    NOT_SIGNIFICANT = "not significant"
    DEPENDS_ON_SCALE = "depends on the scale"
    """An interaction that holds in points or in log odds, but not in both."""
    NO_LOG_ODDS = "not estimable in log odds"
    """An interaction that holds in points, with a cell at 0 or 100%."""
    POINTS_ONLY = "significant in points only"
    """An effect's difference between people and a model, which does not hold in log odds too."""
    NOT_ESTIMABLE = "not estimable"
    SAME_INPUT = "same input"
    """A model is given the same texts at each level."""


def answer_effects(comparison: Comparison) -> pd.DataFrame:
    """A row per `group` and `effect`, in points. Each analysis's columns end in `_F1` or `_F2`."""
    return _by_group(comparison, _answers(comparison), comparison.design.factors, binary=True)


def time_effects(comparison: Comparison) -> pd.DataFrame:
    """The same for the logarithm of people's times."""
    trials = _with_levels(comparison, timed(comparison.answers, comparison.paradigm))
    trials = trials.assign(value=np.log(trials["rt"]))
    return _by_group(comparison, trials, comparison.design.factors, binary=False)


def simple_effects(comparison: Comparison) -> pd.DataFrame:
    """For two factors, the tests of one of them within each level of the other."""
    factors, trials, parts = comparison.design.factors, _answers(comparison), []
    trials = trials[trials["group"].isin(comparison.people + comparison.key_models)]
    for tested, held in permutations(factors):
        for level in factors[held]:
            at_level = trials[trials[factor_column(held)] == level]
            tests = _by_group(comparison, at_level, {tested: factors[tested]}, binary=True)
            parts.append(tests.assign(effect=f"{tested}, where {held} is {level}"))
    tests = pd.concat(parts) if parts else pd.DataFrame({"group": []})
    order = pd.Index(comparison.groups).get_indexer
    return tests.sort_values("group", key=order, kind="stable", ignore_index=True)


def effects_against_models(comparison: Comparison) -> pd.DataFrame:
    """A row per `group` of people, key `model` and `effect`, as people minus the model.

    Each answer is set against the model's mean on that text, so both have the same texts and
    weights. `in_people` and `in_model` are the two effects.
    """
    trials, parts = _answers(comparison), []
    by_group = dict(list(trials.groupby("group", sort=False)))
    for group, model in product(comparison.people, comparison.key_models):
        if group in by_group and model in by_group:
            people = by_group[group][by_group[group]["item"].isin(by_group[model]["item"])]
            if len(people):
                tests = _against_model(comparison, people, by_group[model], model)
                parts.append(tests.assign(group=group, model=model))
    if not parts:
        return pd.DataFrame({"group": [], "model": [], "effect": []})
    tests = pd.concat(parts, ignore_index=True)
    return tests[["group", "model", *tests.columns[:-2]]]


def unseen_factors(comparison: Comparison) -> list[str]:
    """The factors whose levels differ only in what a model is not given, such as intonation.

    Most texts of each level are then at another level too. With few people, not all were seen so.
    """
    unseen = []
    for name in comparison.design.factors:
        column = factor_column(name)
        texts = comparison.labels[["item", column]].drop_duplicates()
        texts = texts[texts[column] != ""]
        at_another_level = texts.duplicated("item", keep=False).groupby(texts[column]).mean()
        if len(texts) and (at_another_level > 0.5).all():
            unseen.append(name)
    return unseen


def _answers(comparison: Comparison) -> pd.DataFrame:
    trials = _with_levels(comparison, comparison.labelled(comparison.design.columns))
    return trials.assign(value=100 * trials[comparison.paradigm.measure.column].astype(float))


def _with_levels(comparison: Comparison, trials: pd.DataFrame) -> pd.DataFrame:
    return trials[(trials[comparison.design.columns] != "").all(axis="columns")]


def _by_group(
    comparison: Comparison, trials: pd.DataFrame, crossed: Levels, *, binary: bool
) -> pd.DataFrame:
    factors, parts = {factor_column(name): levels for name, levels in crossed.items()}, []
    for group in comparison.groups:
        if (of_group := trials[trials["group"] == group]).empty:
            continue
        anovas = _anovas(of_group, factors)
        effects, symbols = list(anovas["F2"]["effect"]), list(UNITS)
        if group in comparison.singles:
            anovas["F1"], symbols = anovas["F1"].assign(note="one observation"), ["F2"]
        table = _joined(anovas, "F1" if group in comparison.people else "F2")
        if binary and len(factors) > 1:
            interactions = [effect if len(effect) > 1 else None for effect in effects]
            table = table.join(_log_odds(of_group, factors, interactions, symbols))
        table["verdict"] = [
            _outcome(row, symbols, on_both_scales=binary and len(effect) > 1)
            for effect, row in zip(effects, table.itertuples(), strict=True)
        ]
        if group not in comparison.people:
            table = _without_unseen(comparison, table, effects)
        table.insert(0, "group", group)
        parts.append(table)
    return pd.concat(parts, ignore_index=True) if parts else pd.DataFrame({"group": []})


def _against_model(
    comparison: Comparison, people: pd.DataFrame, runs: pd.DataFrame, model: str
) -> pd.DataFrame:
    factors = {factor_column(name): levels for name, levels in comparison.design.factors.items()}
    expected = people["item"].map(runs.groupby("item")["value"].mean())
    anovas = _anovas(people.assign(value=people["value"] - expected), factors)
    if model not in comparison.singles:
        observed = runs["item"].map(people.groupby("item")["value"].mean())
        anovas["F1"] = _with_runs(
            anovas["F1"], runs.assign(value=observed - runs["value"]), factors
        )
    table, effects = _joined(anovas, "F1"), list(anovas["F2"]["effect"])
    own = factorial_anova(people, value="value", unit="participant", factors=factors)["difference"]
    table.insert(1, "in_people", own)
    table.insert(2, "in_model", own - table["difference"])

    both = pd.concat([people.assign(side="model", value=expected), people.assign(side="people")])
    with_side = [("side", *effect) for effect in effects]
    table = table.join(_log_odds(both, {"side": ["model", "people"], **factors}, with_side, UNITS))
    answers, chances = people["value"].to_numpy() / 100, expected.to_numpy() / 100
    table["p_score"] = [score_p_of_effect(people, answers, chances, factors, e) for e in effects]
    table["verdict"] = [_outcome_against_model(row) for row in table.itertuples()]
    return _without_unseen(comparison, table, effects)


def _with_runs(by_people: pd.DataFrame, runs: pd.DataFrame, factors: Levels) -> pd.DataFrame:
    """Runs are a sample too, so their test joins that over participants, by min F-prime."""
    by_runs = factorial_anova(runs, value="value", unit="participant", factors=factors)
    joint = pd.DataFrame(map(_min_f, by_people.itertuples(), by_runs.itertuples())).dropna()
    tests = by_people.copy()
    tests.loc[joint.index, list(joint)] = joint
    return tests


def _anovas(trials: pd.DataFrame, factors: Levels) -> dict[str, pd.DataFrame]:
    return {
        symbol: factorial_anova(trials, value="value", unit=unit, factors=factors)
        for symbol, unit in UNITS.items()
    }


def _min_f(first: Any, second: Any) -> dict[str, float]:
    df_effect = min(first.df_effect, second.df_effect)
    both = min_f_prime(df_effect, (first.F, first.df_error), (second.F, second.df_error))
    return {**both, "df_effect": df_effect}


def _joined(anovas: dict[str, pd.DataFrame], size_from: str) -> pd.DataFrame:
    """The two ANOVAs side by side, with the `difference` of one of them, and min F-prime."""
    prefix = factor_column("")
    names = [[column.removeprefix(prefix) for column in term] for term in anovas["F2"]["effect"]]
    table = pd.DataFrame(
        {"effect": map(TIMES.join, names), "difference": anovas[size_from]["difference"]}
    )
    for symbol, tests in anovas.items():
        tests = tests.drop(columns=["effect", "difference"]).add_suffix(f"_{symbol}")
        table = table.join(tests.rename(columns={f"F_{symbol}": symbol}))
    both = pd.DataFrame(map(_min_f, *(tests.itertuples() for tests in anovas.values())))
    return table.assign(
        min_f=both["F"],
        min_f_df_effect=both["df_effect"],
        min_f_df=both["df_error"],
        min_f_p=both["p"],
    )


def _log_odds(
    trials: pd.DataFrame,
    factors: Levels,
    effects: Sequence[Effect | None],
    symbols: Collection[str],
) -> pd.DataFrame:
    """A row for each of the effects that is not None, under its place among them."""
    wanted = {place: effect for place, effect in enumerate(effects) if effect}
    table = pd.DataFrame(np.nan, list(wanted), ["log_odds"])
    trials = trials.assign(share=trials["value"] / 100)
    for symbol, unit in UNITS.items():
        tests = pd.DataFrame(np.nan, table.index, ["estimate", "se", "p"])
        if symbol in symbols:
            found = log_odds_tests(
                trials, value="share", cluster=unit, factors=factors, effects=list(wanted.values())
            )
            tests = found.set_axis(table.index)
        table["log_odds"] = tests["estimate"]
        table[f"se_log_odds_{symbol}"], table[f"p_log_odds_{symbol}"] = tests["se"], tests["p"]
    return table


def _outcome(row: Any, symbols: Collection[str], *, on_both_scales: bool) -> Outcome:
    in_points = np.max([getattr(row, f"p_{symbol}") for symbol in symbols])
    if np.isnan(in_points):
        return Outcome.NOT_ESTIMABLE
    if on_both_scales:
        in_log_odds = np.max([getattr(row, f"p_log_odds_{symbol}") for symbol in symbols])
        if in_points < ALPHA and np.isnan(in_log_odds):
            return Outcome.NO_LOG_ODDS
        if (in_points < ALPHA) != (in_log_odds < ALPHA):
            return Outcome.DEPENDS_ON_SCALE
        if in_points < ALPHA and row.difference * row.log_odds < 0:
            return Outcome.DEPENDS_ON_SCALE
    return Outcome.SIGNIFICANT if in_points < ALPHA else Outcome.NOT_SIGNIFICANT


def _outcome_against_model(row: Any) -> Outcome:
    """A model's score is a probability, so points decide. The verdict says if log odds disagree."""
    in_points = _outcome(row, UNITS, on_both_scales=False)
    if in_points == Outcome.SIGNIFICANT and row.p_score >= ALPHA:
        return Outcome.NOT_SIGNIFICANT
    if in_points == Outcome.SIGNIFICANT and _outcome(row, UNITS, on_both_scales=True) != in_points:
        return Outcome.POINTS_ONLY
    return in_points


def _without_unseen(
    comparison: Comparison, table: pd.DataFrame, effects: Sequence[Effect]
) -> pd.DataFrame:
    """A model has no effect of a factor that it cannot see, and so no test of one."""
    unseen = set(map(factor_column, unseen_factors(comparison)))
    rows = [not unseen.isdisjoint(effect) for effect in effects]
    numbers = table.select_dtypes(float).columns.drop("in_people", errors="ignore")
    table.loc[rows, numbers] = np.nan
    table.loc[rows, [f"note_{symbol}" for symbol in UNITS]] = f"{NOT_ESTIMABLE}: the same input"
    table.loc[rows, "verdict"] = Outcome.SAME_INPUT
    return table
