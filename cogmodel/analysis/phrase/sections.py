"""The report's sections on a folder of phrase simulations."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.curves import curve_findings
from cogmodel.analysis.phrase.labels import (
    condition_in_brief,
    condition_in_words,
    condition_label,
    model_in_words,
)
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import means_table, published_note
from cogmodel.analysis.report.document import (
    CaptionedFigure,
    Finding,
    Headline,
    Rank,
    Section,
    Table,
)
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from cogmodel.analysis.stats.verdicts import Verdict
from stimuli.phrase.designs import GENERALIZATIONS, NOVEL_PHRASE
from stimuli.phrase.items import LAB_TEST

_STUDIES = {
    "human": "kinds of training, on the lab's items",
    "generalization": f"generalizing to “{NOVEL_PHRASE}”",
    "learning-curve": "learning a reading that is taught",
    "ambiguous": "ambiguous training",
    "mixed": "partly ambiguous training",
    "all": "the simulations of Coopmans et al.",
}


def phrase_sections(results: PhraseResults, number: int, options: Options) -> Iterator[Section]:
    """The folder's means and figure, then each of its tests against chance."""
    settings, means = results.manifest.settings, means_table(results.means)
    name = f"study-{number}"
    tested_on = _tested_on(results)
    caption = (
        f"Percent of answers: mean (SD) over runs. {tested_on} {published_note(results)}".strip()
    )
    labels = {stored: condition_label(c) for stored, c in results.conditions.items()}
    main = Section(
        name,
        f"Study {number}: {_STUDIES.get(settings['study'], settings['study'])}",
        blocks=[
            CaptionedFigure("figure", f"Each condition's runs. {tested_on}", results.figure()),
            Table.of_text("means", caption, means),
        ],
        findings=list(_training_findings(results)),
        results={"conditions": results.means},
    )
    if not results.curves.empty:
        course = "Each reading's share of the answers to target-present trials, during training."
        main.blocks.append(CaptionedFigure("curves", course, results.curves_figure()))
        main.findings += curve_findings(results)
    verdicts, against_chance = [], []
    for (title, contrast, runs), test in zip(
        results.contrasts(), results.anova.itertuples(), strict=True
    ):
        scores = pd.DataFrame({"group": runs["condition"], "score": runs[contrast["measure"]]})
        baseline = contrast["baseline"]
        groups = list(scores["group"].unique())
        if baseline not in groups:
            continue
        pairs = [(group, baseline) for group in groups if group != baseline]
        tests = compare_groups(
            scores, pairs, margin=options.margin, seed=options.seed, test=options.test
        )
        findings = []
        if len(groups) > 2:
            findings.append(group_tests.omnibus_sentence(tests, "conditions"))
        findings += [_against_chance(results, tests, pair) for pair in tests.planned.itertuples()]
        verdicts.append(tests)
        constant = (
            f"Always answering {test.constant_answer} would score {test.constant_score:.1f}%."
        )
        published = (
            f" Published, with all three inputs: {test.published}." if test.published else ""
        )
        section = group_tests.section(
            f"{name}-{'-'.join(title.replace(',', '').split())}",
            f"Study {number} against chance: {title}",
            f"Chance is the baseline: a model trained on random labels. {constant}{published}",
            tests,
            options.margin,
            [*findings, constant],
        )
        against_chance.append(replace(section, labels=labels, folded=True))
    main.findings += _headlines(results, verdicts)
    yield main
    yield from _across_models(results, number, options)
    yield from against_chance


def _across_models(results: PhraseResults, number: int, options: Options) -> Iterator[Section]:
    """Models that had the same trials, on the test that tells the readings apart."""
    runs = results.summary.query("input != 'baseline' and study != 'learning-curve'")
    diagnostic = [LAB_TEST] if (runs["study"] == "human").any() else ["divergent", *GENERALIZATIONS]
    runs = runs[runs["test"].isin(diagnostic)]
    regimes = [
        c.removesuffix(f"-{m}") for c, m in zip(runs["condition"], runs["model"], strict=True)
    ]
    for regime, alike in runs.assign(regime=regimes).groupby("regime", sort=False):
        scores = pd.DataFrame(
            {"group": alike["model"].map(model_in_words), "score": alike["hierarchical"]}
        )
        if pairs := list(combinations(scores["group"].unique(), 2)):
            tests = compare_groups(
                scores, pairs, margin=options.margin, seed=options.seed, test=options.test
            )
            section = group_tests.section(
                f"study-{number}-{regime.replace('.', '')}",
                f"Study {number} across models: {_regime_in_words(alike.iloc[0])}",
                "The score is the percentage of hierarchical answers. Runs with the same "
                "number had the same trials, but are tested as independent.",
                tests,
                options.margin,
                [group_tests.omnibus_sentence(tests, "models")],
            )
            yield replace(section, folded=True)


