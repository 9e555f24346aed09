"""The report's sections on a folder of phrase simulations."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.text import condition_in_words, means_table, published_note
from cogmodel.analysis.report import group_tests
from cogmodel.analysis.report.document import Picture, Section, Table
from cogmodel.analysis.stats.anova import ALPHA
from cogmodel.analysis.stats.groups import GroupComparison, compare_groups


def phrase_sections(results: PhraseResults, number: int, options: Options) -> Iterator[Section]:
    """The folder's means and figure, then each of its tests against chance."""
    settings, means = results.manifest.settings, means_table(results.means)
    name = f"study-{number}"
    caption = f"Percent of answers: mean (SD) over runs. {published_note(results)}".strip()
    yield Section(
        name,
        f"Model study {number} ({settings['study']}, {settings['design']} design)",
        blocks=[
            Picture("figure", "Each condition's runs, on target-present trials.", results.figure()),
            Table.of_text("means", caption, means),
        ],
        findings=list(_training_findings(results)),
        results={"conditions": results.means},
    )
    for (title, contrast, runs), test in zip(
        results.contrasts(), results.anova.itertuples(), strict=True
    ):
        scores = pd.DataFrame({"group": runs["condition"], "score": runs[contrast["measure"]]})
        baseline = contrast["baseline"]
        groups = list(scores["group"].unique())
        if baseline not in groups:
            continue
        pairs = [(group, baseline) for group in groups if group != baseline]
        tests = compare_groups(scores, pairs, margin=options.margin, seed=options.seed)
        findings = [group_tests.omnibus_sentence(tests, "conditions")]
        findings += [_against_chance(results, tests, pair) for pair in tests.planned.itertuples()]
        constant = (
            f"Always answering {test.constant_answer} would score {test.constant_score:.1f}%."
        )
        published = (
            f" Published, with all three inputs: {test.published}." if test.published else ""
        )
        yield Section(
            f"{name}-{'-'.join(title.replace(',', '').split())}",
            f"Study {number} against chance: {title}",
            blocks=[
                f"Chance is the baseline: a model trained on random labels. {constant}{published}",
                *group_tests.blocks(tests, options.margin),
            ],
            findings=[*findings, constant],
            results=group_tests.results(tests) | {"groups": tests.groups},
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
        f"Study {number} used the model of Coopmans et al. (2021), with trials as in {design}"
        f"{', and triangles among the balls' * settings['triangles']}.",
        f"An LSTM of {settings['hidden_size']} units read the three words and the picture, and "
        "chose one of eight positions or “absent”.",
        f"It was trained with Adam (rate 0.001) for {settings['updates']:,} updates on the whole "
        "training set, with cross-entropy weighted by class.",
        f"It has {apa.counted(len(runs), 'condition')} of {each}, each run with new weights and "
        "training trials. A condition is named after its training, the ambiguous share if mixed, "
        "its number of trials and its input.",
        f"Items: {sources['items']}.",
    ]
    if settings["study"] == "human":
        sentences.append("The list's divergent items were withheld from training.")
    if "word vectors" in sources:
        sentences.append(f"Word vectors: {sources['word vectors']}.")
    return " ".join(sentences)


def _against_chance(results: PhraseResults, tests: GroupComparison, pair: Any) -> str:
    verdict = (
        "could not be tested against" if pd.isna(pair.p) else "did not differ significantly from"
    )
    if pair.p < ALPHA:
        verdict = "scored above" if pair.difference > 0 else "scored below"
    return (
        f"The {condition_in_words(results.manifest.conditions[pair.a])} "
        f"({group_tests.summary_of(tests, pair.a)}) {verdict} the baseline "
        f"({group_tests.summary_of(tests, pair.b)}), {group_tests.evidence(tests, pair)}."
    )


def _training_findings(results: PhraseResults) -> Iterator[str]:
    means = results.means
    for name, cell in means[means["test"] == "divergent"].groupby("condition", sort=False):
        hierarchical, linear, _ = cell.itertuples()
        yield (
            f"On divergent trials, the {condition_in_words(results.manifest.conditions[name])} "
            f"gave {apa.number(linear.mean)}% linear and "
            f"{apa.number(hierarchical.mean)}% hierarchical answers (n = {linear.runs})."
        )
    taught = (means["study"] == "learning-curve") & (means["measure"] == means["training"])
    for (training, name), curve in means[taught].groupby(["training", "input"]):
        ends = curve.sort_values("train_size").iloc[[0, -1]].drop_duplicates("train_size")
        steps = [f"{apa.number(r.mean)}% after {r.train_size:,} trials" for r in ends.itertuples()]
        yield f"With {training} training and {name} input, accuracy was {apa.listed(steps)}."
