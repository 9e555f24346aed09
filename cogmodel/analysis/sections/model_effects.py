"""Whether an effect differs between people and a model that is on their scale."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.design import factor_column
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.report.document import Finding, Headline, Part, Rank
from cogmodel.analysis.sections.effects.result import (
    Effects,
    named,
    stacked,
    with_levels,
    without_unseen,
)
from cogmodel.analysis.sections.effects.sentences import NOT_BY_MIN_F, in_words
from cogmodel.analysis.sections.effects.tables import all_tests, effects_table
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.effects import (
    UNITS,
    EffectVerdict,
    both_anovas,
    effect_verdict,
    fails_only_min_f,
    in_log_odds,
    min_f_of_anovas,
    side_by_side,
)
from cogmodel.analysis.stats.factorial import factorial_anova
from cogmodel.analysis.stats.score_test import score_p_of_effect

_MOST_NAMED = 2
_IN_MODELS = {
    EffectVerdict.SIGNIFICANT: "it was significantly different in {}",
    EffectVerdict.POINTS_ONLY: "it was significantly different in {}, though not in log odds",
    EffectVerdict.NOT_SIGNIFICANT: "it was not significantly different in {}",
    EffectVerdict.NOT_ESTIMABLE: "it could not be tested against {}",
    EffectVerdict.SAME_INPUT: "{} had the same input in both, and so could not show it",
}
_SCALES = {
    EffectVerdict.SIGNIFICANT: "in points and in log odds",
    EffectVerdict.POINTS_ONLY: "in points only",
}


class ModelEffects(NamedTuple):
    """`tests` has a row per `group` of people, key `model` and `effect`, as people minus model."""

    groups: Groups
    measure: Measure
    tests: pd.DataFrame
    """`in_people` and `in_model` are the two effects."""


def model_effects_of(comparison: Comparison) -> ModelEffects:
    """Each answer is set against the model's mean on that text, so both have the same weights."""
    groups, parts = comparison.groups, []
    trials = dict(list(with_levels(comparison, comparison.measure).groupby("group", sort=False)))
    for group, model in product(groups.people, groups.key_models):
        if group in trials and model in trials:
            people = trials[group][trials[group]["item"].isin(trials[model]["item"])]
            if len(people):
                tests = _against(comparison, people, trials[model], model)
                parts.append(pd.DataFrame({"group": group, "model": model, **tests}))
    return ModelEffects(groups, comparison.measure, stacked(parts))


def _against(
    comparison: Comparison, people: pd.DataFrame, runs: pd.DataFrame, model: str
) -> pd.DataFrame:
    factors = {factor_column(name): levels for name, levels in comparison.design.factors.items()}

    def by_members(trials: pd.DataFrame) -> pd.DataFrame:
        return factorial_anova(trials, value="value", unit="participant", factors=factors)

    expected = people["item"].map(runs.groupby("item")["value"].mean())
    anovas = both_anovas(people.assign(value=people["value"] - expected), factors)
    if model not in comparison.groups.single_models:
        # Runs are a sample too, so their test joins that over participants.
        observed = runs["item"].map(people.groupby("item")["value"].mean())
        by_runs = by_members(runs.assign(value=observed - runs["value"]))
        joint = min_f_of_anovas(anovas["F1"], by_runs).dropna()
        anovas["F1"].loc[joint.index, list(joint)] = joint
        anovas["F1"][["low", "high"]] = np.nan  # They would leave out how the runs vary.
    table, own = side_by_side(anovas, "F1"), by_members(people)["difference"]
    table.insert(1, "in_people", own)
    table.insert(2, "in_model", own - table["difference"])

    top = comparison.measure.unit.factor
    answers, chances = people["value"].to_numpy() / top, expected.to_numpy() / top
    sides = {"model": chances, "people": answers}
    both = pd.concat(people.assign(side=side, share=shares) for side, shares in sides.items())
    with_side = [("side", *effect) for effect in table["effect"]]
    table = table.join(in_log_odds(both, {"side": list(sides), **factors}, with_side))
    table["p_score"] = [
        score_p_of_effect(people, answers, chances, factors, effect) for effect in table["effect"]
    ]
    table["verdict"] = list(map(_verdict, table.itertuples()))
    return named(without_unseen(comparison, table))


