"""The report's sections on a folder of seq2seq simulations."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations
from string import digits

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import CaptionedFigure, Headline, Rank, Section, Table
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.seq2seq import dose
from cogmodel.analysis.seq2seq.coverage import (
    RULES_HEADING,
    RULES_NOTE,
    coverage_notes,
    rules_table,
)
from cogmodel.analysis.seq2seq.figures import curves_figure
from cogmodel.analysis.seq2seq.learning import DID_NOT_LEARN, unlearned
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.analysis.seq2seq.text import (
    HEADINGS,
    key_notes,
    learning_notes,
    medians_heading,
    medians_table,
    model_name,
    notes,
    rules_text,
)
from cogmodel.analysis.stats.groups import compare_groups
from cogmodel.models.architecture import GIVEN_THE_TREE
from stimuli.syntax.phenomena import ERROR_TABLES, TREE_CONTROLS
from stimuli.syntax.tasks import TASKS


def seq2seq_sections(results: Seq2SeqResults, number: int, options: Options) -> Iterator[Section]:
    """The folder's medians, curves, errors and examples, then a comparison within each task."""
    name, medians = f"study-{number}", medians_table(results, intervals=True)
    heading = f"{medians_heading(results)}, with 95% intervals from six runs on."
    caption = " ".join([heading, *key_notes(results), *notes(results), *learning_notes(results)])
    plain = all(map(results.is_plain, results.summary["task"].unique()))
    measure = "perplexity" if plain else "accuracy"
    yield Section(
        name,
        f"Study {number}: learning to {'predict' if plain else 'transform'} sentences",
        blocks=[
            CaptionedFigure("scores", f"{measure.capitalize()} of each run.", results.figure()),
            Table.of_text("medians", caption, medians),
            *_dose_figure(results),
            *_rules_table(results),
            CaptionedFigure(
                "curves",
                "Learning curves, a line per run. The gen set never decides when a run stops.",
                curves_figure(results),
            ),
            *_error_tables(results),
            *_examples_table(results),
        ],
        findings=[
            *_headlines(results),
            *_own_headlines(results),
            *(Headline(Rank.WARNING, note) for note in learning_notes(results)),
            *_findings(results),
            *coverage_notes(results),
            *(n for n in notes(results) if n.startswith(("*", *digits))),
        ],
        results={"conditions": results.medians},
    )
    scored = results.summary.dropna(subset="gen_key")
    for task, runs in scored.groupby(scored["task"].map(_phenomenon), sort=False):
        if runs["condition"].nunique() > 1:
            named = _named(runs, results)
            labels = named["model"]
            if named["task"].nunique() > 1:
                labels = named["task"] + ": " + labels
            scores = pd.DataFrame({"group": labels, "score": 100 * runs["gen_key"]})
            pairs = list(combinations(scores["group"].unique(), 2))
            tests = compare_groups(
                scores, pairs, margin=options.margin, seed=options.seed, test=options.test
            )
            failures = list(labels[runs["condition"].isin(unlearned(results))].unique())
            subject = f"models' gen accuracies on {task}"
            section = group_tests.section(
                f"{name}-{task}",
                f"Study {number} across architectures: {task}",
                f"The score is gen accuracy on the key word, in percent.{_star(runs, results)}"
                + (f" {apa.listed(failures)} {DID_NOT_LEARN}." if failures else ""),
                tests,
                options.margin,
                [group_tests.omnibus_sentence(tests, subject)],
            )
            yield replace(section, folded=True)


def _phenomenon(task: str) -> str:
    """Tasks that leave the same rule open ask the same question of a model, and are compared."""
    return TASKS[task].family if task in TASKS and TASKS[task].source.ambiguous else task


def _named(table: pd.DataFrame, results: Seq2SeqResults) -> pd.DataFrame:
    """A table with the task and model in words, in place of the condition's name."""
    conditions = [results.conditions[name] for name in table["condition"]]
    words = {"task": [c["task"] for c in conditions], "model": list(map(model_name, conditions))}
    rest = table.drop(columns=["condition", "task"], errors="ignore")
    return pd.DataFrame(words, index=table.index).join(rest)


def _learned(table: pd.DataFrame, results: Seq2SeqResults) -> pd.DataFrame:
    """The rows of the conditions whose gen scores can show a preference for a rule."""
    return table[~table["condition"].isin(unlearned(results))]


def _star(table: pd.DataFrame, results: Seq2SeqResults) -> str:
    starred = any("*" in model for model in _named(table, results)["model"])
    return f" * {GIVEN_THE_TREE}" if starred else ""


def _dose_figure(results: Seq2SeqResults) -> Iterator[CaptionedFigure]:
    if models := dose.sweeps(results):
        yield CaptionedFigure("dose", dose.CAPTION, dose.dose_figure(models))


def _rules_table(results: Seq2SeqResults) -> Iterator[Table]:
    if len(rules := rules_text(results)):
        caption = f"{RULES_HEADING} {RULES_NOTE}{_star(rules_table(results), results)}"
        yield Table.of_text(
            "rules", caption, rules, folded=not any(map(results.is_own, rules["task"]))
        )


