import re

import numpy as np
import pandas as pd
import pytest

from cogmodel import load_results
from cogmodel.analysis.choice.baselines import on_length
from cogmodel.analysis.choice.sections import choice_methods
from cogmodel.runs import choices
from stimuli.choice import BUILT_IN_LISTS, read_list
from tests.cogmodel.analysis.studies import stored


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


def test_answers_that_some_runs_lack_are_left_out_and_counted(tmp_path):
    rows = ["A,is,are,a,", "B,is,are,a,"]
    results = results_for(tmp_path, rows, [[0.9, np.nan], [0.8, 0.1]])
    (row,) = results.summary.itertuples()
    assert (row.items, row.missing, row.runs) == (1.5, 0.5, 2)
    assert (row.target, row.chosen) == pytest.approx((60, 200 / 3))
    assert "1 of 4 answers" in choice_methods(results, 1)


@pytest.mark.parametrize(
    ("pairs", "score"),
    [
        ([("ran", "ran it"), ("sat", "sat it down"), ("he ate", "ate"), ("is", "are")], 62.5),
        ([("猫がいる", "猫いる"), ("犬がいる", "犬いる")], 0.0),
        ([("is", "are"), ("is", "are"), ("are", "is")], None),
        ([("dogs do", "do dogs"), ("a cat", "a bat")], None),
    ],
)
def test_how_well_length_alone_would_score(pairs, score):
    findings = list(on_length(pd.DataFrame(pairs, columns=["target", "rival"])))
    expected = [] if score is None else [score, 100 - score]
    assert list(map(float, re.findall(r"([\d.]+)%", str(findings)))) == expected


@pytest.mark.parametrize("name", BUILT_IN_LISTS)
def test_built_in_choices_are_matched_in_length(name):
    items = read_list(name)
    assert all(len(item.target.split()) == len(item.rival.split()) for item in items)
    assert not list(on_length(pd.DataFrame([i.cells for i in items if not i.is_control])))


def test_runs_whose_training_set_is_unknown_are_named(tmp_path):
    results = results_for(tmp_path, ["A,is,are,a,"], [[0.9]])
    assert len(results.missing) == 1
    results.conditions["model"][choices.TRAINING_CHECKED] = True
    assert results.missing == []
