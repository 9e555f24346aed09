import json
from pathlib import Path

import pandas as pd
import pytest

from cogmodel import load_results, write_report
from cogmodel.__main__ import main
from simulations.phrase import simulate
from stimuli.phrase.trials import answer_text
from tests.experiments_human.desktop import run_whole_session

FIXTURES = Path(__file__).with_name("fixtures")


def test_real_sessions_and_a_simulation_make_a_report(tmp_path):
    run_whole_session(tmp_path / "lab", "007", language="nl")
    run_whole_session(tmp_path / "lab", "P2", answer=lambda trial, _: answer_text(trial.linear))
    simulate("ambiguous", runs=3, updates=300, out=tmp_path / "models", quiet=True)
    paths = [str(tmp_path / name) for name in ("lab", "models")]
    assert main(["report", *paths, "--out", str(tmp_path / "report")]) == 0

    agents = pd.read_csv(tmp_path / "report" / "agents.csv", dtype={"participant": str})
    people = agents.query("group == 'human'")
    assert people[["participant", "hierarchical", "linear", "excluded"]].to_numpy().tolist() == [
        ["007", 100, 0, False],
        ["P2", 0, 100, False],
    ]
    assert list(agents["trials"]) == [6] * 5


def test_files_of_format_1_still_open(tmp_path):
    folder = FIXTURES / "phrase-format-1"
    stored = pd.read_csv(folder / "summary.csv")
    for column in ("hierarchical", "linear", "absent_correct"):
        assert list(load_results(folder).summary[column]) == pytest.approx(list(stored[column]))
    write_report([folder, FIXTURES / "lab-format-1"], out=tmp_path)
    groups = json.loads((tmp_path / "results.json").read_text())["comparison"]["groups"]
    assert [group["n"] for group in groups] == [1, 2]
