import numpy as np
import pandas as pd
import pytest

from cogmodel import load_results, write_report
from cogmodel.runs import choices, surprisals
from cogmodel.runs.surprisals import SentenceScores
from stimuli.reading import read_sentences

ITEMS = pd.DataFrame(
    {
        "sentence": ["Try this.", "The deer ran.", "The deer runs.", "Dogs bark."],
        "condition": ["practice", "$past$", "present", "filler"],
        "critical": ["", "3", "2", ""],
        "regions": ["", "s s v", "s s v", ""],
        "word": ["", "ran", "runs", ""],
    }
)
BITS = [[9, 9], [1, 2, 6], [1, 2, 9], [5, 3]]


def stored(out, runs, items=ITEMS, kind=choices.TRAINED):
    """`runs` has each run's bits by sentence, with a reason in place of a missing one."""
    condition = {"model": "m", "scoring": "Given.", choices.TRAINING_CHECKED: True}
    folder = surprisals.prepare_folder(
        out, read_sentences(items), kind=kind, conditions={"m": condition}, sources={}, hashes={}
    )
    for run, sentences in enumerate(runs, start=1):
        logs = [[b if isinstance(b, str) else -b * np.log(2) for b in bits] for bits in sentences]
        scores = [SentenceScores(w[-1] if isinstance(w[-1], str) else sum(w), w) for w in logs]
        folder.store("m", run, surprisals.record(scores))
    return load_results(out)


def test_a_row_per_word_and_per_sentence_with_the_lists_columns(tmp_path):
    results = stored(tmp_path, [BITS])
    answers = results.answers
    assert list(answers["surprisal"]) == pytest.approx([1, 2, 6, 1, 2, 9, 5, 3])
    assert list(answers["position"]) == [1, 2, 3, 1, 2, 3, 1, 2]
    assert list(answers["from_critical"].dropna()) == [-2, -1, 0, -1, 0, 1]
    assert list(answers.loc[5, ["sentence", "word", "region", "word_in_list"]]) == [
        *("The deer runs.", "runs.", "v", "runs")
    ]
    assert list(results.sentences["words"]) == [3, 3, 2]
    assert np.exp(results.sentences["log_probability"]).tolist() == pytest.approx(
        [2**-9, 2**-12, 2**-8]
    )
    assert len(results.left_out) == 1


def test_means_are_over_what_has_a_score_and_the_rest_is_counted(tmp_path):
    results = stored(tmp_path, [BITS, [], [BITS[0], [3, 4, "of a reason"], *BITS[2:]]])
    summary = results.summary.set_index("condition")
    assert list(summary["surprisal"]) == pytest.approx([16 / 5, 4, 4])
    np.testing.assert_allclose(summary["critical"], [6, 2, np.nan])
    assert list(results.models.loc[0, ["runs", "failed"]]) == [2, 1]
    words, sentences = results.missing
    assert all(part in words for part in ("1 of the 8 words", "1 of 16", "of a reason"))
    assert all(part in sentences for part in ("1 of the 3 sentences", "1 of 6"))


@pytest.mark.slow
def test_the_figure_has_each_conditions_means(tmp_path):
    (axes,) = stored(tmp_path / "a", [BITS]).figure().axes
    drawn = [list(bars.lines[0].get_ydata()) for bars in axes.containers]
    assert drawn == [pytest.approx([1, 2, 6]), pytest.approx([1, 2, 9])]
    (axes,) = stored(tmp_path / "b", [BITS], ITEMS.drop(columns="critical")).figure().axes
    means = [lines.get_segments()[0][0, 0] for lines in axes.collections[1::2]]
    assert means == pytest.approx(-np.log(2) * np.array([9, 12, 8]))


@pytest.mark.slow
@pytest.mark.parametrize("bits", [BITS, [["of a reason"] * len(words) for words in BITS]])
def test_a_folder_makes_its_tables_and_a_report_by_itself(tmp_path, bits):
    results = stored(tmp_path / "runs", [bits])
    results.save()
    assert len(pd.read_csv(tmp_path / "runs" / "answers.csv")) == 8
    write_report(results, out=tmp_path / "report")
    (table,) = (tmp_path / "report").rglob("*surprisal.csv")
    assert list(pd.read_csv(table)["sentences"]) == [1, 1, 1]
