"""What a score in the choice task must beat: chance, a constant answer, and length."""

from collections import Counter
from collections.abc import Callable, Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.choice.options import FURTHER, options_in
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.groups import Groups
from cogmodel.analysis.comparison.pairs import above
from cogmodel.analysis.measures import PERCENT
from cogmodel.analysis.report.document import Cell, Finding, Headline, Part, Rank, Table
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE
from cogmodel.analysis.stats.intervals import by_members_and_items
from cogmodel.analysis.stats.verdicts import Verdict, holm, joint_verdict

_CHANCE = "chance"
_METHODS = (
    "Scores were tested against chance, and against any constant answer that beat it, in "
    "one-sample t tests by participants or runs and by items, with Holm's correction."
)
_SIDES = {
    Verdict.HIGHER: "above",
    Verdict.LOWER: "below",
    Verdict.NOT_SIGNIFICANT: "not significantly different from",
}
_FAR_FROM_CHANCE = 10  # points


def chance(items: pd.DataFrame) -> pd.Series:
    """Each item's score by guessing."""
    return pd.Series([100 / len(options) for options in options_in(items)], items.index)


def by_always_choosing(items: pd.DataFrame, text: str) -> pd.Series:
    """Each item's score by choosing one text, and guessing where that is no option."""
    offered = [text in options for options in options_in(items)]
    return (100.0 * (items["target"] == text)).where(offered, chance(items))


def best_constant_answer(items: pd.DataFrame) -> tuple[str, float] | None:
    """The text that it pays most always to choose, and its score.

    Only a text that at least half the items offer counts.
    """
    counts = Counter(text for options in options_in(items) for text in options)
    offered = sorted(text for text, count in counts.items() if count >= len(items) / 2)
    scores = [(text, by_always_choosing(items, text).mean()) for text in offered]
    return max(scores, key=itemgetter(1), default=None)


def by_length(items: pd.DataFrame, unit: str, pick: Callable[[list[int]], int]) -> pd.Series:
    """Each item's score by picking the `min` or `max` of `words` or `characters`. Ties share."""
    scores = []
    for options in options_in(items):
        lengths = [len(text.split() if unit == "words" else text) for text in options]
        scores.append(100 * (lengths[0] == pick(lengths)) / lengths.count(pick(lengths)))
    return pd.Series(scores, items.index, float)


def on_length(items: pd.DataFrame) -> Iterator[Finding]:
    """How well length alone would score, unless the choices are matched in it.

    Characters count where no choices differ in their number of words, as in a script without
    spaces, and where they do better than a constant answer, which "is" against "are" does not.
    """
    guessed = chance(items)
    unit = "words" if (by_length(items, "words", min) != guessed).any() else "characters"
    scores, level = by_length(items, unit, min), guessed.mean()
    shorter, longer = scores.mean(), by_length(items, unit, max).mean()
    unequal = int((scores != guessed).sum())
    _, constant = best_constant_answer(items) or ("", level)
    advantage = max(shorter, longer) - level
    if not unequal or (unit == "characters" and advantage <= abs(constant - level) + 1e-9):
        return
    sentence = (
        f"In {unequal:,} of {apa.counted(len(items), 'text')}, the choices differ in their number "
        f"of {unit}. Length alone would score {shorter:.1f}% by always choosing the shorter, as "
        f"language models tend to, and {longer:.1f}% by always choosing the longer."
    )
    is_serious = unit == "words" and advantage >= _FAR_FROM_CHANCE
    yield Headline(Rank.WARNING, sentence) if is_serious else sentence


class Baselines(NamedTuple):
    """`tests` has each `group` against chance, and against the best constant answer."""

    groups: Groups
    described: pd.DataFrame
    texts: pd.DataFrame
    tests: pd.DataFrame


