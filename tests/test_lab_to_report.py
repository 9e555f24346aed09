import json

import pandas as pd
import pytest

from cogmodel.__main__ import main
from simulations.phrase import simulate
from stimuli.phrase.trials import answer_text
from tests.experiments_human.desktop import open_desktop, run_whole_session, sit_through_choices
from tests.experiments_human.people import QUESTIONS, QUICK, agreement_items, write_study

pytestmark = pytest.mark.slow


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


def test_a_word_by_word_study_on_two_lists_meets_a_pretrained_model(tmp_path):
    pytest.importorskip("transformers", reason="needs the lm extra")
    from simulations.pretrained.__main__ import main as pretrained

    settings = "".join(f"{name} = {value}\n" for name, value in QUICK.items())
    settings += 'mode = "choice"\npresentation = "word-by-word"\n'
    settings += f"word_seconds = 0.05\ngap_seconds = 0.02\n{QUESTIONS}"
    study, lab = write_study(tmp_path / "study", settings, agreement_items()), tmp_path / "lab"

    def attracted(context, left, right):
        return "is" if context.endswith("a") else "are"

    sent = []
    with open_desktop() as desktop:
        for participant, age, native in [("P1", "20", ["Down"]), ("P2", "31", ["Up"])]:
            keys = {"age": [*age, "Return"], "native": [*native, "Return"]}
            keys["guess"] = [*"zebras", "Tab"]
            program = desktop.start("--settings", study, "--participant", participant, "--out", lab)
            sent.append(sit_through_choices(program, attracted, keys))
            assert program.finish()[0] == 0
    trials = pd.concat(map(pd.read_csv, sorted(lab.glob("data/*.csv"))))
    for (_, own), answers in zip(trials.groupby("list"), sent, strict=True):
        assert dict(zip(own["context"], own["response"], strict=True)) == answers
    assert set(trials["word_times"].str.split().str.len()) == {3}
    assert trials.query("condition != 'filler'")["context"].nunique() == 8

    model, report = str(tmp_path / "model"), tmp_path / "report"
    flags = [
        "--items",
        str(study / "items.csv"),
        "--model",
        "distilbert/distilgpt2",
        "--out",
        model,
    ]
    assert pretrained(["--task", "choice", *flags]) == 0
    flags = ["--factor", "condition", "--min-rt", "0", "--out", str(report)]
    assert main(["report", str(lab), model, *flags]) == 0
    conditions = pd.read_csv(report / "conditions.csv")
    assert list(conditions.query("group == 'human'")["target"]) == [100, 0]
    assert conditions["group"].str.contains("distilgpt2").sum() == 2
    participants = json.loads((report / "results.json").read_text())["participants"]
    assert participants["questionnaire-numbers"][0]["mean"] == 25.5
    assert "zebras" not in (report / "report.html").read_text(encoding="utf-8")
