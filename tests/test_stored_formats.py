"""Folders as each released format wrote them. They are never regenerated."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cogmodel import build_report, load_results, write_report
from simulations.seq2seq import load_model
from tests.experiments_human.web.reports import read

FIXTURES = Path(__file__).with_name("fixtures")


@pytest.mark.parametrize(
    "name",
    [
        "phrase-format-1",
        "seq2seq-format-1",
        "pretrained-format-1",
        "choice-format-1",
        "choice-scoring-2",
        "surprisal-format-1",
        "like-phrase-format-1",
        "like-choice-format-1",
    ],
)
def test_results_score_as_they_did(name):
    stored = pd.read_csv(FIXTURES / name / "summary.csv")
    scored = load_results(FIXTURES / name).summary[list(stored)]
    pd.testing.assert_frame_equal(scored, stored, check_dtype=False, check_exact=False)


@pytest.mark.slow
@pytest.mark.parametrize("task", ["phrase", "choice"])
def test_stored_runs_still_find_their_participants(task):
    folder = FIXTURES / f"like-{task}-format-1"
    agents = build_report([folder, folder / "simulated.csv"]).tables["agents"]
    assert agents["participant"].value_counts().tolist() == [2, 2]


@pytest.mark.slow
def test_lab_files_go_into_a_report(tmp_path):
    write_report([FIXTURES / "phrase-format-1", FIXTURES / "lab-format-1"], out=tmp_path)
    groups = json.loads((tmp_path / "results.json").read_text())["comparison"]["groups"]
    assert [group["n"] for group in groups] == [1, 2]


@pytest.mark.slow
def test_a_lab_session_with_a_questionnaire_goes_into_a_report(tmp_path):
    write_report(FIXTURES / "lab-format-2", out=tmp_path, min_rt=0, group_by="native")
    (age,) = json.loads((tmp_path / "results.json").read_text())["participants"][
        "questionnaire-numbers"
    ]
    assert (age["group"], age["mean"]) == ("native: Yes", 20)


def test_a_table_that_is_open_in_excel_costs_no_other_file(tmp_path, monkeypatch, capsys):
    def replace(self, target, unlocked=Path.replace):
        if target.name == "summary.csv":
            raise PermissionError(13, "Access is denied")
        return unlocked(self, target)

    results = load_results(shutil.copytree(FIXTURES / "phrase-format-1", tmp_path / "results"))
    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr("stimuli.io.writing._PAUSES", ())
    results.save()
    assert "summary.csv is out of date" in capsys.readouterr().err
    assert (results.path / "means.csv").exists()


def test_weights_give_their_stored_outputs():
    results = load_results(FIXTURES / "seq2seq-format-1")
    model, stored = load_model(results.path), results.outputs(*results.manifest.conditions, 1)
    assert list(map(model.answer, stored["input"])) == list(stored["output"])


def test_a_page_that_stored_several_rows_for_a_trial_is_read():
    trials = read([FIXTURES / "web-format-2"]).trials
    words = ["a1", "b1", *(f"{letter}{number}" for letter in "abc" for number in "234")]
    assert sorted(trials["response"]) == sorted(words)
    assert list(trials.query("correct == 0")["response"]) == ["b1"]
