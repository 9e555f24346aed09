"""The report's opening, its names for groups, and its Methods."""

import json
import re
import shutil
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cogmodel import InputError, simulate_participants, write_report
from cogmodel.__main__ import main
from cogmodel.analysis import plotting
from cogmodel.analysis.report import writer
from cogmodel.analysis.report.document import Headline, Rank, Section
from stimuli.phrase import read_items
from tests.cogmodel.analysis.undrawn import PIXEL

FIXTURES = Path(__file__).parents[2] / "fixtures"
AMBIGUOUS, MIXED, TAUGHT = (f"{t}-100-one-hot" for t in ("ambiguous", "mixed-0.5", "hierarchical"))


@pytest.fixture(autouse=True)
def figures(monkeypatch):
    """The report's figures, which are not drawn."""
    made = {}
    monkeypatch.setattr(writer, "to_image", lambda f, kind: made.setdefault(id(f), f) and PIXEL)
    return made.values()


def people(path, **shares):
    parts = [
        simulate_participants(hierarchical_share=share, participants=6, group=g, seed=n).assign(
            group=g, participant=lambda t, g=g: g + t["participant"]
        )
        for n, (g, share) in enumerate(shares.items())
    ]
    pd.concat(parts).drop(columns="simulated").to_csv(path / "people.csv", index=False)
    return path / "people.csv"


def read(out):
    html = (out / "report.html").read_text("utf-8")
    text = unescape(re.sub(r"<[^>]*>", "", html.partition("</style>")[2])).replace("\xa0", " ")
    return html, text, json.loads((out / "results.json").read_text())


@pytest.mark.slow
def test_the_page_opens_with_the_answer(tmp_path, models, figures):
    table = people(tmp_path, human=1)
    write_report([table, models.path], out=tmp_path / "out")
    html, text, results = read(tmp_path / "out")
    opening = html[html.index("<header") : html.index("</header>")]
    assert opening.count("<img") == 1
    assert 2 <= opening.count("<p>") == len(results["answer"]) <= 5
    means = {row["group"]: row["mean"] for row in results["comparison"]["groups"]}
    assert f" 6 participants gave {means['human']:.0f}%" in results["answer"][0]
    assert (
        f"above the LSTM with ambiguous training ({means[AMBIGUOUS]:.0f}%" in results["answer"][1]
    )
    assert results["comparison"]["planned"][0]["difference"] > 0  # The table has the same sign.
    assert AMBIGUOUS not in text
    assert results["names"][AMBIGUOUS] == "LSTM, ambiguous training (100 trials, one-hot)"
    assert AMBIGUOUS in set(pd.read_csv(tmp_path / "out" / "agents.csv")["group"])
    assert {f.get_figwidth() for f in figures} <= {plotting.COLUMN, plotting.PAGE}
    assert "Games-Howell" not in "".join(re.findall(r"(?s)<table.*?</table>", html))

    trials = pd.read_csv(table)
    runs = models.answers.query("condition == @TAUGHT and test == 'lab' and kind == 'divergent'")
    bits = pd.Series(stats.entropy(runs.filter(regex="^p_"), axis=1), runs.index)
    bits = bits.groupby([runs["phrase"].astype(str), runs["picture"].astype(str)]).mean()
    times = trials.groupby(["phrase", "picture"])["rt"].median()[bits.index]
    found = {row["model"]: row["r"] for row in results["comparison"]["uncertainty"]}
    assert found[TAUGHT] == pytest.approx(stats.pearsonr(bits, times)[0], abs=1e-4)


def test_five_headlines_at_most_and_no_warning_is_lost(tmp_path):
    findings = [
        Headline(Rank.STAND_IN, "Repeats."),
        Headline(Rank.RESULT, "Result."),
        *(Headline(Rank.WARNING, f"Warning {n}.") for n in range(5)),
        Headline(Rank.ANSWER, "Answer."),
    ]
    writer.Report([Section("s", "S", findings=findings)]).save(tmp_path)
    _, text, results = read(tmp_path)
    assert results["answer"] == ["Answer.", *(f"Warning {n}." for n in range(4))]
    assert results["findings"] == [f"Warning {n}." for n in range(5)]
    assert [text.count(finding) for finding in results["findings"]] == [1] * 5