def _examples_table(results: Seq2SeqResults) -> Iterator[Table]:
    if len(examples := results.examples):
        caption = f"Gen outputs of each condition's median run.{_star(examples, results)}"
        yield Table.of_text("examples", caption, _named(examples, results), folded=True)


def _error_tables(results: Seq2SeqResults) -> Iterator[Table]:
    for name, cells in results.errors.groupby("table", sort=False):
        heading, caption = ERROR_TABLES[name].row_heading, ERROR_TABLES[name].caption
        cells = cells.assign(row=cells["row"].str.replace("_", " "))
        wide = cells.pivot_table("share", ["condition", "row"], "column", sort=False)
        text = wide.map(apa.number, digits=2).reset_index().rename(columns={"row": heading})
        yield Table.of_text(
            name.replace(" ", "-"),
            f"{caption} Shares are means over runs.{_star(cells, results)}",
            _named(text.drop(columns="", errors="ignore"), results),
            folded=True,
        )


def _headlines(results: Seq2SeqResults) -> Iterator[Headline]:
    medians = _named(_learned(results.medians, results), results)
    medians = medians.query("runs > 0 and measure == 'gen_key'")
    for task, own in medians.groupby("task", sort=False):
        ends = own.sort_values("median").iloc[[0, -1]].drop_duplicates("model")
        scores = [f"{apa.percent(100 * row.median)} for {row.model}" for row in ends.itertuples()]
        span = f"from {scores[0]} to {scores[1]}" if len(scores) > 1 else scores[0]
        part = ""
        if results.is_own(task) and (known := results.coverage(task)).with_key < known.sentences:
            part = f" That word is known for only {known.with_key:,} of {known.sentences:,}."
        yield Headline(
            Rank.RESULT,
            f"On the withheld sentences of the task “{task}”, median accuracy on the word that "
            f"tells the rules apart was {span}.{part}",
        )
    if results.summary["given_target_tree"].any():
        yield Headline(Rank.DETAIL, f"* {GIVEN_THE_TREE}")


def _own_headlines(results: Seq2SeqResults) -> Iterator[Headline]:
    """Which rule each model of own data follows; or else the score that its task does have."""
    for row in _named(_learned(rules_table(results), results), results).itertuples():
        if results.is_own(row.task):
            known, which = results.coverage(row.task), "the"
            if known.with_rules < known.sentences:
                which = f"{known.with_rules:,} of the"
            yield Headline(
                Rank.RESULT,
                f"On {which} {known.sentences:,} withheld sentences of "
                f"“{row.task}”, {row.model} followed the hierarchical rule in "
                f"{apa.percent(100 * row.hierarchical)}, the linear rule in "
                f"{apa.percent(100 * row.linear)} and neither in {apa.percent(100 * row.other)}.",
            )
    for task, own in _named(results.medians, results).query("runs > 0").groupby("task", sort=False):
        if "gen_key" in set(own["measure"]):
            continue
        lacks = "has no word that is known to tell two rules apart"
        if results.is_plain(task):
            lacks = "is plain sentences, on which rules are told apart only by minimal pairs"
        for model, rows in own.groupby("model", sort=False):
            scores = [f"{row.median:.2f} ({HEADINGS[row.measure]})" for row in rows.itertuples()]
            yield Headline(
                Rank.RESULT,
                f"The task “{task}” {lacks}. {model} had a median of {apa.listed(scores)}.",
            )


def _control_findings(task: str, medians: pd.DataFrame) -> Iterator[str]:
    for model, rows in medians.groupby("model", sort=False):
        median = dict(zip(rows["measure"], rows["median"], strict=True))
        if "control_full" not in median:
            continue
        sentences = [
            f"On {task}, {model} got a median of {median['gen_full']:.2f} of whole gen sentences "
            f"right if given their tree, and {median['control_full']:.2f} if given the tree of the "
            "linear rule's output."
        ]
        for control in TREE_CONTROLS.values():
            if control.measure in median:
                share = median[control.measure]
                sentences.append(f"It then wrote the whole {control.rule} output in {share:.2f}.")
                sentences.append(control.caveat)
        yield " ".join(sentences)


def _findings(results: Seq2SeqResults) -> Iterator[str]:
    medians = _named(results.medians, results).query("runs > 0")
    learned = _learned(results.medians, results)
    for task, own in medians.groupby("task", sort=False):
        split = "test" if "test" in results.splits(task) else "dev"
        test = own[own["measure"] == f"{split}_full"].set_index("model")["median"]
        gen = own[(own["measure"] == "gen_key") & own.index.isin(learned.index)]
        gen = gen.sort_values("median", ascending=False)
        yield from _control_findings(str(task), own)
        if gen.empty:
            continue
        for place, row in enumerate(gen.iloc[[0, -1]].drop_duplicates("model").itertuples()):
            alone = len(gen) > 1 and int((gen["median"] == row.median).sum()) == 1
            rank = f", the {('highest', 'lowest')[place]} of {len(gen)} models" if alone else ""
            if rank and len(gen) < len(test):
                rank += " that learned the task"
            published = "" if pd.isna(row.published) else f"; published: {row.published:.2f}"
            yield (
                f"On {task}, {row.model} had a median gen accuracy of {row.median:.2f}{rank} "
                f"(n = {row.runs}{published}), and a {split} accuracy of {test[row.model]:.2f}."
            )
