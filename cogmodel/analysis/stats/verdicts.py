"""Which test decides whether two groups differ. The terminal, the report and power all ask here."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np
from scipy import stats

from cogmodel.analysis.stats.anova import (
    ALPHA,
    Pair,
    Samples,
    games_howell_p,
    min_f_of,
    tukey_p,
    varies,
    welch_t,
)
from cogmodel.analysis.stats.intervals import against_zero, differences_p, t_against_zero
from cogmodel.analysis.stats.permutation import (
    PERMUTATIONS,
    PERMUTATIONS_PER_PAIR,
    TwoSamples,
    sign_flip_p,
    smallest_p,
    studentized_p,
)

MAX_VARIANCE_RATIO = 3
MAX_SIZE_RATIO = 1.5
_MAX_SHARE_AT_BOUND = 0.25
CEILING, FLOOR = 90, 5
"""A median beyond these percentages of a scale is at its end. Guessing scores above 10."""
TEST_NAMES = {
    "tukey": "Tukey",
    "welch": "Games-Howell",
    "permutation": "permutation",
}
_PARAMETRIC = ("tukey", "welch")


class Verdict(StrEnum):
    """What may be said of the first group of a pair."""

    HIGHER = "higher"
    LOWER = "lower"
    NOT_SIGNIFICANT = "not significant"
    TOO_FEW = "too few"
    """No scores could have reached alpha in groups this small."""
    NO_OVERLAP = "no overlap"
    """Not significant, although every score of one group is above every score of the other."""
    NOT_ESTIMABLE = "not estimable"
    DIFFERENT_ITEMS = "different items"
    """The groups share no item, so any difference may be one between the items."""


class Conclusion(NamedTuple):
    """A pair's verdict. With too few members, `needed` is the least number for each group."""

    a: str
    b: str
    difference: float
    test: str
    p: float
    verdict: Verdict
    needed: int | None
    p_items: float
    """By items, where the groups answered the same ones. `p` is by participants or runs."""


def joint_verdict(*tests: tuple[float, float], also: Sequence[float] = ()) -> Verdict:
    """What holds in all of some tests, each given as its difference and its p.

    Each p in `also` counts wherever it is estimable. One is that of min F-prime: tests over people
    and over items each take the other as fixed, so both can pass more often than alpha.
    """
    differences, p = np.transpose(tests)
    if np.isnan(p).any():
        return Verdict.NOT_ESTIMABLE
    if (
        (p >= ALPHA).any()
        or any(one >= ALPHA for one in also)
        or len(set(np.sign(differences))) > 1
    ):
        return Verdict.NOT_SIGNIFICANT
    return Verdict.HIGHER if differences[0] > 0 else Verdict.LOWER


def mean_of(values: np.ndarray) -> float:
    """The mean, which is missing if there are no values."""
    return values.mean() if len(values) else np.nan


def _t(differences: np.ndarray) -> tuple[float, float]:
    return t_against_zero(differences), len(differences) - 1


def failed_assumptions(groups: Samples, bounds: tuple[float, float]) -> list[str]:
    """Reasons not to rely on ANOVA and Tukey for scores on a scale with these ends."""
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
        "scores are at floor or ceiling": any(_at_bound(v, *bounds) for v in values),
        "variances differ": unequal or max(variances) > MAX_VARIANCE_RATIO * min(variances),
        # Among unequal groups, a difference in variance too small to detect misleads Tukey's test.
        "group sizes differ": max(map(len, values)) > MAX_SIZE_RATIO * min(map(len, values)),
        "residuals are not normal": stats.shapiro(thinned).pvalue < ALPHA,
    }
    return [problem for problem, found in checks.items() if found]


def _at_bound(values: np.ndarray, least: float, most: float) -> bool:
    if np.isin(values, (least, most)).mean() > _MAX_SHARE_AT_BOUND:
        return True
    step = (most - least) / 100
    return np.isfinite(step) and not FLOOR <= (np.median(values) - least) / step <= CEILING


