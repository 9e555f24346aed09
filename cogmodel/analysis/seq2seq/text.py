"""Seq2seq results in words."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.seq2seq.tables import DID_NOT_LEARN, LEAST_ACCURACY, Seq2SeqTables
from cogmodel.models.architecture import GIVEN_THE_TREE, LM, OWN, TREE
from stimuli.syntax.coverage import HOW_TO_GET_A_KEY, Coverage
from stimuli.syntax.phenomena import TREE_CONTROLS
from stimuli.syntax.phenomena.base import Phenomenon
from stimuli.syntax.tasks import TASKS, built_in_name

HEADINGS = {
    "dev_full": "dev, full",
    "test_full": "test, full",
    "gen_key": "gen, key word",
    "gen_linear": "gen, linear",
    "gen_full": "gen, full",
    "control_key": "control, key word",
    "control_full": "control, full",
    **{control.measure: f"control, {control.rule}" for control in TREE_CONTROLS.values()},
    "dev_perplexity": "dev, perplexity",
    "test_perplexity": "test, perplexity",
    "gen_perplexity": "gen, perplexity",
}
RULES_HEADING = "The rule that gen outputs follow, at the first word where the two rules differ."
RULES_NOTE = "Shares are means over runs. “Linear, full” is the linear rule's whole output."
PERPLEXITY = (
    "Perplexity is per token, end marks included; lower is better. Plain sentences have no target "
    "and no key word, so there is no accuracy: test the model on minimal pairs with `choose`."
)
CONTROL = (
    "Control: the decoder is given the tree of the linear rule's output instead, and is scored "
    "against the target and against that output."
)


def model_name(condition: dict[str, Any]) -> str:
    """``GRU with location attention``. A star marks a decoder that is given the target's tree."""
    encoder, decoder = condition["encoder"], condition["decoder"]
    units = encoder if encoder == decoder != TREE else f"{encoder} to {decoder}"
    if condition["objective"] == LM:
        units = f"{decoder} language model"
    star = "*" if decoder == TREE else ""
    if "label" in condition:
        return condition["label"] + star
    parts = [units.replace(OWN, "own ") + star]
    if condition["attention"] != "none":
        parts.append(f"with {condition['attention']} attention")
    if condition["parse_strategy"] != "correct":
        parts.append("(right-branching)")
    details = []
    if condition["lr"] != 0.001:
        details.append(f"rate {condition['lr']:g}")
    if condition["layers"] > 1:
        details.append(f"{condition['layers']} layers")
    if condition["hidden_size"] != 256:
        details.append(f"{condition['hidden_size']} units")
    if condition["updates"]:
        details.append(f"{condition['updates']:,} updates")
    if share := condition.get("unambiguous_share"):
        details.append(f"{share_in_percent(share)} unambiguous")
    if condition.get("precision", "float32") != "float32":
        details.append(condition["precision"])
    if details:
        parts.append(f"({', '.join(details)})")
    return " ".join(parts)


def named(table: pd.DataFrame, results: Seq2SeqTables) -> pd.DataFrame:
    """A table with the task and model in words, in place of the condition's name."""
    conditions = [results.conditions[name] for name in table["condition"]]
    words = {"task": [c["task"] for c in conditions], "model": list(map(model_name, conditions))}
    rest = table.drop(columns=["condition", "task"], errors="ignore")
    return pd.DataFrame(words, index=table.index).join(rest)


def share_in_percent(share: float) -> str:
    """``0.1%``"""
    return f"{100 * share:.8g}%"


def medians_table(results: Seq2SeqTables, *, intervals: bool) -> pd.DataFrame:
    """A row of text per condition, with each published median in parentheses."""
    rows = []
    for name, own in results.medians.groupby("condition", sort=False):
        condition = results.conditions[name]
        row = {"task": condition["task"], "model": model_name(condition), "runs": own["runs"].max()}
        for cell in own.itertuples():
            not_scored = cell.runs == 0 and row["runs"] > 0
            parts = ["not scored" if not_scored else apa.number(cell.median, 2)]
            if intervals and pd.notna(cell.low):
                parts.append(apa.interval(cell.low, cell.high, 2))
            if pd.notna(cell.published):
                parts.append(f"({cell.published:.2f})")
            row[HEADINGS[cell.measure]] = " ".join(parts)
        rows.append(row)
    table = pd.DataFrame(rows).fillna("")
    shown = [h for m, h in HEADINGS.items() if h in table and m != "gen_linear"]  # in `rules_text`
    return table[["task", "model", "runs", *shown]]


def medians_heading(results: Seq2SeqTables) -> str:
    """``Median accuracy``"""
    plain = results.medians["measure"].str.endswith("perplexity")
    if plain.all():
        return "Median perplexity"
    return "Median accuracy or perplexity" if plain.any() else "Median accuracy"


def rules_text(results: Seq2SeqTables) -> pd.DataFrame:
    """A row of text per condition with the shares of the two rules, if they are known."""
    shares = results.rules.select_dtypes("number").map(apa.number, digits=2)
    return named(results.rules.assign(**shares), results)


