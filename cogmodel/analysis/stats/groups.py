"""The whole comparison of some groups' percentages, and which test its conclusion rests on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from cogmodel.analysis.stats.anova import (
    ALPHA,
    Samples,
    anova,
    games_howell,
    hedges_g,
    samples,
    tukey,
    varies,
    welch_anova,
)
from cogmodel.analysis.stats.intervals import describe, equivalence_p
from cogmodel.analysis.stats.resampling import (
    CEILING,
    FLOOR,
    PERMUTATIONS,
    permutation_p,
    rare_score_p,
)

Pair = tuple[str, str]
MAX_VARIANCE_RATIO = 3
MAX_SIZE_RATIO = 1.5
_MAX_SHARE_AT_BOUND = 0.25


def failed_assumptions(groups: Samples) -> list[str]:
    """Reasons not to rely on ANOVA and Tukey for these percentages."""
    values = list(groups.values())
    if len(values) < 2:
        return []
    if not all(map(varies, values)):
        return ["a group does not vary"]
    variances = [v.var(ddof=1) for v in values]
    residuals = np.sort(np.concatenate([v - v.mean() for v in values]))
    thinned = residuals[:: -(-len(residuals) // 5000)]  # Shapiro-Wilk takes at most 5,000
    with np.errstate(all="ignore"):
        unequal = stats.levene(*values, center="median").pvalue < ALPHA
    checks = {
        "scores are at floor or ceiling": any(
            np.isin(v, (0, 100)).mean() > _MAX_SHARE_AT_BOUND
            or not FLOOR <= np.median(v) <= CEILING
            for v in values
        ),
        "variances differ": unequal or max(variances) > MAX_VARIANCE_RATIO * min(variances),
        # Among unequal groups, a difference in variance too small to detect misleads Tukey's test.
        "group sizes differ": max(map(len, values)) > MAX_SIZE_RATIO * min(map(len, values)),
        "residuals are not normal": stats.shapiro(thinned).pvalue < ALPHA,
    }
    return [problem for problem, found in checks.items() if found]


def holm(p: Sequence[float]) -> np.ndarray:
    """Holm's correction, skipping missing values. That of statsmodels is too slow to simulate."""
    adjusted = np.array(p, dtype=float)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def _look_up(pairwise: pd.DataFrame, pairs: Sequence[Pair]) -> np.ndarray:
    p = {frozenset((row.a, row.b)): row.p for row in pairwise.itertuples()}
    return np.array([p.get(frozenset(pair), np.nan) for pair in pairs], dtype=float)


def conclusion_p(
    scores: pd.DataFrame, pairs: Sequence[Pair], *, seed: int = 0, permutations: int = PERMUTATIONS
) -> np.ndarray:
    """The p that a conclusion about each pair rests on. `scores` has `group` and `score`.

    It is Tukey's where its assumptions hold, and otherwise that of a permutation test, guarded
    against rare scores, with Holm's correction over the pairs.
    """
    groups = samples(scores, value="score", group="group")
    if failed_assumptions(groups):
        return _permutation_tests(groups, pairs, seed, permutations)[1]
    return _look_up(tukey(scores, value="score", group="group"), pairs)


def _permutation_tests(
    groups: Samples, pairs: Sequence[Pair], seed: int, permutations: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's corrected p, without and with the guard against rare scores."""
    plain, guarded = [], []
    for pair in pairs:
        both = [groups.get(name, np.empty(0)) for name in pair]
        plain.append(p := permutation_p(both, seed=seed, permutations=permutations))
        if not np.isnan(p):
            lower, higher = sorted(both, key=np.mean)
            p = max(p, 2 * rare_score_p(higher, lower, 0, seed=seed, draws=permutations))
        guarded.append(p)
    return holm(plain), holm(guarded)


def _equivalence(first: np.ndarray, second: np.ndarray, margin: float, seed: int) -> float:
    if np.isnan(p := equivalence_p(first, second, margin)):
        return p
    both_ways = (first, second), (second, first)
    return max(p, *(rare_score_p(a, b, -margin, seed=seed) for a, b in both_ways))


@dataclass(frozen=True)
class GroupComparison:
    """Every test on one set of groups. `planned` has the pairs that conclusions are drawn on."""

    groups: pd.DataFrame
    anova: pd.Series
    welch: pd.Series
    permutation_p: float
    failed_assumptions: list[str]
    pairs: pd.DataFrame
    planned: pd.DataFrame

    @property
    def conclusion_test(self) -> str:
        """The test behind `planned["p"]`."""
        return "guarded permutation" if self.failed_assumptions else "Tukey"


def compare_groups(
    scores: pd.DataFrame, pairs: Sequence[Pair], *, margin: float, seed: int = 0
) -> GroupComparison:
    """Compare the `score` of each `group`, with one row per participant or run."""
    columns = {"value": "score", "group": "group"}
    found = samples(scores, **columns)
    groups = {name: found.get(name, np.empty(0)) for name in scores["group"].unique()}
    described = pd.DataFrame(
        [{"group": name, **describe(values)} for name, values in groups.items()],
        columns=["group", "n", "mean", "sd", "low", "high"],
    )
    means = dict(zip(groups, described["mean"], strict=True))

    pairwise = tukey(scores, **columns)
    pairwise["games_howell_p"] = games_howell(scores, **columns)["p"]
    problems = failed_assumptions(found)
    plain, guarded = _permutation_tests(found, pairs, seed, PERMUTATIONS)
    planned = pd.DataFrame(list(pairs), columns=["a", "b"]).assign(
        difference=[means[a] - means[b] for a, b in pairs],
        hedges_g=[hedges_g(groups[a], groups[b]) for a, b in pairs],
        tukey_p=_look_up(pairwise, pairs),
        permutation_p=plain,
        guarded_p=guarded,
        equivalence_p=[_equivalence(groups[a], groups[b], margin, seed) for a, b in pairs],
    )
    return GroupComparison(
        groups=described,
        anova=anova(scores, **columns).iloc[0],
        welch=welch_anova(scores, **columns).iloc[0],
        permutation_p=permutation_p(list(found.values()), seed=seed),
        failed_assumptions=problems,
        pairs=pairwise,
        planned=planned.assign(p=planned["guarded_p" if problems else "tukey_p"]),
    )
