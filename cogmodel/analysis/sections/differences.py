"""Whether groups of people differ from each other, and from a model's runs."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.measures import Measure
from cogmodel.analysis.report.document import Block, Part
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.anova import ALPHA, Pair
from cogmodel.analysis.stats.groups import GroupComparison
from cogmodel.analysis.stats.verdicts import Verdict

_MOST_PAIRS, _LARGEST = 15, 3
_OF_PAIRS = {
    Verdict.HIGHER: "differed significantly",
    Verdict.LOWER: "differed significantly",
    Verdict.NOT_SIGNIFICANT: "did not differ significantly",
    Verdict.TOO_FEW: "had too few members for the test to show any difference",
    Verdict.NO_OVERLAP: "did not overlap, which the test did not confirm",
    Verdict.NOT_ESTIMABLE: "could not be tested",
    Verdict.DIFFERENT_ITEMS: "saw different items",
}


class Differences(NamedTuple):
    """The tests between all samples, and between the groups of people alone."""

    groups: Groups
    measure: Measure
    tests: GroupComparison
    of_people: GroupComparison
    limits: dict[Pair, list[str]]
    """For each planned pair, the parts of its people or items that it is tested on."""
    share_items: bool
    """Whether each two groups of people have an item in common."""


def differences_of(comparison: Comparison) -> Differences:
    """On the measure that is compared."""
    tests = comparison.tests
    limits = {(p.a, p.b): list(_limits(comparison, p)) for p in tests.planned.itertuples()}
    of_people, share_items = comparison.tests_of_people, not comparison.without_common_items
    return Differences(comparison.groups, comparison.measure, tests, of_people, limits, share_items)


def _limits(comparison: Comparison, pair: Any) -> Iterator[str]:
    if pair.n_a == 0 or pair.n_b == 0:
        return
    groups = [comparison.answers_of[group] for group in (pair.a, pair.b)]
    if (pair.a, pair.b) in comparison.paired and pair.n_a < max(len(g.scores) for g in groups):
        yield f"in the {pair.n_a:.0f} who were in both"
    if pair.b not in comparison.people:
        if not groups[0].by_text.index.isin(groups[1].by_text.index).all():
            yield "on the texts that both answered"
    elif pair.n_items < max(len(group.by_item) for group in groups):
        yield f"on the {apa.counted(pair.n_items, 'item')} that both answered"


def differences_part(differences: Differences) -> Part:
    """A sentence on each pair with people or a key model, or on the largest of many."""
    groups, tests = differences.groups, differences.tests
    pairs = tests.planned[tests.planned["b"].isin(groups.people + groups.key_models)]
    together = list(_together(differences)) if differences.share_items else []
    findings = [pair_sentence(differences, pair) for pair in pairs.itertuples()] + together
    if len(pairs) > _MOST_PAIRS:
        differing = pairs[pairs["verdict"].isin([Verdict.HIGHER, Verdict.LOWER])]
        largest = differing.loc[differing["difference"].abs().nlargest(_LARGEST).index]
        findings = [
            *together,
            tally(pairs) + (" The largest differences follow." if len(largest) else ""),
        ]
        findings += [pair_sentence(differences, pair) for pair in largest.itertuples()]
    blocks: list[Block] = []
    if 1 < len(groups.people) < len(groups.samples):
        why = group_tests.why_this_test(differences.of_people)
        blocks += [
            f"The groups of people are tested among themselves first, without the models. {why}",
            "Then they are tested together with the models.",
        ]
    unit = differences.measure.unit
    return Part(
        findings, blocks + group_tests.blocks(tests, unit), group_tests.methods(tests, unit)
    )


def tally(pairs: pd.DataFrame) -> str:
    """How many of these planned pairs had each verdict."""
    in_order = sorted(pairs["verdict"], key=list(_OF_PAIRS).index)
    counts = Counter(_OF_PAIRS[verdict] for verdict in in_order)
    if set(in_order) == {Verdict.NOT_SIGNIFICANT}:
        return f"None of the {len(pairs)} pairs of groups differed significantly."
    clauses = [f"{count} {words}" for words, count in counts.items()]
    return f"Of the {len(pairs)} pairs of groups, {apa.listed(clauses)}."


def _together(differences: Differences) -> Iterator[str]:
    groups = differences.groups
    families = {"groups of people": differences.of_people} if groups.people else {}
    if len(groups.samples) > len(groups.people):
        families["groups"] = differences.tests
    for noun, family in families.items():
        scored = family.groups.loc[family.groups["n"] > 0, "group"]
        if len(scored) > 2:
            simulated = ", simulated ones included," if scored.isin(groups.simulated).any() else ""
            yield group_tests.omnibus_sentence(family, noun + simulated)


def pair_sentence(differences: Differences, pair: Any, *, statistics: bool = True) -> str:
    """The verdict on a row of the planned pairs."""
    measure, unit = differences.measure, differences.measure.unit
    first, second = map(differences.groups.the, (pair.a, pair.b))
    limits = differences.limits[pair.a, pair.b]
    if statistics and min(pair.n_a, pair.n_b) > 0:
        first += f" ({group_tests.summary(pair.n_a, pair.mean_a, pair.sd_a, unit)})"
        second += f" ({group_tests.summary(pair.n_b, pair.mean_b, pair.sd_b, unit)})"
    elif limits:
        first += f" ({unit.roughly([pair.mean_a])})"
        second += f" ({unit.roughly([pair.mean_b])})"
    sentence = group_tests.verdict_sentence(
        differences.tests,
        pair,
        first,
        second,
        higher=f"{measure.had.format(measure.more)} than",
        lower=f"{measure.had.format(measure.less)} than",
        statistics=statistics,
        subject=f"{apa.listed(limits).capitalize()}, " if limits else "",
        unit=unit,
    )
    if not statistics:
        return sentence
    margin = f"within {measure.margin:g} {unit.of_differences}"
    if pair.equivalence_p < ALPHA:
        sentence += f" On these items they were equivalent {margin}, "
        sentence += f"{apa.p_value(pair.equivalence_p)}."
        if max(-pair.bootstrap_low, pair.bootstrap_high) > measure.margin:
            sentence += " The interval, which also allows for other items, passes that margin."
    elif pair.verdict == Verdict.NOT_SIGNIFICANT:
        sentence += f" Equivalence {margin} was not shown either."
    return sentence
