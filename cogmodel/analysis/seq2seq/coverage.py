"""What the scores on a researcher's own data rest on, and why any is missing."""

from collections.abc import Iterator

import pandas as pd

from cogmodel.analysis import apa
from cogmodel.analysis.seq2seq.learning import DID_NOT_LEARN, unlearned
from cogmodel.analysis.seq2seq.tables import RULES, Seq2SeqTables
from stimuli.syntax.coverage import HOW_TO_GET_A_KEY, Coverage

RULES_HEADING = "The rule that gen outputs follow, at the first word where the two rules differ."
RULES_NOTE = "Shares are means over runs. “Linear, full” is the linear rule's whole output."
PERPLEXITY = (
    "Perplexity is per token, end marks included; lower is better. Plain sentences have no target "
    "and no key word, so there is no accuracy: test the model on minimal pairs with `choose`."
)


def rules_table(results: Seq2SeqTables) -> pd.DataFrame:
    """A row per condition whose gen set tells the rules apart: mean shares, and the majority."""
    runs = results.summary.dropna(subset="gen_linear").groupby("condition", sort=False)
    means = runs[[*RULES, "gen_linear_full"]].mean()
    means.columns = pd.Index(["hierarchical", "linear", "other", "linear, full"])
    failures = unlearned(results)
    means["mostly"] = [
        DID_NOT_LEARN if name in failures else _majority(row) for name, row in means.iterrows()
    ]
    return means.reset_index()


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


def _majority(shares: pd.Series) -> str:
    for rule in ("hierarchical", "linear"):
        if shares[rule] > 0.5:
            return rule
    return "neither" if shares["other"] > 0.5 else "mixed"