def phenomena_of(results: Seq2SeqTables) -> list[Phenomenon]:
    """Those on which the folder's generated tasks are scored."""
    tasks = filter(None, map(built_in_name, results.summary["task"].unique()))
    return list(dict.fromkeys(TASKS[task].source.phenomenon for task in tasks))


def key_notes(results: Seq2SeqTables) -> Iterator[str]:
    """What the key word is. For own data, also for how many sentences it is known."""
    if phenomena := phenomena_of(results):
        yield f"The key word is {', or '.join(p.key_word for p in phenomena)}."
    yield from coverage_notes(results)


def coverage_notes(results: Seq2SeqTables) -> Iterator[str]:
    """A sentence for each score of an own task: how many sentences it has, or why none."""
    tasks = [task for task in results.summary["task"].unique() if results.is_own(task)]
    if any(map(results.is_plain, tasks)):
        yield PERPLEXITY
    for task in tasks:
        if results.is_plain(task):
            continue
        splits = results.splits(task)
        if "test" not in splits:
            yield f"{task} has no test set, so the dev set is shown, on which runs were checked."
        if "gen" not in splits:
            yield f"{task} has no gen set, so it has no gen scores."
            continue
        yield f"{task}: {' '.join(_notes(results, task, results.coverage(task)))}"


def _notes(results: Seq2SeqTables, task: str, coverage: Coverage) -> Iterator[str]:
    runs = results.summary[results.summary["task"] == task]
    yield coverage.key_sentence("gen sentences")
    if not coverage.with_key:
        yield f"{HOW_TO_GET_A_KEY} Then repeat the command: stored runs are only scored again."
    elif coverage.with_key < coverage.sentences and runs["gen_key"].notna().any():
        yield coverage.bounds_sentence(runs["gen_key"].min(), runs["gen_key"].max())
    yield from coverage.rule_sentences("gen sentences")
    curves = results.curves[results.curves["condition"].isin(runs["condition"])]
    lacking = curves[curves["gen_key"].isna()].drop_duplicates(["condition", "run"])
    if coverage.with_key and len(lacking):
        yield (
            f"The learning curves of {apa.counted(len(lacking), 'run')} lack the key word, since "
            "this one was not what training recorded."
        )


def control_caveats(results: Seq2SeqTables) -> list[str]:
    """What the trees alone decide in each tree control that a run has."""
    return [c.caveat for c in TREE_CONTROLS.values() if results.summary[c.measure].notna().any()]


def learning_notes(results: Seq2SeqTables) -> Iterator[str]:
    """For each task, the models that did not learn it."""
    failures: dict[str, list[str]] = {}
    for name, median in results.unlearned.items():
        condition = results.conditions[name]
        model = f"{model_name(condition)} ({apa.percent(100 * median)})"
        failures.setdefault(condition["task"], []).append(model)
    for task, models in failures.items():
        whose = "its" if len(models) == 1 else "their"
        split = "test" if "test" in results.splits(task) else "dev"
        sentence = (
            f"On “{task}”, {apa.listed(models)} got under {LEAST_ACCURACY:.0%} of the {split} "
            f"sentences right and so {DID_NOT_LEARN}"
        )
        has_gen = "gen" in results.splits(task)
        yield sentence + (
            f": {whose} gen scores show no preference for a rule." if has_gen else "."
        )


def notes(results: Seq2SeqTables) -> Iterator[str]:
    """What a reader must know beside the scores."""
    outcomes = results.summary["outcome"]
    if results.medians["published"].notna().any():
        source = results.manifest.published[0]["source"]
        yield f"In parentheses: the medians of {source}, over 100 runs of their full protocol."
    if results.summary["given_target_tree"].any():
        yield f"* {GIVEN_THE_TREE}"
    if results.summary["control_full"].notna().any():
        yield CONTROL
    yield from control_caveats(results)
    if count := results.unlearned_runs:
        yield (
            f"{apa.counted(count, 'run')} stayed under {LEAST_ACCURACY:.0%} of sentences right "
            "where the model's median run learned the task. The scores include them."
        )
    if cut := int((outcomes == "max_updates").sum()):
        yield f"{apa.counted(cut, 'run')} stopped at the limit on updates, not by the paper's rule."
    if failed := int((outcomes == "failed").sum()):
        yield f"{apa.counted(failed, 'run')} failed with a loss that was not a number."


def describe(results: Seq2SeqTables) -> list[str | pd.DataFrame]:
    """The medians beside the published ones."""
    table, rules = medians_table(results, intervals=False), rules_text(results)
    parts: list[str | pd.DataFrame] = [f"{medians_heading(results)} over runs.", "", table, ""]
    if any(map(results.is_own, rules["task"])):
        parts += [RULES_HEADING, "", rules, "", RULES_NOTE]
    return [*parts, *learning_notes(results), *key_notes(results), *notes(results)]