@pytest.mark.slow
def test_groups_are_renamed_ordered_and_left_out(tmp_path, models, figures):
    table = people(tmp_path, old=1, young=0, pilot=1)
    options = [
        *("--rename", "young=Children", "--rename", f"{AMBIGUOUS.upper()}=Untaught"),
        *("--order", "Children", "--order", "LSTM, hierarchical training (100 trials, one-hot)"),
        *("--leave-out", "pilot", "--leave-out", MIXED),
    ]
    assert main(["report", str(table), str(models.path), "--out", str(tmp_path), *options]) == 0
    _, text, results = read(tmp_path)
    groups = ["Children", "old", TAUGHT, AMBIGUOUS, "hierarchical-100-baseline"]
    assert [row["group"] for row in results["comparison"]["groups"]] == groups
    assert results["comparison"]["anova"]["df_between"] == 4
    assert MIXED not in json.dumps([results["study-1"], results["study-1-lab-items"]])
    assert "Left out of this report on request: pilot and LSTM, 50% ambiguous" in text
    assert "Untaught (" in results["answer"][1]
    assert "LSTM, ambiguous" not in text
    ticks = [label.get_text() for label in next(iter(figures)).axes[0].get_yticklabels()]
    assert [ticks[0], ticks[3]] == ["Children", "Untaught"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"order": "c"}, "no group is called 'c'. The groups are 'a' and 'b'"),
        ({"leave_out": ["a", "B"]}, "every group is left out"),
        ({"rename": {"a": "b"}}, "would both be called 'b'"),
        ({"rename": {"a": " "}}, "a new name is empty"),
    ],
)
def test_bad_names(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        write_report(people(tmp_path, a=1, b=1), out=tmp_path / "out", **options)


@pytest.mark.slow
def test_renamed_simulated_people_still_say_so(tmp_path):
    assert main(["simulate-participants", "--participants", "3", "--out", f"{tmp_path}/a.csv"]) == 0
    write_report(tmp_path / "a.csv", out=tmp_path, rename={"simulated": "Adults"})
    assert set(pd.read_csv(tmp_path / "agents.csv")["group"]) == {"Adults (simulated)"}


def test_times_are_tested_by_kind_of_trial(tmp_path):
    trials = pd.read_csv(people(tmp_path, human=1))
    kinds = {(str(t.phrase), t.picture_text): t.kind.value for t in read_items()}
    trials["own_kind"] = [kinds[item] for item in zip(trials.phrase, trials.picture, strict=True)]
    trials = trials[trials["own_kind"] != "neither"]
    trials.to_csv(tmp_path / "people.csv", index=False)
    write_report(tmp_path / "people.csv", out=tmp_path)
    right = {(str(t.phrase), t.picture_text): str(t.hierarchical) for t in read_items()}
    errors = [right[t.phrase, t.picture] != t.response for t in trials.itertuples()]
    trials = trials[~(np.array(errors) & (trials["own_kind"] == "convergent"))]
    logs = trials.assign(rt=np.log(trials["rt"])).pivot_table("rt", "participant", "own_kind")
    t = stats.ttest_rel(logs["convergent"], logs["divergent"])[0]
    assert f"by participants: F(1, 5) = {t**2:.2f}" in read(tmp_path)[1]
    assert any(tmp_path.glob("figures/*-participants-times.pdf"))


@pytest.mark.slow
def test_methods_come_from_the_sidecars(tmp_path):
    folders = [shutil.copytree(f, tmp_path / f.name) for f in sorted(FIXTURES.glob("lab-format-*"))]
    write_report(folders[:2], out=tmp_path / "out", min_rt=0, min_accuracy=0)
    methods = read(tmp_path / "out")[1].rpartition("\nMethods\n")[2]
    for fact in [
        "The data are from 1 participant.",
        "PsychoPy 2026.2.5 (Peirce et al., 2019) on a screen of 800 by 600 pixels",
        "2 practice trials with feedback, then 12 trials in 2 blocks",
        "fixation cross for 50 ms",
        "the keys 1 to 8 and 0",
        "each for 50 ms with a blank of 20 ms",
        "There was no time limit",
    ]:
        assert fact in methods
    assert methods.index("Participants") < methods.index("Procedure") < methods.index("Analysis")


@pytest.mark.slow
def test_methods_invent_no_procedure_for_a_plain_table(tmp_path):
    write_report(people(tmp_path, a=1, b=1), out=tmp_path)
    text = read(tmp_path)[1]
    assert "12 participants: 6 in “a” and 6 in “b”" in text
    assert "do not record how their trials were presented" in text
    assert "PsychoPy" not in text


def test_methods_say_that_a_study_ran_online(tmp_path):
    write_report(FIXTURES / "web-format-1", out=tmp_path, min_rt=0)
    assert "ran in each participant's own browser" in read(tmp_path)[1]
