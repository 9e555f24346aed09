"""The report's section on a folder of pretrained models."""

from collections.abc import Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.comparison.groups import ModelGroup
from cogmodel.analysis.measures import PERCENT
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.paradigm import PHRASE
from cogmodel.analysis.pretrained.results import (
    UNABLE,
    PretrainedResults,
    note,
    pretrained_figure,
    summary_table,
)
from cogmodel.analysis.report.document import (
    CaptionedFigure,
    Finding,
    Headline,
    Rank,
    Section,
    Table,
)
from stimuli.languages import ENGLISH
from stimuli.syntax.phenomena import PHENOMENA


def pretrained_sections(
    results: PretrainedResults, number: int, options: Options
) -> Iterator[Section]:
    """Each prompt's control accuracy and preference, and its text."""
    summary = results.judged(options.min_accuracy)
    figure = pretrained_figure(summary, options.min_accuracy)
    conditions = summary.groupby("condition", sort=False)
    prompts = results.prompts.drop_duplicates(["task", "prompt"])
    yield Section(
        f"study-{number}",
        f"Study {number}: pretrained language models",
        blocks=[
            CaptionedFigure("figure", "Each model's answers under each prompt.", figure),
            Table.of_text("scores", note(options.min_accuracy), summary_table(summary), summary),
            Table.of_text(
                "prompts", "Each prompt, on its first item and answer.", prompts, folded=True
            ),
        ],
        findings=[one for _, rows in conditions for one in _findings(rows)],
        results={"conditions": summary},
    )


def pretrained_groups(results: PretrainedResults, options: Options) -> Iterator[ModelGroup]:
    """A prompt that fails the controls is left out, as a participant would be."""
    summary = results.judged(options.min_accuracy)
    able = summary[(summary["task"] == "phrase") & (summary["verdict"] != UNABLE)]
    for name, runs in able.groupby("condition", sort=False):
        passed = results.answers.merge(runs[["condition", "run"]])
        answers = passed[["phrase", "picture", "response"]].astype(str).astype("category")
        answers = answers.assign(participant=passed["run"], trained_on=False)
        label = results.conditions[name].get("label", runs["model"].iloc[0])
        yield ModelGroup(
            paradigm=PHRASE,
            name=name,
            in_words=f"pretrained model {label}",
            label=label,
            taught=False,
            baseline=False,
            answers=answers,
            source=str(results.path),
            is_sample=False,
            language=ENGLISH,
        )


def pretrained_methods(results: PretrainedResults, number: int) -> str:
    """Which models were asked, and how."""
    sources = results.manifest.sources
    sizes = {
        condition["model"]: condition["parameters"] for condition in results.conditions.values()
    }
    models = [
        f"{m} ({n:,} parameters, from {sources[f'weights of {m}']})" for m, n in sizes.items()
    ]
    tasks = set(results.summary["task"])
    sentences = [
        f"Study {number} gave {apa.listed(models)} the items as plain text, without further "
        "training, and took the most probable of the possible answers. Solved examples in a prompt "
        "fitted both rules. A preference is a significant sign test over items."
    ]
    if not results.warnings:
        sentences.append(
            "The probability of an answer that ends in a letter or digit includes that of its "
            "word ending there."
        )
    if "phrase" in tasks:
        length = len(results.answers["picture"].dropna().iloc[0].split())
        sentences.append(
            f"In the phrase task, the prompts were in English, the answers were {length} positions "
            f"and “not there”, and the items were {results.list_in_words}. In "
            "any comparison with people, a model is one observation: the mean of its prompts that "
            "passed the controls, tested over items."
        )
    if papers := sorted({PHENOMENA[task].source for task in tasks - {"phrase"}}):
        sentences.append(
            f"On {results.manifest.settings['sentences']} gen sentences of {apa.listed(papers)}, "
            "the choice was between the outputs of the two rules. On as many controls, it was "
            "between their common output and one that both reject."
        )
    if "passive" in tasks and not results.warnings:
        sentences.append(
            "The linear passive kept the object's noun, in the place of the fronted one, so that "
            "both choices had one length."
        )
    return " ".join([*sentences, *results.warnings])


def _findings(prompts: pd.DataFrame) -> Iterator[Finding]:
    """On one model and task."""
    first, able = prompts.iloc[0], prompts[prompts["verdict"] != UNABLE]
    model = f"On the {first.task} task, {first.model}"
    if able.empty:
        yield Headline(
            Rank.RESULT, f"{model} failed the controls, so its answers show no preference."
        )
        yield (
            f"{model} failed the controls under every prompt (at best "
            f"{apa.number(prompts['control_accuracy'].max())}% right), so its answers cannot be "
            "read as a preference."
        )
        return
    span = PERCENT.roughly(able["hierarchical"])
    yield Headline(Rank.RESULT, f"{model} gave {span} hierarchical answers.")
    parts = [
        f"{apa.number(row.hierarchical)}% hierarchical and {apa.number(row.linear)}% linear "
        f"answers under the prompt “{row.prompt}” ({row.verdict})"
        for row in able.itertuples()
    ]
    passed = f"{len(able)} of {len(prompts)} prompts" if len(prompts) > 1 else "its prompt"
    yield f"{model} passed the controls under {passed}, and gave {apa.listed(parts)}."
