"""What may be said of people against each other and against models, in sentences."""

from typing import Any

from cogmodel.analysis import apa
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.verdicts import Verdict


def pair_sentence(comparison: Comparison, pair: Any, *, statistics: bool = True) -> str:
    """The verdict on a row of `comparison.tests.planned`."""
    tests, measure = comparison.tests, comparison.paradigm.measure
    first, second = (f"the {comparison.in_words(group)}" for group in (pair.a, pair.b))
    if statistics:
        second += f" ({group_tests.summary_of(tests, pair.b)})"
    sentence = group_tests.verdict_sentence(
        tests,
        pair,
        first,
        second,
        higher=f"gave more {measure} answers than",
        lower=f"gave fewer {measure} answers than",
        statistics=statistics,
    )
    if not statistics:
        return sentence
    margin = f"within {comparison.options.margin:g} points"
    if pair.equivalence_p < ALPHA:
        return f"{sentence} They were equivalent {margin}, {apa.p_value(pair.equivalence_p)}."
    if pair.verdict == Verdict.NOT_SIGNIFICANT:
        return f"{sentence} Equivalence {margin} was not shown either."
    return sentence
