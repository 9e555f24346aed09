"""The report's sections on a folder of phrase simulations."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.people.models import ModelGroup
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import (
    condition_in_words,
    means_table,
    model_in_words,
    published_note,
    unseen_note,
)
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import CaptionedFigure, Section, Table
from cogmodel.analysis.report.methods_section import own_model_methods
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups
from stimuli.phrase.designs import GENERALIZATIONS


def phrase_sections(results: PhraseResults, number: int, options: Options) -> Iterator[Section]:
    """The folder's means and figure, then each of its tests against chance."""
    settings, means = results.manifest.settings, means_table(results.means)
    name = f"study-{number}"
    caption = f"Percent of answers: mean (SD) over runs. {published_note(results)}".strip()
    yield Section(
        name,
        f"Model study {number} ({settings['study']}, {settings['design']} design)",
        blocks=[
            CaptionedFigure(
                "figure", "Each condition's runs, on target-present trials.", results.figure()
            ),
            Table.of_text("means", caption, means),
        ],
        findings=list(_training_findings(results)),
        results={"conditions": results.means},
    )
    yield from _across_models(results, number, options)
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
        findings = [group_tests.omnibus_sentence(tests, "conditions")]
        findings += [_against_chance(results, tests, pair) for pair in tests.planned.itertuples()]
        constant = (
            f"Always answering {test.constant_answer} would score {test.constant_score:.1f}%."
        )
        published = (
            f" Published, with all three inputs: {test.published}." if test.published else ""
        )
        yield group_tests.section(
            f"{name}-{'-'.join(title.replace(',', '').split())}",
            f"Study {number} against chance: {title}",
            f"Chance is the baseline: a model trained on random labels. {constant}{published}",
            tests,
            options.margin,
            [*findings, constant],
        )


def phrase_groups(results: PhraseResults, options: Options) -> Iterator[ModelGroup]:
    """A group per condition, with its answers to the item list."""
    for name, answers in results.item_answers.items():
        condition = results.conditions[name]
        yield ModelGroup(
            PHRASE,
            name,
            condition_in_words(condition),
            condition["training"] != "ambiguous",
            condition["input"] == "baseline",
            answers.rename(columns={"run": "participant"}),
            str(results.path),
            caveat=unseen_note(results, name),
        )


def phrase_methods(results: PhraseResults, number: int) -> str:
    """How the folder's runs were trained."""
    settings, sources = results.manifest.settings, results.manifest.sources
    runs = results.summary.groupby("condition")["run"].nunique()
    each = apa.counted(runs.max(), "run")
    if runs.min() < runs.max():
        each = f"{runs.min()} to {each}"
    design = "their paper" if settings["design"] == "paper" else "their released code"
    sentences = [
        f"Study {number} used the task of Coopmans et al. (2021), with trials as in {design}"
        f"{', and triangles among the balls' if settings['triangles'] else ''}.",
        "A model read the three words and the picture, and chose one of eight positions or "
        "“absent”.",
        *(_model_methods(model, results) for model in results.summary["model"].unique()),
        f"Each was trained with Adam (rate 0.001) for {settings['updates']:,} updates on the whole "
        "training set, with cross-entropy weighted by class.",
        f"The study has {apa.counted(len(runs), 'condition')} of {each}, each run with new weights "
        "and training trials. A condition is named after its training, the ambiguous share if "
        "mixed, its number of trials, its input, and its model unless that is the LSTM.",
        f"Items: {sources['items']}.",
    ]
    if settings["study"] == "human":
        sentences.append("The list's divergent items were withheld from training.")
    if "word vectors" in sources:
        sentences.append(f"Word vectors: {sources['word vectors']}.")
    return " ".join(sentences)


def _model_methods(model: str, results: PhraseResults) -> str:
    built_in = {
        "lstm": f"The LSTM was the paper's, with {results.manifest.settings['hidden_size']} units.",
        "structured": "In the structured model, colour and shape picked out objects, and the "
        "ordinal chose by a recurrent state that stepped at those objects only.",
        "flat": "In the flat model, colour and shape picked out objects, and the ordinal chose by "
        "a recurrent state that stepped at every object.",
    }
    return built_in.get(model) or own_model_methods(model, results)


def _across_models(results: PhraseResults, number: int, options: Options) -> Iterator[Section]:
    """Models that had the same trials, on the test that tells the readings apart."""
    runs = results.summary.query("input != 'baseline' and study != 'learning-curve'")
    telling = ["lab"] if (runs["study"] == "human").any() else ["divergent", *GENERALIZATIONS]
    runs = runs[runs["test"].isin(telling)]
    lessons = [
        c.removesuffix(f"-{m}") for c, m in zip(runs["condition"], runs["model"], strict=True)
    ]
    for lesson, own in runs.assign(lesson=lessons).groupby("lesson", sort=False):
        scores = pd.DataFrame(
            {"group": own["model"].map(model_in_words), "score": own["hierarchical"]}
        )
        if pairs := list(combinations(scores["group"].unique(), 2)):
            tests = compare_groups(
                scores, pairs, margin=options.margin, seed=options.seed, test=options.test
            )
            yield group_tests.section(
                f"study-{number}-{lesson.replace('.', '')}",
                f"Study {number} across models: {lesson}",
                "The score is the percentage of hierarchical answers. Runs with the same "
                "number had the same trials, but are tested as independent.",
                tests,
                options.margin,
                [group_tests.omnibus_sentence(tests, f"models after {lesson} training")],
            )


def _against_chance(results: PhraseResults, tests: GroupComparison, pair: Any) -> str:
    model = f"the {condition_in_words(results.conditions[pair.a])}"
    return group_tests.verdict_sentence(
        tests,
        pair,
        f"{model} ({group_tests.summary_of(tests, pair.a)})",
        f"the baseline ({group_tests.summary_of(tests, pair.b)})",
    )


def _training_findings(results: PhraseResults) -> Iterator[str]:
    means = results.means
    for name, cell in means[means["test"] == "divergent"].groupby("condition", sort=False):
        hierarchical, linear, *_ = cell.itertuples()
        yield (
            f"On divergent trials, the {condition_in_words(results.conditions[name])} "
            f"gave {apa.number(linear.mean)}% linear and "
            f"{apa.number(hierarchical.mean)}% hierarchical answers (n = {linear.runs})."
        )
    taught = (means["study"] == "learning-curve") & (means["measure"] == means["training"])
    for (training, name, model), curve in means[taught].groupby(["training", "input", "model"]):
        ends = curve.sort_values("train_size").iloc[[0, -1]].drop_duplicates("train_size")
        steps = [f"{apa.number(r.mean)}% after {r.train_size:,} trials" for r in ends.itertuples()]
        yield (
            f"With {training} training and {name} input, the accuracy of the "
            f"{model_in_words(model)} was {apa.listed(steps)}."
        )
