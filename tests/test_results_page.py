"""The page on McCoy et al. shows what its runs say."""

import pandas as pd

from benchmarks.seq2seq_results import PAGE, RUNS, filled_in


def test_the_tables_are_those_of_the_listed_runs():
    page, runs = PAGE.read_text("utf-8"), pd.read_csv(RUNS)
    assert filled_in(page, runs) == page
    assert filled_in(page, runs.iloc[1:]) != page
