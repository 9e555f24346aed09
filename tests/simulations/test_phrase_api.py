import numpy as np
import pandas as pd
import pytest
import torch
from safetensors.numpy import load_file

from cogmodel import InputError, load_results
from cogmodel.inputs.encoding import Encoder
from cogmodel.models.phrase_lstm import PhraseLSTM
from cogmodel.phrase.config import Settings
from cogmodel.phrase.run import Simulation
from cogmodel.training.engines import Engine
from simulations.phrase import simulate
from simulations.phrase.studies import Choices, conditions, published
from stimuli.phrase import ABSENT, read_items
from stimuli.phrase.designs import DESIGNS
from stimuli.phrase.world import World

SMALL = {"updates": 20, "hidden_size": 8, "quiet": True, "device": "cpu"}


def test_ambiguous_training_gives_a_linear_reader(tmp_path):
    results = simulate("ambiguous", runs=2, updates=1000, out=tmp_path, quiet=True)
    divergent = results.summary.query("test == 'divergent'")
    assert (divergent["train_accuracy"] == 100).all()
    assert (divergent["hierarchical"] < 5).all()
    assert (divergent["linear"] > 55).all()
    assert "lab" not in set(results.summary["test"])
    assert results.answers.query("test == 'lab' and kind == 'convergent'")["trained_on"].any()


@pytest.mark.slow
def test_generalization_tables(tmp_path):
    results = simulate(input="word2vec", runs=3, out=tmp_path, **SMALL)
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert summary.groupby(["test", "input"]).size().to_dict() == {
        (test, name): 3
        for test in ("extrapolation", "interpolation")
        for name in ("baseline", "word2vec")
    }
    answers = results.answers.query("test != 'lab'").astype({"response": str, "target": str})
    right = (answers["response"] == answers["target"]).groupby(
        [answers["target"] == "absent", answers["condition"], answers["run"]]
    )
    stored = summary.set_index(["condition", "run"]).sort_index()
    np.testing.assert_allclose(stored["hierarchical"], 100 * right.mean()[False])
    np.testing.assert_allclose(stored["absent_correct"], 100 * right.mean()[True])
    np.testing.assert_allclose(answers.filter(regex="^p_").sum(axis=1), 1, atol=1e-5)
    assert list(results.anova["df_within"]) == [4, 4]
    assert "29.1 (15.3)" in str(results)
    assert "built in" in str(load_results(tmp_path))
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_a_run_is_the_same_resumed_or_among_others(tmp_path, engine):
    options = {"study": "mixed", "engine": engine, **SMALL}
    simulate(runs=1, jobs=1, out=tmp_path / "resumed", **options)
    (first,) = (tmp_path / "resumed").glob("runs/*/*")
    written = first.stat().st_mtime_ns
    resumed = simulate(runs=3, jobs=1, out=tmp_path / "resumed", **options).answers
    others = simulate(runs=4, jobs=3, ambiguous_share=[0.2, 0.5], out=tmp_path / "all", **options)
    same = others.answers.query("ambiguous_share == 0.5 and run <= 3")
    assert resumed.to_numpy().tolist() == same.to_numpy().tolist()
    assert first.stat().st_mtime_ns == written
    reseeded = simulate(runs=1, seed=1, out=tmp_path / "seed", **options).answers
    assert list(reseeded["picture"]) != list(resumed.query("run == 1")["picture"])


def test_a_run_is_the_same_stacked_and_in_both_engines():
    (condition,) = conditions(Settings(study="ambiguous"), Choices())
    simulation = Simulation(Settings(hidden_size=8, updates=20), condition, read_items())
    _, (_, stacked) = simulation.run([3, 7], Engine("torch", "cpu"), lambda _: None)
    ((_, alone),) = simulation.run([7], Engine("numba", "cpu"), lambda _: None)
    assert stacked.answers["picture"] == alone.answers["picture"]
    np.testing.assert_allclose(stacked.answers["p_absent"], alone.answers["p_absent"], atol=1e-5)


def test_saved_weights_give_the_stored_probabilities(tmp_path):
    simulate("ambiguous", runs=1, out=tmp_path, **SMALL)
    results = simulate("ambiguous", runs=1, out=tmp_path, save_weights=True, **SMALL)
    model = PhraseLSTM([load_file(*tmp_path.glob("runs/*/0001.safetensors"))])
    inputs = Encoder(DESIGNS["paper"], World.of(read_items())).encode(read_items()).dense()
    np.testing.assert_allclose(
        model(torch.tensor(inputs[None]))[0].softmax(dim=-1).detach(),
        results.answers.query("test == 'lab'").filter(regex="^p_"),
        atol=1e-6,
    )


def test_human_study_withholds_the_divergent_items(tmp_path):
    results = simulate("human", design="released", input="one-hot", runs=2, out=tmp_path, **SMALL)
    lab = results.summary.query("test == 'lab'")
    assert list(lab["input"]) == ["one-hot"] * 6 + ["baseline"] * 2
    assert (lab["present_trials"] == 48).all()
    assert not results.answers.query("kind == 'divergent'")["trained_on"].any()
    assert list(results.anova["df_between"]) == [3]


@pytest.mark.parametrize(
    ("study", "design", "labels"),
    [
        ("generalization", "paper", range(1, 9)),
        ("generalization", "released", [*range(4, 9), ABSENT]),
        ("human", "paper", [*range(1, 9), ABSENT]),
    ],
)
def test_baseline_labels(study, design, labels):
    condition = conditions(Settings(study=study, design=design), Choices())[-1]
    train, _ = Simulation(Settings(design=design), condition, read_items()).trials(run=1)
    assert set(train.targets) == set(labels)


def test_the_whole_paper_has_a_condition_for_each_published_value():
    names = {condition.name for condition in conditions(Settings(study="all"), Choices())}
    assert len(names) == 10 + 1 + 1 + 8
    assert names >= {row["condition"] for row in published("paper")}


def test_own_items_with_new_words(tmp_path):
    picture = "green-ball red-triangle " * 4
    (tmp_path / "items.csv").write_text(f"phrase,picture\nsecond red triangle,{picture}")
    options = {"items": tmp_path / "items.csv", "runs": 1, "out": tmp_path / "out", **SMALL}
    answers = simulate("ambiguous", **options).answers
    assert list(answers.query("test == 'lab'")["phrase"]) == ["second red triangle"]
    with pytest.raises(InputError, match="no 'triangle'"):
        simulate("ambiguous", input="word2vec", **options)


def test_other_vectors_do_not_mix_with_stored_runs(tmp_path, reference):
    options = {"input": "word2vec", "runs": 1, "out": tmp_path, **SMALL}
    simulate("ambiguous", **options)
    with pytest.raises(InputError, match=r"word vectors \(built in"):
        simulate("ambiguous", vectors=reference / "phrase" / "word2vec-10-words.txt", **options)
