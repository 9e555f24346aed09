"""A tree decoder's second test, with the linear rule's trees."""

import pandas as pd
import pyarrow.parquet as pq
import pytest

from cogmodel import load_results
from cogmodel.analysis.seq2seq.results import Seq2SeqResults
from cogmodel.runs.folder import run_file
from cogmodel.seq2seq.corpus import Corpus
from simulations.seq2seq import load_model, simulate
from stimuli.syntax import SPLITS, Sizes, generate

PASSIVE = "the yak near my newts amused her zebra . passiv"
MOVE_OBJECT = "her zebra was amused by the yak near my newts ."
MOVE_SECOND = "my newts were amused by the yak ."
QUESTION = "my yak that does read doesn't wait . quest\tdoesn't my yak that does read wait ?"
MOVE_FIRST = "does my yak that read doesn't wait ?"


@pytest.fixture(autouse=True)
def no_figures(monkeypatch):
    """Drawing them would take most of the time."""
    monkeypatch.setattr(Seq2SeqResults, "figures", lambda _: {})


def trained_on(folder, line):
    for split in SPLITS:
        (folder / f"mine.{split}").write_text(line, encoding="utf-8")
    small = {"hidden_size": 4, "updates": 1, "engine": "torch", "device": "cpu", "quiet": True}
    return simulate(data=folder / "mine", decoder="Tree", out=folder / "out", **small)


def with_control_output(results, output):
    file = run_file(results.path, results.summary["condition"][0], 1)
    table = pq.read_table(file)
    place = table.column_names.index("control_output")
    pq.write_table(table.set_column(place, "control_output", [[None, output]]), file)
    return load_results(results.path)


@pytest.mark.parametrize(
    ("task", "has_one"),
    [
        ("passive", True),
        ("passive_object", True),
        ("passive_second", False),
        ("question_tense_subject", True),
        ("question_main_tense", False),
    ],
)
def test_there_is_a_control_where_the_linear_rule_has_other_trees(task, has_one):
    corpus = Corpus(generate(task, sizes=Sizes(5, 2, 40, 5)), (None, "correct"))
    assert (corpus.control is not None) == has_one


def test_a_passive_is_given_the_move_second_tree_even_if_a_word_of_it_is_unknown(tmp_path):
    results = trained_on(tmp_path, f"{PASSIVE}\t{MOVE_OBJECT}")
    stored = results.outputs(results.summary["condition"][0], 1)["control_output"].iloc[-1]
    assert len(stored.split()) == len(MOVE_SECOND.split())
    pair = pd.DataFrame({"input": [PASSIVE], "target": [MOVE_OBJECT]})
    model = load_model(results, engine="torch")
    assert list(model.evaluate(pair, move_first_tree=True)["output"]) == [stored]

    linear = with_control_output(results, MOVE_SECOND)
    scores = linear.summary.filter(like="control_").dropna(axis="columns").iloc[0]
    assert scores.to_dict() == {"control_key": 0, "control_full": 0, "control_move_second": 1}
    assert "allows no fully right answer" in str(linear)


def test_move_first_is_not_replaced_by_the_linear_rule_of_a_gen_file(tmp_path):
    results = trained_on(tmp_path, f"{QUESTION}\twait my yak that does read doesn't ?")
    assert with_control_output(results, MOVE_FIRST).summary["control_move_first"][0] == 1
