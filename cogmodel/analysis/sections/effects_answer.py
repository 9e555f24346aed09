"""The effects of the factors in plain sentences for the top of the page. Each names its measure."""

from collections.abc import Iterator, Sequence
from math import expm1
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.report.document import Headline, Rank
from cogmodel.analysis.sections.effects import Outcome
from cogmodel.analysis.sections.opening import model_in_brief

_MOST_IN_OVERVIEW = 6
_MOST_NAMED = 4
_IN_MODELS = {
    Outcome.SIGNIFICANT: "it was significantly different in {}",
    Outcome.POINTS_ONLY: "it was significantly different in {}, though not in log odds",
    Outcome.NOT_SIGNIFICANT: "it was not significantly different in {}",
    Outcome.NOT_ESTIMABLE: "it could not be tested against {}",
    Outcome.SAME_INPUT: "{} had the same input in both, and so could not show it",
}


def answers_headline(
    comparison: Comparison, tests: pd.DataFrame, against: pd.DataFrame
) -> Iterator[Headline]:
    """The first group's largest effect of a two-level factor, and its test against each model."""
    if tests.empty or not comparison.people:
        return
    measure = f"{comparison.paradigm.measure.name} answers"
    largest = _largest(comparison, tests)
    if largest is None:
        yield from _overview(comparison, tests, measure)
        return
    text = (
        f"In the {comparison.in_words(largest.group)}, {measure} were "
        f"{abs(largest.difference):.0f} points rarer {_between(comparison, largest, higher=False)}."
    )
    same = against[(against["group"] == largest.group) & (against["effect"] == largest.effect)]
    if len(same):
        clauses = [
            words.format(_models(comparison, rows, largest.difference))
            for outcome, words in _IN_MODELS.items()
            if len(rows := same[same["verdict"] == outcome])
        ]
        text += f" As for this effect in the models, {'; '.join(clauses)}."
    yield Headline(Rank.RESULT, text)


def times_headline(comparison: Comparison, tests: pd.DataFrame) -> Iterator[Headline]:
    """The same for response times, if any effect on them is significant."""
    if tests.empty or not (tests["verdict"] == Outcome.SIGNIFICANT).any():
        return
    measure, largest = comparison.paradigm.times.noun, _largest(comparison, tests)
    if largest is None:
        yield from _overview(comparison, tests[tests["verdict"] == Outcome.SIGNIFICANT], measure)
        return
    longer = f"{expm1(abs(largest.difference)):.0%} longer"
    yield Headline(
        Rank.RESULT,
        f"In the {comparison.in_words(largest.group)}, {measure} were {longer} "
        f"{_between(comparison, largest, higher=True)}.",
    )


def _largest(comparison: Comparison, tests: pd.DataFrame) -> Any:
    found = tests[
        (tests["group"] == comparison.people[0])
        & (tests["verdict"] == Outcome.SIGNIFICANT)
        & tests["effect"].isin(comparison.design.factors)
    ].dropna(subset="difference")
    return found.loc[found["difference"].abs().idxmax()] if len(found) else None


def _between(comparison: Comparison, effect: Any, *, higher: bool) -> str:
    """Names the level with the higher or the lower value first."""
    answers = comparison.answers[comparison.answers["group"] == effect.group]
    first, second = comparison.design.levels_in(effect.effect, answers)
    if (effect.difference > 0) == higher:
        first, second = second, first
    return f"with the {effect.effect} “{first}” than with “{second}”"


def _models(comparison: Comparison, rows: pd.DataFrame, in_people: float) -> str:
    """With their effects, which are negative if they go the other way than people's.

    On the texts that a model has, people's effect may be another, and is then given beside it.
    """

    def points(sizes: Sequence[float]) -> str:
        ends = sorted(np.sign(in_people) * size for size in sizes if pd.notna(size))
        return " to ".join(dict.fromkeys(apa.number(size, 0) for size in ends[:1] + ends[-1:]))

    def sizes_of(models: pd.DataFrame) -> str:
        theirs, ours = points(models["in_model"]), points(models["in_people"])
        if not theirs:
            return ""
        if ours == points([in_people]):
            return f" ({theirs} points)"
        return f" ({theirs} points, against people's {ours} on the same texts)"

    if len(rows) > _MOST_NAMED:
        return f"{len(rows)} models{sizes_of(rows)}"
    by_model = rows.groupby("model", sort=False)
    return apa.listed([model_in_brief(comparison, name) + sizes_of(row) for name, row in by_model])


def _overview(comparison: Comparison, tests: pd.DataFrame, measure: str) -> Iterator[Headline]:
    """Which effects each group of people has, for as many groups as fit into a sentence."""
    clauses: list[str] = []
    length = 0
    for group, rows in tests[tests["group"].isin(comparison.people)].groupby("group", sort=False):
        found = list(rows.loc[rows["verdict"] == Outcome.SIGNIFICANT, "effect"])
        untested = rows["verdict"].isin([Outcome.NOT_ESTIMABLE, Outcome.NO_LOG_ODDS])
        length += 1 + len(found)
        if clauses and length > _MOST_IN_OVERVIEW:
            clauses.append("“By condition” has the other groups")
            break
        if not untested.all():
            none = "none that could be tested" if untested.any() else "none"
            clauses.append(f"{apa.listed(found or [none])} in the {comparison.in_words(group)}")
    if clauses:
        yield Headline(Rank.RESULT, f"Significant effects on {measure}: {'; '.join(clauses)}.")
