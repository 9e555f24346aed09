import pandas as pd

from cogmodel.__main__ import main
from simulations.phrase import simulate
from stimuli.phrase.trials import answer_text
from tests.experiments_human.desktop import run_whole_session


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
