"""The report's sections on a folder of phrase simulations."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.measures import PERCENT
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
    Part,
    Rank,
    Section,
    Table,
)
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.sections.between_runs import compare_runs, runs_section
from cogmodel.analysis.stats.groups import GroupComparison
from cogmodel.analysis.stats.verdicts import Verdict
from stimuli.phrase.designs import GENERALIZATIONS
from stimuli.phrase.items import LAB_TEST

_STUDIES = {
    "human": "kinds of training, on the lab's items",
    "generalization": "generalizing to “{novel}”",
    "learning-curve": "learning a reading that is taught",
    "ambiguous": "ambiguous training",
    "mixed": "partly ambiguous training",
    "all": "the simulations of Coopmans et al.",
}


class _AgainstChance(NamedTuple):
    """A test's conditions against their baseline. `anova` is its row of the folder's table."""

    anova: Any
    tests: GroupComparison


def phrase_sections(results: PhraseResults, number: int, options: Options) -> Iterator[Section]:
    """The folder's means and figure, then its models against each other and against chance."""
    chance = list(_against_chance(results, options))
    yield _means_section(results, chance, number)
    for regime, runs in _same_trials(results):
        tests = compare_runs(runs["model"].map(model_in_words), runs["hierarchical"], options)
        yield runs_section(
            f"study-{number}-{regime.replace('.', '')}",
            f"Study {number} across models: {_regime_in_words(runs.iloc[0])}",
            "The score is the percentage of hierarchical answers. Runs with the same "
            "number had the same trials, but are tested as independent.",
            [group_tests.omnibus_sentence(tests, "models")],
            tests,
            options,
        )
    for result in chance:
        yield _chance_section(result, results.conditions, number, options)


def _against_chance(results: PhraseResults, options: Options) -> Iterator[_AgainstChance]:
    for (_, contrast, runs), anova in zip(
        results.contrasts(), results.anova.itertuples(), strict=True
    ):
        groups, scores, baseline = (
            runs["condition"],
            runs[contrast["measure"]],
            contrast["baseline"],
        )
        if baseline in set(groups):
            yield _AgainstChance(anova, compare_runs(groups, scores, options, baseline))


def _same_trials(results: PhraseResults) -> list[tuple[str, pd.DataFrame]]:
    """The runs of models that had the same trials, on the test that tells the readings apart."""
    runs = results.summary.query("input != 'baseline' and study != 'learning-curve'")
    diagnostic = [LAB_TEST] if (runs["study"] == "human").any() else ["divergent", *GENERALIZATIONS]
    runs = runs[runs["test"].isin(diagnostic)]
    regimes = [
        c.removesuffix(f"-{m}") for c, m in zip(runs["condition"], runs["model"], strict=True)
    ]
    alike = runs.assign(regime=regimes).groupby("regime", sort=False)
    return [(str(regime), own) for regime, own in alike if own["model"].nunique() > 1]


def _means_section(results: PhraseResults, chance: list[_AgainstChance], number: int) -> Section:
    study, tested_on = results.manifest.settings["study"], _tested_on(results)
    caption = f"Percent of answers: mean (SD) over runs. {tested_on} {published_note(results)}"
    section = Section(
        f"study-{number}",
        f"Study {number}: {_STUDIES.get(study, study).format(novel=results.novel_phrase)}",
        blocks=[
            CaptionedFigure("figure", f"Each condition's runs. {tested_on}", results.figure()),
            Table.of_text("means", caption.strip(), means_table(results), results.means),
        ],
        findings=list(_training_findings(results)),
        results={"conditions": results.means},
    )
    if not results.curves.empty:
        course = "Each reading's share of the answers to target-present trials, during training."
        figure = CaptionedFigure("curves", course, results.curves_figure())
        section.add(Part(list(curve_findings(results)), [figure]))
    section.findings += _headlines(results, [result.tests for result in chance])
    return section


def _chance_section(
    result: _AgainstChance, conditions: dict[str, Any], number: int, options: Options
) -> Section:
    anova, tests = result
    findings = [group_tests.omnibus_sentence(tests, "conditions")] if len(tests.groups) > 2 else []
    for pair in tests.planned.itertuples():
        scores = [group_tests.summary_of(tests.groups, group) for group in (pair.a, pair.b)]
        model = f"the {condition_in_words(conditions[pair.a])} ({scores[0]})"
        findings.append(
            group_tests.verdict_sentence(tests, pair, model, f"the baseline ({scores[1]})")
        )
    constant = f"Always answering {anova.constant_answer} would score {anova.constant_score:.1f}%."
    published = f" Published, with all three inputs: {anova.published}." if anova.published else ""
    section = runs_section(
        f"study-{number}-{'-'.join(anova.contrast.replace(',', '').split())}",
        f"Study {number} against chance: {anova.contrast}",
        f"Chance is the baseline: a model trained on random labels.{published}",
        [*findings[:-1], f"{findings[-1]} {constant}"],
        tests,
        options,
    )
    section.labels = {name: condition_label(condition) for name, condition in conditions.items()}
    return section


def _regime_in_words(run: pd.Series) -> str:
    share = "" if pd.isna(run.ambiguous_share) else f", {run.ambiguous_share:.0%} ambiguous"
    return f"{run.training} training ({run.train_size} trials{share}, {run.input})"


def _tested_on(results: PhraseResults) -> str:
    """A condition has other scores on the participants' items, so each caption names its own."""
    if results.manifest.settings["study"] == "human":
        return (
            "The test “lab” is all of the lab's items that tell the readings apart. Any other is "
            "a run's own test trials."
        )
    trials = "each run's own test trials"
    if set(results.summary["test"]) <= set(GENERALIZATIONS):
        trials = f"trials with the untrained phrase “{results.novel_phrase}”"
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
        how_often, where = "", f" in {len(above)} of {len(pairs)} conditions"
        if len(pairs) == 1:
            how_often, where = "" if above else "not ", ""
        text = (
            f"On a phrase that they were never trained on, “{results.novel_phrase}”, the models "
            f"were {how_often}significantly above their random baseline{where}. The best "
            f"condition's runs got {apa.percent(scores[best])} right on average"
        )
        if scores[best] <= results.anova["constant_score"].min():
            text += ", which always giving the commonest answer would match"
        yield Headline(Rank.RESULT, f"{text}.", ["means", "figure"])
    shown = means[means["test"].isin(["divergent", LAB_TEST]) & (means["input"] != "baseline")]
    briefs = [condition_in_brief(results.conditions[name]) for name in shown["condition"]]
    scores_in_words = [
        f"{PERCENT.roughly(scores_of)} from {brief}"
        for brief, scores_of in shown["mean"].groupby(np.array(briefs), sort=False)
    ]
    if scores_in_words:
        text = (
            f"Where the readings differ, hierarchical answers were {apa.listed(scores_in_words)}."
        )
        yield Headline(Rank.STAND_IN, text, ["means", "figure"])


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
