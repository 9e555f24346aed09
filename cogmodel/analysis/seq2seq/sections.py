"""The report's sections on a folder of seq2seq simulations."""

from collections.abc import Iterator
from string import digits

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.options import Options
from cogmodel.analysis.report.document import Block, CaptionedFigure, Headline, Rank, Section, Table
from cogmodel.analysis.sections import group_tests
from cogmodel.analysis.sections.between_runs import compare_runs, runs_section
from cogmodel.analysis.seq2seq import text
from cogmodel.analysis.seq2seq.figures import curves_figure, dose_figure, sweeps
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.analysis.seq2seq.tables import DID_NOT_LEARN
from cogmodel.analysis.seq2seq.text import named
from cogmodel.models.architecture import GIVEN_THE_TREE
from stimuli.syntax.phenomena import ERROR_TABLES, TREE_CONTROLS
from stimuli.syntax.tasks import TASKS

_DOSE = (
    "Accuracy by the share of training sentences that tell the two rules apart. Dots are runs, and "
    "lines join their medians. The shares are evenly spaced, whatever their values. The test and "
    "gen sets are the same at every share, and none of their inputs is trained on."
)
_CURVES = "Learning curves, a line per run. The gen set never decides when a run stops."


def seq2seq_sections(results: Seq2SeqResults, number: int, options: Options) -> Iterator[Section]:
    """The folder's medians, curves, errors and examples, then a comparison within each task."""
    plain = all(map(results.is_plain, results.summary["task"].unique()))
    scores = f"{'Perplexity' if plain else 'Accuracy'} of each run."
    yield Section(
        f"study-{number}",
        f"Study {number}: learning to {'predict' if plain else 'transform'} sentences",
        blocks=[CaptionedFigure("scores", scores, results.figure()), *_blocks(results)],
        findings=[
            *_headlines(results),
            *_own_headlines(results),
            *(Headline(Rank.WARNING, note) for note in text.learning_notes(results)),
            *_findings(results),
            *text.coverage_notes(results),
            *(note for note in text.notes(results) if note.startswith(("*", *digits))),
        ],
        results={"conditions": results.medians},
    )
    scored = results.summary.dropna(subset="gen_key")
    for task, runs in scored.groupby(scored["task"].map(_phenomenon), sort=False):
        if runs["condition"].nunique() < 2:
            continue
        models = named(runs, results)["model"]
        if runs["task"].nunique() > 1:
            models = runs["task"] + ": " + models
        tests = compare_runs(models, 100 * runs["gen_key"], options)
        failures = list(models[runs["condition"].isin(results.unlearned)].unique())
        yield runs_section(
            f"study-{number}-{task}",
            f"Study {number} across architectures: {task}",
            f"The score is gen accuracy on the key word, in percent.{_star(runs, results)}"
            + (f" {apa.listed(failures)} {DID_NOT_LEARN}." if failures else ""),
            [group_tests.omnibus_sentence(tests, f"models' gen accuracies on {task}")],
            tests,
            options,
        )


def _phenomenon(task: str) -> str:
    """Tasks that leave the same rule open ask the same question of a model, and are compared."""
    return TASKS[task].family if task in TASKS and TASKS[task].source.ambiguous else task


def _learned(table: pd.DataFrame, results: Seq2SeqResults) -> pd.DataFrame:
    """The rows of the conditions whose gen scores can show a preference for a rule."""
    return table[~table["condition"].isin(results.unlearned)]


def _star(table: pd.DataFrame, results: Seq2SeqResults) -> str:
    starred = any("*" in model for model in named(table, results)["model"])
    return f" * {GIVEN_THE_TREE}" if starred else ""


def _blocks(results: Seq2SeqResults) -> Iterator[Block]:
    heading = f"{text.medians_heading(results)}, with 95% intervals from six runs on."
    notes = [*text.key_notes(results), *text.notes(results), *text.learning_notes(results)]
    medians = text.medians_table(results, intervals=True)
    yield Table.of_text("medians", " ".join([heading, *notes]), medians, results.medians)
    if sweeps(results):
        yield CaptionedFigure("dose", _DOSE, dose_figure(results))
    if len(rules := text.rules_text(results)):
        caption = f"{text.RULES_HEADING} {text.RULES_NOTE}{_star(results.rules, results)}"
        own_data = any(map(results.is_own, rules["task"]))
        yield Table.of_text(
            "rules", caption, rules, named(results.rules, results), folded=not own_data
        )
    yield CaptionedFigure("curves", _CURVES, curves_figure(results))
    yield from _error_tables(results)
    if len(examples := results.examples):
        caption = f"Gen outputs of each condition's median run.{_star(examples, results)}"
        yield Table.of_text("examples", caption, named(examples, results), folded=True)


def _error_tables(results: Seq2SeqResults) -> Iterator[Table]:
    for name, cells in results.errors.groupby("table", sort=False):
        heading, caption = ERROR_TABLES[name].row_heading, ERROR_TABLES[name].caption
        cells = cells.assign(row=cells["row"].str.replace("_", " "))
        wide = cells.pivot_table("share", ["condition", "row"], "column", sort=False)
        shown = wide.map(apa.number, digits=2).reset_index().rename(columns={"row": heading})
        yield Table.of_text(
            name.replace(" ", "-"),
            f"{caption} Shares are means over runs.{_star(cells, results)}",
            named(shown.drop(columns="", errors="ignore"), results),
            named(cells.drop(columns="table"), results),
            folded=True,
        )


def _headlines(results: Seq2SeqResults) -> Iterator[Headline]:
    medians = named(_learned(results.medians, results), results)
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
    for row in named(_learned(results.rules, results), results).itertuples():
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
    for task, own in named(results.medians, results).query("runs > 0").groupby("task", sort=False):
        if "gen_key" in set(own["measure"]):
            continue
        lacks = "has no word that is known to tell two rules apart"
        if results.is_plain(task):
            lacks = "is plain sentences, on which rules are told apart only by minimal pairs"
        for model, rows in own.groupby("model", sort=False):
            scores = [
                f"{row.median:.2f} ({text.HEADINGS[row.measure]})" for row in rows.itertuples()
            ]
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
    medians = named(results.medians, results).query("runs > 0")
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