def baselines_of(comparison: Comparison) -> Baselines:
    """Each of a group's answers is set against the baseline's score on that text."""
    groups, identity = comparison.groups, comparison.paradigm.identity
    further = comparison.shown[[*identity, FURTHER]].drop_duplicates(identity)
    items = comparison.items.merge(further, how="left").set_index("item")
    baselines = {_CHANCE: chance(items)}
    text, score = best_constant_answer(items) or ("", 0)
    if score > baselines[_CHANCE].mean() + 1e-9:
        baselines[f"always “{text}”"] = by_always_choosing(items, text)
    tests = pd.DataFrame(
        {"group": group, "against": name, **_against(comparison, group, by_text)}
        for group in groups
        for name, by_text in baselines.items()
    )
    for _, family in tests.groupby(tests["group"].isin(groups.people)):
        tests.loc[family.index, ["p", "p_items"]] = family[["p", "p_items"]].apply(holm)
    tests["verdict"] = [_verdict(test) for test in tests.itertuples()]
    return Baselines(groups, comparison.described, items, tests)


def _against(comparison: Comparison, group: str, by_text: pd.Series) -> dict[str, Any]:
    answers, is_single = comparison.answers_of[group], group in comparison.groups.single_models
    tests = by_members_and_items(*(above(answers, by_text, u) for u in ("participant", "item_set")))
    over = "items" if is_single else "members"
    main = {name: tests[f"{name}_{over}"] for name in ("n", "difference", "low", "high", "t", "p")}
    return {
        "baseline": by_text[answers.by_text.index].mean(),
        "unit": "items" if is_single else comparison.groups.members(group),
        **main,
        "p": np.nan if np.isnan(main["t"]) else main["p"],  # No sign test stands in for this t.
        **{name: tests[name] for name in ("n_items", "difference_items", "t_items", "p_items")},
        **{name: tests[name] for name in ("min_f", "min_f_df", "min_f_p")},
    }


def _verdict(test: Any) -> Verdict:
    if test.unit == "items":
        return joint_verdict((test.difference, test.p))
    both = (test.difference, test.p), (test.difference_items, test.p_items)
    return joint_verdict(*both, also=[test.min_f_p])


def baselines_part(found: Baselines) -> Part:
    """A table, a sentence on each sample, and what a constant answer and length would score."""
    findings: list[Finding] = [
        _finding(found, group, of_group)
        for group, of_group in found.tests.groupby("group", sort=False)
        if group in found.groups.samples or not found.groups.people
    ]
    remark = "No answer is offered on half the items, so there is no constant answer to beat."
    if constant := best_constant_answer(found.texts):
        remark = "The best constant answer, always “{}”, would score {:.1f}%.".format(*constant)
        findings.append(remark)
    caption = (
        "One-sample t tests, in points, with Holm's correction among people and among models. A "
        f"verdict on a group needs the test by items and {apa.MIN_F} too. "
        f"Chance is {PERCENT.roughly(chance(found.texts))}. {remark}"
    )
    columns: dict[str, Cell] = {
        "Group": "group",
        "Against": "against",
        "Over": lambda r: f"{r.n} {r.unit}",
        "Difference": lambda r: PERCENT.number(r.difference),
        "95% CI": group_tests.interval_in(PERCENT),
        "Test": apa.t_test,
        "By items": lambda r: "" if r.unit == "items" else group_tests.by_items(r),
        f"p of {apa.MIN_F}": lambda r: "" if r.unit == "items" else apa.p(r.min_f_p),
        "Verdict": "verdict",
    }
    table = Table("baselines", caption, found.tests, columns, folded=True)
    return Part([*findings, *on_length(found.texts)], [table], [_METHODS])


def _finding(found: Baselines, group: str, tests: pd.DataFrame) -> str:
    def clause(test: Any) -> str:
        if test.verdict == Verdict.NOT_ESTIMABLE:
            return f"not testable against {test.against}, since scores are too few or do not vary"
        evidence = [apa.t_test(test)]
        if test.unit != "items":
            evidence.append(f"by items, {group_tests.by_items(test)}")
        if pd.notna(test.min_f):
            evidence.append(group_tests.min_f_test(test))
        return f"{_SIDES[test.verdict]} {test.against} ({'; '.join(evidence)})"

    name, summary = found.groups.the(group), group_tests.summary_of(found.described, group)
    if tests["n"].iloc[0] == 0:
        return f"In {name}, no participant is left, so scores are {NOT_ESTIMABLE}."
    if group in found.groups.single_models:
        summary = PERCENT.amount(found.described.set_index("group").loc[group, "mean"])
    clauses = ", and ".join(map(clause, tests.itertuples()))
    return f"Target answers of {name}: {summary}. That is {clauses}."
