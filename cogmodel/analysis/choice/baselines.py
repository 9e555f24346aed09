"""What a score in the choice task must beat, and whether a model can do the task at all."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.comparison import Comparison
from cogmodel.analysis.comparison.pairs import above
from cogmodel.analysis.report.document import Finding, Headline, Part, Rank, Table
from cogmodel.analysis.sections.group_tests import min_f_test, summary_of
from cogmodel.analysis.sections.opening import model_in_brief
from cogmodel.analysis.stats.anova import NOT_ESTIMABLE, min_f_of
from cogmodel.analysis.stats.intervals import against_zero, differences_p
from cogmodel.analysis.stats.verdicts import Verdict, holm, joint_verdict

_CHANCE = "chance"
_SIDES = {
    Verdict.HIGHER: "above",
    Verdict.LOWER: "below",
    Verdict.NOT_SIGNIFICANT: "not significantly different from",
}
_MOST_NAMED = 3
_FAR_FROM_CHANCE = 10  # points


def best_constant_answer(items: pd.DataFrame) -> tuple[str, float] | None:
    """The text that it pays most always to choose, and its score, guessing where it is no choice.

    Only a text that at least half the items offer counts.
    """
    counts = pd.concat([items[c].value_counts() for c in ("target", "rival")], axis=1).fillna(0)
    offered = counts[counts.sum(axis=1) >= len(items) / 2].sort_index()
    if offered.empty:
        return None
    scores = 50 + 50 * (offered.iloc[:, 0] - offered.iloc[:, 1]) / len(items)
    return scores.idxmax(), scores.max()


def shorter_is_target(items: pd.DataFrame, unit: str) -> pd.Series:
    """Each item's score by always choosing fewer `words` or `characters`. A tie scores half."""
    target, rival = (
        items[choice].str.split().str.len() if unit == "words" else items[choice].str.len()
        for choice in ("target", "rival")
    )
    return (np.sign(rival - target) + 1) / 2


def on_length(items: pd.DataFrame) -> Iterator[Finding]:
    """How well length alone would score, unless the choices are matched in it.

    Characters count where no choices differ in their number of words, as in a script without
    spaces, and where they do better than a constant answer, which "is" against "are" does not.
    """
    unit = "words" if (shorter_is_target(items, "words") != 0.5).any() else "characters"
    scores = shorter_is_target(items, unit)
    shorter, unequal = 100 * scores.mean(), int((scores != 0.5).sum())
    _, constant = best_constant_answer(items) or ("", 50)
    advantage = abs(shorter - 50)
    if not unequal or (unit == "characters" and advantage <= abs(constant - 50) + 1e-9):
        return
    sentence = (
        f"In {unequal:,} of {apa.counted(len(items), 'text')}, the choices differ in their number "
        f"of {unit}. Length alone would score {shorter:.1f}% by always choosing the shorter, as "
        f"language models tend to, and {100 - shorter:.1f}% by always choosing the longer."
    )
    is_serious = unit == "words" and advantage >= _FAR_FROM_CHANCE
    yield Headline(Rank.WARNING, sentence) if is_serious else sentence


def against_baselines(comparison: Comparison) -> Part:
    """Each group against chance and against the best constant answer."""
    items = comparison.items.set_index("item")
    baselines = {_CHANCE: pd.Series(50.0, items.index)}
    remark = "No answer is offered on half the items, so there is no constant answer to beat."
    if constant := best_constant_answer(items):
        text, score = constant
        remark = f"The best constant answer, always “{text}”, would score {score:.1f}%."
        if score > 50:
            right, wrong = (50.0 * (items[choice] == text) for choice in ("target", "rival"))
            baselines[f"always “{text}”"] = 50 + right - wrong
    tests = pd.DataFrame(
        {"group": group, "against": name, **_against(comparison, group, by_text)}
        for group in comparison.groups
        for name, by_text in baselines.items()
    )
    for _, family in tests.groupby(tests["group"].isin(comparison.people)):
        tests.loc[family.index, ["p", "p_items"]] = family[["p", "p_items"]].apply(holm)
    tests["verdict"] = [_verdict(test) for test in tests.itertuples()]
    table = Table(
        "baselines",
        "One-sample t tests, in points, with Holm's correction among people and among models. A "
        f"verdict on a group needs the test by items and {apa.MIN_F} too. "
        f"Chance is 50%. {remark}",
        tests,
        {
            "Group": lambda r: r.group,
            "Against": lambda r: r.against,
            "Over": lambda r: f"{r.n} {r.unit}",
            "Difference": lambda r: apa.number(r.difference),
            "95% CI": lambda r: apa.interval(r.low, r.high),
            "Test": apa.t_test,
            "By items": lambda r: "" if r.unit == "items" else _by_items(r),
            f"p of {apa.MIN_F}": lambda r: "" if r.unit == "items" else apa.p(r.min_f_p),
            "Verdict": lambda r: r.verdict,
        },
        folded=True,
    )
    findings = [
        _finding(comparison, group, of_group)
        for group, of_group in tests.groupby("group", sort=False)
        if group in comparison.samples or not comparison.people
    ]
    remarks = [remark] if constant else []
    return Part([*findings, *remarks, *on_length(comparison.items)], [table])


