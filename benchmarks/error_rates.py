"""How often the default test finds a difference between groups whose true means are equal.

It prints the tables of docs/evidence/error-rates.md:  python -m benchmarks.error_rates
"""

import argparse
from typing import NamedTuple

import numpy as np

from benchmarks.sizes import sized
from cogmodel.analysis.options import TESTS
from cogmodel.analysis.stats.verdicts import PlannedPairs, Verdict

TRIALS = 48


class Case(NamedTuple):
    """Each member's own rate comes from a beta distribution, narrow if its precision is high."""

    name: str
    mean: float
    sizes: tuple[int, ...]
    precisions: tuple[float, ...]


SAME_DISTRIBUTION = [
    Case("around 50%", 0.5, (20, 20), (20, 20)),
    Case("around 50%", 0.5, (21, 5), (20, 20)),
    Case("around 50%", 0.5, (10, 10, 10, 10), (20, 20, 20, 20)),
    Case("around 98%", 0.98, (20, 20), (10, 10)),
    Case("around 98%", 0.98, (10, 40, 20), (10, 10, 10)),
    Case("around 95%, with a few linear readers", 0.95, (20, 20), (0.1, 0.1)),
]
DIFFERENT_SHAPES = [
    Case("around 50%, the smaller group varying more", 0.5, (15, 40), (8, 60)),
    Case("around 98%, the smaller group varying more", 0.98, (15, 40), (8, 60)),
    Case("around 95%, with a few linear readers in one group only", 0.95, (20, 20), (0.1, 1000)),
    Case("the same", 0.95, (100, 100), (0.1, 1000)),
]


def rejection_rate(case: Case, test: str, experiments: int, permutations: int) -> float:
    """The percentage of experiments in which the first group is said to differ from any other."""
    rng, rejections = np.random.default_rng(0), 0
    for seed in range(experiments):
        groups = {}
        for size, precision in zip(case.sizes, case.precisions, strict=True):
            rates = rng.beta(case.mean * precision, (1 - case.mean) * precision, size)
            groups[str(len(groups))] = 100 * rng.binomial(TRIALS, rates) / TRIALS
        pairs = [("0", other) for other in groups if other != "0"]
        found = PlannedPairs(groups, pairs, test, seed, least_permutations=permutations)
        verdicts = {pair.verdict for pair in found.conclusions()}
        rejections += bool(verdicts & {Verdict.HIGHER, Verdict.LOWER})
    return 100 * rejections / experiments


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--experiments", type=int, default=sized(2_000, 1))
    parser.add_argument("--permutations", type=int, default=999)
    parser.add_argument("--test", nargs="+", choices=TESTS, default=["auto"])
    options = parser.parse_args()
    for cases in (SAME_DISTRIBUTION, DIFFERENT_SHAPES):
        print(f"\n| scores | group sizes | {' | '.join(options.test)} |")
        for case in cases:
            rates = [
                f"{rejection_rate(case, test, options.experiments, options.permutations):.1f}%"
                for test in options.test
            ]
            sizes = ", ".join(map(str, case.sizes))
            print(f"| {case.name} | {sizes} | {' | '.join(rates)} |", flush=True)


if __name__ == "__main__":
    main()
