"""A comparison of the runs of some conditions, which any folder of simulations can have."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import pandas as pd

from cogmodel.analysis.measures import share_of
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Section, Table
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups


def compare_runs(
    groups: pd.Series, percentages: pd.Series, options: Options, baseline: str | None = None
) -> GroupComparison:
    """Each group against the baseline or, without one, against each other."""
    pairs = list(combinations(groups.unique(), 2))
    if baseline:
        pairs = [(group, baseline) for group in groups.unique() if group != baseline]
    scores = pd.DataFrame({"group": groups, "score": percentages})
    margin = share_of("right", "score").with_margin(options.margin).margin
    return compare_groups(scores, pairs, margin=margin, seed=options.seed, test=options.test)


def runs_section(
    name: str,
    title: str,
    opening: str,
    findings: Sequence[str],
    tests: GroupComparison,
    options: Options,
) -> Section:
    """The findings, over tables that are folded away."""
    blocks = group_tests.blocks(tests)
    folded = [replace(b, folded=True) if isinstance(b, Table) else b for b in blocks]
    return Section(
        name,
        title,
        blocks=[opening, *folded],
        findings=list(findings),
        methods=group_tests.methods(tests),
        results=group_tests.results(tests) | {"groups": tests.groups},
        minor=True,
    )
