"""The results pages show what their runs say."""

import pandas as pd
import pytest

from benchmarks.seq2seq_results import PAGE, RUNS, filled_in


def test_the_tables_are_those_of_the_listed_runs():
    page, runs = PAGE.read_text("utf-8"), pd.read_csv(RUNS)
    assert filled_in(page, runs) == page
    assert filled_in(page, runs.iloc[1:]) != page


@pytest.mark.slow
def test_the_table_of_word_orders_and_row_lengths_is_that_of_its_runs():
    lines = PAGE.with_name("phrase.md").read_text("utf-8").splitlines()
    runs = pd.read_csv(PAGE.with_name("order-and-length.csv")).query("test == 'divergent'")
    assert runs["folder"].value_counts().tolist() == [20] * 5
    for folder, of_folder in runs.groupby("folder"):
        (line,) = [line for line in lines if line.startswith(f"| `{folder}`")]
        scores = (of_folder[measure] for measure in ("hierarchical", "linear", "absent_correct"))
        assert line.endswith("".join(f" {s.mean():.1f} ({s.std():.1f}) |" for s in scores))