def _regime_in_words(run: pd.Series) -> str:
    share = "" if pd.isna(run.ambiguous_share) else f", {run.ambiguous_share:.0%} ambiguous"
    return f"{run.training} training ({run.train_size} trials{share}, {run.input})"


def _against_chance(results: PhraseResults, tests: GroupComparison, pair: Any) -> str:
    model = f"the {condition_in_words(results.conditions[pair.a])}"
    return group_tests.verdict_sentence(
        tests,
        pair,
        f"{model} ({group_tests.summary_of(tests.groups, pair.a)})",
        f"the baseline ({group_tests.summary_of(tests.groups, pair.b)})",
    )


def _tested_on(results: PhraseResults) -> str:
    """A condition has other scores on the participants' items, so each caption names its own."""
    if results.manifest.settings["study"] == "human":
        return (
            "The test “lab” is all of the lab's items that tell the readings apart. Any other is "
            "a run's own test trials."
        )
    trials = "each run's own test trials"
    if set(results.summary["test"]) <= set(GENERALIZATIONS):
        trials = f"trials with the untrained phrase “{NOVEL_PHRASE}”"
    return f"Scores are on {trials} in which the target is present, not on the participants' items."


def _headlines(results: PhraseResults, verdicts: list[GroupComparison]) -> Iterator[Headline]:
    """The untrained phrase, then what each kind of training led to."""
    pairs = [
        pair
        for tests in verdicts
        for pair in tests.planned.itertuples()
        if results.conditions[pair.a]["training"] in GENERALIZATIONS
    ]
    means = results.means[results.means["measure"] == "hierarchical"]
    if pairs:
        scores = means[means["test"].isin(GENERALIZATIONS)].set_index("condition")["mean"]
        above = [pair.a for pair in pairs if pair.verdict == Verdict.HIGHER]
        best = max((pair.a for pair in pairs), key=scores.get)
        text = (
            f"On a phrase that they were never trained on, “{NOVEL_PHRASE}”, the models were "
            f"significantly above their random baseline in {len(above)} of "
            f"{apa.counted(len(pairs), 'condition')}, and got at most "
            f"{apa.percent(scores[best])} right"
        )
        if scores[best] <= results.anova["constant_score"].min():
            text += ", which always giving the commonest answer would match"
        yield Headline(Rank.RESULT, f"{text}.")
    shown = means[means["test"].isin(["divergent", LAB_TEST]) & (means["input"] != "baseline")]
    briefs = [condition_in_brief(results.conditions[name]) for name in shown["condition"]]
    scores_in_words = [
        f"{apa.percent_range(scores_of)} from {brief}"
        for brief, scores_of in shown["mean"].groupby(np.array(briefs), sort=False)
    ]
    if scores_in_words:
        text = (
            f"Where the readings differ, hierarchical answers were {apa.listed(scores_in_words)}."
        )
        yield Headline(Rank.STAND_IN, text)


def _training_findings(results: PhraseResults) -> Iterator[Finding]:
    means = results.means
    for name, cell in means[means["test"] == "divergent"].groupby("condition", sort=False):
        hierarchical, linear, *_ = cell.itertuples()
        yield (
            f"On its own divergent trials, the {condition_in_words(results.conditions[name])} "
            f"gave {apa.number(linear.mean)}% linear and "
            f"{apa.number(hierarchical.mean)}% hierarchical answers (n = {linear.runs})."
        )
    taught = (means["study"] == "learning-curve") & (means["measure"] == means["training"])
    for (training, name, model), curve in means[taught].groupby(["training", "input", "model"]):
        ends = curve.sort_values("train_size").iloc[[0, -1]].drop_duplicates("train_size")
        steps = [f"{apa.number(r.mean)}% after {r.train_size:,} trials" for r in ends.itertuples()]
        text = (
            f"With {training} training and {name} input, the accuracy of the "
            f"{model_in_words(model)} was {apa.listed(steps)}."
        )
        yield from (text, Headline(Rank.DETAIL, text))
