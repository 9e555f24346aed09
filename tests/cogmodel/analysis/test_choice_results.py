import numpy as np
import pytest

from cogmodel import load_results
from cogmodel.analysis.choice.sections import choice_methods
from cogmodel.runs import choices
from tests.cogmodel.analysis.test_choice_report import stored


def results_for(tmp_path, rows, runs):
    (tmp_path / "items.csv").write_text("\n".join(["context,target,rival,condition,Phase", *rows]))
    p_target = {"model": np.array(runs)}
    return load_results(stored(tmp_path / "out", tmp_path / "items.csv", choices.TRAINED, p_target))


def test_a_labs_practice_items_are_left_out_and_counted(tmp_path):
    rows = ["P,is,are,Practice,", "A,is,are,a,main", "Q,is,are,a,practice", "B,is,are,b,main"]
    results = results_for(tmp_path, rows, [[0.1, 0.8, 0.2, 0.6], [0.1, 0.9, 0.2, 0.7]])
    assert [item.context for item in results.items] == ["A", "B"]
    assert list(results.answers["context"]) == ["A", "B", "A", "B"]
    assert list(results.summary["condition"]) == ["a", "b"]
    assert list(results.summary["target"]) == pytest.approx([85, 65])
    assert "Left out: 2 items for practice." in str(results)
    assert "Left out: 2 items for practice." in choice_methods(results, 1)


def test_practice_items_can_be_scored_on_their_own(tmp_path):
    results = results_for(tmp_path, ["P,is,are,practice,"], [[0.1]])
    assert (list(results.summary["condition"]), results.left_out) == (["practice"], [])