def _against(comparison: Comparison, group: str, by_text: pd.Series) -> dict[str, Any]:
    """Each of a group's answers against the baseline's score on that text."""
    answers = comparison.answers_of[group]
    unit = "participants" if group in comparison.people else "runs"
    by_items = above(answers, by_text, "item_set")
    test = against_zero(above(answers, by_text, "participant"))
    items = against_zero(by_items)
    both = min_f_of(*((one["t"], one["n"] - 1) for one in (test, items)))
    if group in comparison.singles:
        unit, test = "items", items
    return {
        "baseline": by_text[answers.by_text.index].mean(),
        "unit": unit,
        **test,
        **{f"{name}_items": items[name] for name in ("n", "difference", "t")},
        "p_items": differences_p(by_items),
        **both,
    }


def _verdict(test: Any) -> Verdict:
    if test.unit == "items":
        return joint_verdict((test.difference, test.p))
    both = (test.difference, test.p), (test.difference_items, test.p_items)
    return joint_verdict(*both, also=[test.min_f_p])


def _by_items(test: Any) -> str:
    return apa.differences_test(test.n_items, test.t_items, test.p_items)


def _finding(comparison: Comparison, group: str, tests: pd.DataFrame) -> str:
    def clause(test: Any) -> str:
        if test.verdict == Verdict.NOT_ESTIMABLE:
            return f"not testable against {test.against}, since scores are too few or do not vary"
        evidence = [apa.t_test(test)]
        if test.unit != "items":
            evidence.append(f"by items, {_by_items(test)}")
        if pd.notna(test.min_f):
            evidence.append(min_f_test(test))
        return f"{_SIDES[test.verdict]} {test.against} ({'; '.join(evidence)})"

    name = comparison.in_words(group)
    if tests["n"].iloc[0] == 0:
        return f"In the {name}, no participant is left, so scores are {NOT_ESTIMABLE}."
    if group in comparison.singles:
        summary = f"{apa.number(comparison.described.set_index('group').loc[group, 'mean'])}%"
    else:
        summary = summary_of(comparison.described, group)
    clauses = ", and ".join(map(clause, tests.itertuples()))
    return f"Target answers of the {name}: {summary}. That is {clauses}."


def on_controls(comparison: Comparison) -> Part:
    """How often each model's likelier choice was right on the fillers and controls."""
    least, rows = 100 * comparison.options.min_accuracy, []
    for model in comparison.models:
        if len(controls := model.answers[model.answers["control"]]):
            right = 100 * (controls["p_target"] > 0.5).groupby(controls["participant"]).mean()
            failed = int((right < least).sum())
            rows.append((model.name, len(controls) // len(right), right.mean(), len(right), failed))
    if not rows:
        return Part([], [])
    scores = pd.DataFrame(rows, columns=["group", "items", "accuracy", "runs", "failed"])
    table = Table(
        "controls",
        "How often the models' likelier choice was right on fillers and controls. A run fails "
        f"below {least:g}%, as a participant would. It is still shown, since that is a result too.",
        scores,
        {
            "Model": lambda r: r.group,
            "Items": lambda r: r.items,
            "Right (%)": lambda r: apa.number(r.accuracy),
            "Runs that fail": lambda r: f"{r.failed} of {r.runs}",
        },
        folded=True,
    )
    return Part([*_compared_controls(comparison), *_failures(comparison, scores)], [table])


def _compared_controls(comparison: Comparison) -> Iterator[str]:
    controls = pd.concat(m.answers[m.answers["control"]] for m in comparison.models)
    texts = controls[comparison.paradigm.identity].astype(str).drop_duplicates()
    if count := len(comparison.items.merge(texts)):
        yield (
            f"Of the compared texts, the models' list marks {count:,} as fillers or controls, but "
            "the participants' tables do not. To set them apart, give the list with --items."
        )


def _failures(comparison: Comparison, scores: pd.DataFrame) -> Iterator[Finding]:
    failing = scores.loc[scores["failed"] > 0, "group"]
    if len(failing):
        names = apa.listed([model_in_brief(comparison, name) for name in failing])
        if len(failing) > _MOST_NAMED:
            names = f"{len(failing)} of {len(scores)} models"
        yield Headline(
            Rank.WARNING,
            f"The control items were failed by {names}, in at least one run, so those scores "
            "cannot be read as a preference.",
        )
    for row in scores[scores["failed"] > 0].itertuples():
        runs = "" if row.group in comparison.singles else f" in {row.failed} of {row.runs} runs"
        yield (
            f"The {comparison.in_words(row.group)} fails the controls{runs} "
            f"({apa.number(row.accuracy)}% right), so its answers cannot be read as a preference."
        )
