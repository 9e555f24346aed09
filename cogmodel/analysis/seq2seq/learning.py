"""Whether a model learned its task. If not, its gen scores show no preference for a rule."""

import pandas as pd

from cogmodel.analysis.seq2seq.tables import Seq2SeqTables

LEAST_ACCURACY = 0.5
"""Of whole test sentences. McCoy et al. (2020) grey out the gen score of a model below it."""
DID_NOT_LEARN = "did not learn the task"


def accuracy(results: Seq2SeqTables) -> pd.Series:
    """Each run's share of whole sentences right in the test set, or without one in the dev set."""
    runs = results.summary
    return runs["test_full"].fillna(runs["dev_full"]) if "dev_full" in runs else runs["test_full"]


def unlearned(results: Seq2SeqTables) -> dict[str, float]:
    """The conditions whose median run did not learn the task, with that median."""
    medians = accuracy(results).groupby(results.summary["condition"], sort=False).median()
    return medians[medians < LEAST_ACCURACY].to_dict()


def stragglers(results: Seq2SeqTables) -> int:
    """How many runs of the other conditions did not learn it."""
    others = ~results.summary["condition"].isin(unlearned(results))
    return int((accuracy(results)[others] < LEAST_ACCURACY).sum())
