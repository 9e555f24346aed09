"""What a score in the choice task must beat, and whether a model can do the task at all."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.people.answer import model_in_brief
from cogmodel.analysis.people.comparison import Comparison
from cogmodel.analysis.people.over_items import T_TEST, item_means
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import Finding, Headline, Part, Rank, Table
from cogmodel.analysis.stats.anova import ALPHA, NOT_ESTIMABLE
from cogmodel.analysis.stats.intervals import against_zero
from cogmodel.analysis.stats.verdicts import holm

_CHANCE = "chance"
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
    baselines = {_CHANCE: 50.0}
    remark = "No answer is offered on half the items, so there is no constant answer to beat."
    if constant := best_constant_answer(comparison.items):
        text, score = constant
        remark = f"The best constant answer, always “{text}”, would score {score:.1f}%."
        if score > 50:
            baselines[f"always “{text}”"] = score
    by_item, rows = item_means(comparison), []
    for group, members in comparison.scores.groupby("group", sort=False):
        unit, scores = "participants" if group in comparison.people else "runs", members["target"]
        if group in comparison.singles:
            unit, scores = "items", by_item[group]
        for name, level in baselines.items():
            test = against_zero(scores.dropna().to_numpy() - level)
            rows.append({"group": group, "against": name, "baseline": level, "unit": unit, **test})
    tests = pd.DataFrame(rows)
    tests["p"] = holm(tests["p"])
    table = Table(
        "baselines",
        f"One-sample t tests, in points, with Holm's correction. Chance is 50%. {remark}",
        tests,
        {
            "Group": lambda r: r.group,
            "Against": lambda r: r.against,
            "Over": lambda r: f"{r.n} {r.unit}",
            **T_TEST,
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


def _finding(comparison: Comparison, group: str, tests: pd.DataFrame) -> str:
    def clause(test: Any) -> str:
        if pd.isna(test.p):
            return f"not testable against {test.against}, since the scores do not vary"
        verdict = "above" if test.difference > 0 else "below"
        if test.p >= ALPHA:
            verdict = "not significantly different from"
        return f"{verdict} {test.against}, {apa.t_test(test)}"

    name = comparison.in_words(group)
    if tests["n"].iloc[0] == 0:
        return f"In the {name}, no participant is left, so scores are {NOT_ESTIMABLE}."
    if group in comparison.singles:
        summary = f"{apa.number(comparison.described.set_index('group').loc[group, 'mean'])}%"
    else:
        summary = group_tests.summary_of(comparison.tests, group)
    clauses = "; and ".join(map(clause, tests.itertuples()))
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