def _verdict(row: Any) -> EffectVerdict:
    """A model's score is a probability, so points decide. The verdict says if log odds disagree."""
    verdict = effect_verdict(row, UNITS, on_both_scales=False)
    if verdict != EffectVerdict.SIGNIFICANT:
        return verdict
    if row.p_score >= ALPHA:
        return EffectVerdict.NOT_SIGNIFICANT
    on_both = effect_verdict(row, UNITS, on_both_scales=True)
    return verdict if on_both == verdict else EffectVerdict.POINTS_ONLY


def model_effects_part(effects: ModelEffects, in_people: Effects) -> Part:
    """The sentences have only the differences that hold in F1 and F2. The table has all."""
    groups, measure, tests = effects
    subject = (
        f"{measure.tested}: in people minus in a model. Each answer is set against the model's "
        f"score on that text. F1, F2, {apa.MIN_F} and the score test decide, in points, and the "
        "verdict says if log odds disagree."
    )
    if set(groups.key_models) - set(groups.single_models):
        subject += f" With several runs, F1 joins participants and runs by {apa.MIN_F}."
    told = [_in_models(effects, row) for row in (in_people.largest, in_people.interaction)]
    opening = " ".join(filter(None, told))
    findings: list[Finding] = [Headline(Rank.EFFECT, opening)] if opening else []
    pairs = tests.groupby(["group", "model"], sort=False)
    for (group, model), rows in pairs:
        clauses = []
        for verdict, scale in _SCALES.items():
            found = rows[rows["verdict"] == verdict].itertuples()
            if sizes := [_two_sizes(row, measure, len(pairs) <= _MOST_NAMED) for row in found]:
                clauses.append(f"{scale} for {apa.listed(sizes)}")
        if clauses:
            findings.append(
                f"Effects differed significantly between {groups.the(group)} and "
                f"{groups.the(model)}, {', and '.join(clauses)}."
            )
        nearly = filter(fails_only_min_f, rows.itertuples())
        if sizes := [_two_sizes(row, measure, len(pairs) <= _MOST_NAMED) for row in nearly]:
            findings.append(
                f"Between {groups.the(group)} and {groups.the(model)}, the difference was "
                f"{NOT_BY_MIN_F} for {apa.listed(sizes)}."
            )
    return Part(findings, [*effects_table("effects-against-models", subject, tests, measure)])


def _two_sizes(row: Any, measure: Measure, with_tests: bool) -> str:
    details = all_tests(row) if with_tests else []
    if pd.notna(row.in_people):
        ours, theirs = (f"{x:+.{measure.unit.digits}f}" for x in (row.in_people, row.in_model))
        sizes = f"{ours} against {theirs} {measure.unit.of_differences}"
        if pd.notna(row.low):
            interval = apa.interval(row.low, row.high, measure.unit.digits)
            sizes += f", 95% CI of the gap by participants {interval}"
        details.insert(0, sizes)
    return f"{row.effect} ({'; '.join(details)})" if details else row.effect


def _in_models(effects: ModelEffects, found: Any) -> str:
    """For the opening: the test of an effect that was `found` in people against each model."""
    if found is None:
        return ""
    tests = effects.tests
    same = tests[(tests["group"] == found.group) & (tests["effect"] == found.effect)]
    clauses = [
        words.format(_models(effects, rows, found.difference))
        for verdict, words in _IN_MODELS.items()
        if len(rows := same[same["verdict"] == verdict])
    ]
    subject = f"the {in_words(found.effect)}"
    if pd.notna(found.difference):
        subject += f" ({effects.measure.effect_in_prose(abs(found.difference))} in people)"
    if (text := "; ".join(clauses)).startswith("it "):
        return f"T{subject[1:]} {text.removeprefix('it ')}."
    return f"As for {subject}, {text}." if text else ""


def _models(effects: ModelEffects, rows: pd.DataFrame, in_people: float) -> str:
    """With their effects, which are negative if they go the other way than people's.

    On the texts that a model has, people's effect may be another, and is then given beside it.
    """
    in_prose = effects.measure.effect_in_prose

    def sizes_of(models: pd.DataFrame) -> str:
        sizes = np.sign(in_people) * models[["in_model", "in_people"]].dropna()
        if sizes.empty:
            return ""
        theirs, ours = in_prose(*sizes["in_model"]), in_prose(*sizes["in_people"])
        if ours == in_prose(abs(in_people)):
            return f" ({theirs})"
        return f" ({theirs}, against people's {ours} on the same texts)"

    if len(rows) > _MOST_NAMED:
        return f"{len(rows)} models{sizes_of(rows)}"
    by_model = rows.groupby("model", sort=False)
    return apa.listed([effects.groups.in_brief(name) + sizes_of(row) for name, row in by_model])
