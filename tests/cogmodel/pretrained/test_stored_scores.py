"""Scores that a model cannot give, and those that an earlier version gave."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from cogmodel import InputError, load_results, write_report
from cogmodel.runs.scoring_version import outdated_warnings
from simulations.pretrained import simulate

FIXTURES = Path(__file__).parents[2] / "fixtures"
PAIRS = pd.DataFrame(
    [
        ["case", "the key", "is OLD", "is old"],
        ["accent", "the dogs", "aré", "are"],
        ["unknown", "a dog", "howls", "howl"],
        ["case", "the keys", "are", "is"],
        ["plain", "the dog", "sleeps", "sleep"],
    ],
    columns=["condition", "context", "target", "rival"],
)


def answered(models, items, out):
    return simulate(models, task="choice", items=items, out=out, jobs=1, quiet=True)


@pytest.mark.slow
def test_pairs_that_a_tokenizer_makes_equal_are_missing_and_counted(tiny, tmp_path):
    kinds = [("gpt2", "CausalLM"), ("bert", "MaskedLM"), ("t5", "Seq2SeqLM")]
    results = answered([tiny(*kind)[0] for kind in kinds], PAIRS, tmp_path / "out")
    answers, summary = results.answers, results.summary
    erased = [True, True, True, False, False] * 3
    for column in ("p_target", "surprisal_target", "surprisal_rival"):
        assert list(answers[column].isna()) == erased
    assert list(answers["why_missing"] != "") == erased
    assert (list(summary["items"]), list(summary["missing"])) == (
        [1, 0, 0, 1] * 3,
        [1, 1, 1, 0] * 3,
    )
    assert summary["target"][0] == pytest.approx(100 * answers["p_target"][3])
    assert summary[["target", "chosen"]].iloc[1].isna().all()

    page = write_report(results, out=tmp_path / "report")
    assert [sentence in page.read_text("utf-8") for sentence in results.missing] == [True] * 3
    assert all("3 of the 5" in sentence for sentence in results.missing)
    agents = pd.read_csv(page.with_name("agents.csv"))
    means = 100 * answers.groupby("model", sort=False)["p_target"].mean()
    assert list(agents["target"]) == pytest.approx(list(means))


def test_a_model_that_can_tell_no_pair_apart(tiny, tmp_path):
    results = answered(tiny("bert", "MaskedLM")[0], PAIRS[:2], tmp_path / "out")
    assert list(results.summary["missing"]) == [1, 1]
    with pytest.raises(InputError, match="no model has a score"):
        write_report(results, out=tmp_path / "report")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("choice-format-1", {"task": "choice", "items": PAIRS}),
        ("pretrained-format-1", {"task": "tense"}),
    ],
)
def test_a_folder_of_the_first_scoring_says_so_and_takes_no_more(tiny, tmp_path, name, options):
    folder = shutil.copytree(FIXTURES / name, tmp_path / "old")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    (warning,) = outdated_warnings(folder, load_results(folder).conditions)
    page = write_report(folder, out=tmp_path / "report")
    assert warning in json.loads(page.with_name("results.json").read_text())["answer"]
    assert warning in str(load_results(folder))

    with pytest.raises(InputError, match=r"earlier version .* \(--out\)"):
        simulate(tiny("gpt2")[0], out=folder, **options)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


@pytest.mark.slow
def test_a_new_folder_has_no_warning_and_can_be_extended(tiny, tmp_path):
    options = {"task": "tense", "sentences": 1, "out": tmp_path / "out", "jobs": 1, "quiet": True}
    model = tiny("gpt2")[0]
    simulate(model, runs=1, **options)
    results = simulate(model, runs=2, **options)
    assert (list(results.summary["run"]), results.warnings) == ([1, 2], [])