def holm(p: Sequence[float] | np.ndarray) -> np.ndarray:
    """Holm's correction, skipping missing values. That of statsmodels is too slow to simulate."""
    adjusted = np.array(p, dtype=float)
    order = np.argsort(adjusted)[: np.count_nonzero(~np.isnan(adjusted))]
    adjusted[order] = np.maximum.accumulate(adjusted[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


@dataclass(frozen=True)
class PlannedPairs:
    """The pairs among some groups that conclusions are drawn on, and each test of them.

    `test` is one of `TEST_NAMES`, or `auto`: Tukey's where its assumptions hold, and otherwise the
    permutation test. Every p is corrected for the other pairs.
    """

    groups: Samples
    pairs: Sequence[Pair]
    test: str = "auto"
    seed: int = 0
    own_scores: Mapping[Pair, TwoSamples] = field(default_factory=dict)
    """For a pair that is compared on part of its groups' members or items, the scores on those."""
    paired: Collection[Pair] = ()
    """The pairs whose `own_scores` are of the same people, in one order."""
    by_items: Mapping[Pair, np.ndarray] = field(default_factory=dict)
    """For a pair that answered the same items, the difference on each.

    A verdict on such a pair also needs the test by items, and min F-prime where there is one.
    """
    score_p: Mapping[Pair, float] = field(default_factory=dict)
    """For people against a model on the same items, the score test's p, which is needed too."""
    least_permutations: int = PERMUTATIONS
    bounds: tuple[float, float] = (0, 100)
    """The ends of the scores' scale, which may be infinite."""

    @cached_property
    def failed_assumptions(self) -> list[str]:
        problems = failed_assumptions(self.groups, self.bounds)
        return ["the same people are in several groups", *problems] if self.paired else problems

    @property
    def deciding(self) -> str:
        """The key in `TEST_NAMES` of the test that decides."""
        if self.test != "auto":
            return self.test
        return "permutation" if self.failed_assumptions or len(self.groups) < 2 else "tukey"

    def scores(self, pair: Pair) -> TwoSamples:
        """The scores on which a pair is tested."""
        first, second = (self.groups.get(name, np.empty(0)) for name in pair)
        return self.own_scores.get(pair, (first, second))

    def p(self, test: str) -> np.ndarray:
        """Each pair's p by one of the tests. Where that is parametric, the same people get a t."""
        if test == "permutation":
            return holm(self._permutation_p)
        parametric = {"tukey": tukey_p, "welch": games_howell_p}[test]
        p = [parametric(self._groups_for(pair), [pair])[0] for pair in self.pairs]
        paired = {pair: against_zero(found)["p"] for pair, found in self._by_people.items()}
        # Holm's correction counts the other tested pairs too, and takes none of them as rejected.
        others = np.where(np.isnan(p), np.nan, 1)
        paired_p = holm([paired.get(*one) for one in zip(self.pairs, others, strict=True)])
        return np.where([pair in paired for pair in self.pairs], paired_p, p)

    def _groups_for(self, pair: Pair) -> Samples:
        groups = self.groups | dict(zip(pair, self.scores(pair), strict=True))
        return {name: scores for name, scores in groups.items() if len(scores)}

    @property
    def _by_people(self) -> dict[Pair, np.ndarray]:
        """Each person's difference, in the pairs that have the same people."""
        return {pair: np.subtract(*self.scores(pair)) for pair in self.pairs if pair in self.paired}

    @cached_property
    def _p_items(self) -> np.ndarray:
        return holm([differences_p(self.by_items.get(pair, np.empty(0))) for pair in self.pairs])

    def min_f(self, pair: Pair) -> dict[str, float]:
        """For a pair in `by_items`: its t by items, joined with Welch's or the paired t."""
        first, second = self.scores(pair)
        by_members = _t(first - second) if pair in self.paired else welch_t(first, second)
        return min_f_of(by_members, _t(self.by_items[pair]))

    def conclusions(self) -> list[Conclusion]:
        """A verdict for each pair."""
        return [self._conclusion(place, p) for place, p in enumerate(self.p(self.deciding))]

    def _conclusion(self, place: int, p: float) -> Conclusion:
        pair, needed = self.pairs[place], None
        first, second = self.scores(pair)
        difference, p_items = mean_of(first) - mean_of(second), self._p_items[place]
        if pair in self.by_items:
            by_items = mean_of(self.by_items[pair]), p_items
            also = self.min_f(pair)["min_f_p"], self.score_p.get(pair, np.nan)
            verdict = joint_verdict((difference, p), by_items, also=also)
        else:
            verdict = joint_verdict((difference, p))
        if p >= ALPHA and (needed := self._needed(place)):
            verdict = Verdict.TOO_FEW
        elif verdict == Verdict.NOT_SIGNIFICANT and (
            first.min() > second.max() or second.min() > first.max()
        ):
            verdict = Verdict.NO_OVERLAP
        name = TEST_NAMES[self.deciding]
        if pair in self.paired:
            name = "paired t" if self.deciding in _PARAMETRIC else f"paired {name}"
        return Conclusion(*pair, difference, name, p, verdict, needed, p_items)

    def _needed(self, place: int) -> int | None:
        """If a permutation test of this pair cannot reach alpha, the group size at which it can."""
        if self.deciding in _PARAMETRIC:
            return None
        pair, at_best = self.pairs[place], self._permutation_p.copy()
        sizes, paired = [len(values) for values in self.scores(pair)], pair in self.paired
        at_best[place] = smallest_p(*sizes, paired=paired)
        if holm(at_best)[place] < ALPHA:
            return None
        tested = np.count_nonzero(~np.isnan(at_best))
        return next(
            size
            for size in count(min(sizes) + 1)
            if tested * smallest_p(size, max(size, *sizes), paired=paired) < ALPHA
        )

    @property
    def _permutations(self) -> int:
        return max(self.least_permutations, PERMUTATIONS_PER_PAIR * len(self.pairs))

    @cached_property
    def _permutation_p(self) -> np.ndarray:
        """Before any correction."""
        resampling = {"seed": self.seed, "permutations": self._permutations}
        p = studentized_p(list(map(self.scores, self.pairs)), **resampling)
        for pair, differences in self._by_people.items():
            p[self.pairs.index(pair)] = sign_flip_p(differences, **resampling)
        return p
