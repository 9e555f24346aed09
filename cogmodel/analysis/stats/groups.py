"""The whole comparison of some groups' scores: descriptions, every test, and the verdicts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis.stats.anova import (
    NOT_ESTIMABLE,
    Pair,
    anova,
    games_howell_p,
    hedges_g,
    samples,
    tukey,
    welch_anova,
)
from cogmodel.analysis.stats.intervals import against_zero, describe, equivalence_p
from cogmodel.analysis.stats.permutation import permutation_p
from cogmodel.analysis.stats.verdicts import TEST_NAMES, Conclusion, PlannedPairs

_NOT_INDEPENDENT = f"{NOT_ESTIMABLE}: the same people are in several groups"


@dataclass(frozen=True)
class GroupComparison:
    """Every test on one set of groups. `planned` has a `Conclusion` in each row, and more."""

    groups: pd.DataFrame
    anova: pd.Series
    welch: pd.Series
    permutation_p: float
    failed_assumptions: list[str]
    pairs: pd.DataFrame
    planned: pd.DataFrame
    deciding: str
    """The test behind `planned["p"]`."""
    fixed_beforehand: bool
    """Whether the researcher chose that test."""
    margin: float
    """That of `planned["equivalence_p"]`."""


def compare_groups(
    scores: pd.DataFrame,
    pairs: Sequence[Pair],
    *,
    margin: float,
    seed: int = 0,
    test: str = "auto",
    **design: Any,
) -> GroupComparison:
    """Compare the `score` of each `group`, with one row per participant or run.

    The other arguments are those of `PlannedPairs`. Tests that take all groups as independent are
    missing if some are paired.
    """
    columns = {"value": "score", "group": "group"}
    found = samples(scores, **columns)
    described = pd.DataFrame(
        [{"group": g, **describe(found.get(g, np.empty(0)))} for g in scores["group"].unique()],
        columns=["group", "n", "mean", "sd", "low", "high"],
    )
    plan = PlannedPairs(found, list(pairs), test, seed, **design)

    pairwise = tukey(scores, **columns)
    all_pairs = list(zip(pairwise["a"], pairwise["b"], strict=True))
    pairwise["games_howell_p"] = games_howell_p(found, all_pairs)
    fisher, welch = anova(scores, **columns), welch_anova(scores, **columns)
    if plan.paired:
        dependent = [(a, b) in plan.paired or (b, a) in plan.paired for a, b in all_pairs]
        pairwise.loc[dependent, ["low", "high", "p", "games_howell_p"]] = np.nan
        pairwise.loc[dependent, "note"] = _NOT_INDEPENDENT
        fisher = fisher.assign(F=np.nan, p=np.nan, eta_squared=np.nan, note=_NOT_INDEPENDENT)
        welch = welch.assign(F=np.nan, p=np.nan, note=_NOT_INDEPENDENT)
    return GroupComparison(
        groups=described,
        anova=fisher.iloc[0],
        welch=welch.iloc[0],
        permutation_p=np.nan if plan.paired else permutation_p(list(found.values()), seed=seed),
        failed_assumptions=plan.failed_assumptions,
        pairs=pairwise,
        planned=_planned(plan, margin),
        deciding=TEST_NAMES[plan.deciding],
        fixed_beforehand=test != "auto",
        margin=margin,
    )


def _planned(plan: PlannedPairs, margin: float) -> pd.DataFrame:
    conclusions = pd.DataFrame(plan.conclusions(), columns=list(Conclusion._fields))
    by_tukey = np.where([pair in plan.paired for pair in plan.pairs], np.nan, plan.p("tukey"))
    tests = conclusions[["a", "b", "difference"]].assign(
        hedges_g=[hedges_g(*plan.scores(pair)) for pair in plan.pairs],
        tukey_p=by_tukey,
        permutation_p=plan.p("permutation"),
        equivalence_p=[
            equivalence_p(*plan.scores(pair), margin, paired=pair in plan.paired)
            for pair in plan.pairs
        ],
    )
    tests = tests.join(conclusions[["p", "test", "verdict", "needed"]]).astype({"needed": float})
    tests = tests.join(pd.DataFrame([both_sides(*plan.scores(pair)) for pair in plan.pairs]))
    if plan.by_items:
        tests = tests.join(pd.DataFrame([_over_items(plan, pair) for pair in plan.pairs]))
        tests["p_items"] = conclusions["p_items"]
        tests["p_score"] = [plan.score_p.get(pair, np.nan) for pair in plan.pairs]
    return tests


def both_sides(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """`n`, `mean` and `sd` of the scores that a pair is tested on, ending in `_a` and `_b`."""
    sides = {"a": describe(first), "b": describe(second)}
    return {f"{name}_{side}": sides[side][name] for side in sides for name in ("n", "mean", "sd")}


def _over_items(plan: PlannedPairs, pair: Pair) -> dict[str, float]:
    items = against_zero(plan.by_items[pair])
    return {"n_items": items["n"], "t_items": items["t"], **plan.min_f(pair)}
