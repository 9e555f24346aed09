"""Phrase runs as models to look inside, and their answers in the course of training."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn

from cogmodel import InputError, load_results
from cogmodel.analysis.options import Options
from cogmodel.analysis.phrase.curves import curve_findings
from cogmodel.analysis.phrase.results import PhraseResults
from cogmodel.analysis.phrase.sections import phrase_sections
from cogmodel.analysis.results import Results
from cogmodel.runs.run_files import read_weights, write_weights
from simulations.phrase import load_model, simulate
from stimuli.phrase import Trial

FIXTURE = Path(__file__).parents[1] / "fixtures" / "phrase-format-1"
SMALL = {"runs": 1, "updates": 7, "train_size": 20, "quiet": True, "device": "cpu", "jobs": 1}
LSTM = "mixed-0.5-20-one-hot"
SAVE = Results.save


class Attending(nn.Module):
    """It has dropout, draws even when it only answers, and keeps its steps on the first axis."""

    def __init__(self, input_size, n_outputs):
        super().__init__()
        self.gru, self.dropout = nn.GRU(input_size, 6), nn.Dropout(0.3)
        self.heads, self.output = nn.MultiheadAttention(6, 2), nn.Linear(6, n_outputs)

    def forward(self, trials):
        torch.rand(1)
        states = self.dropout(self.gru(trials.transpose(0, 1))[0])
        return self.output(self.heads(states, states, states, need_weights=False)[0][-1])


MODELS = {"model": ["lstm", "structured", "flat", Attending], "hidden_size": 8}


@pytest.fixture(scope="module", autouse=True)
def without_figures():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Results, "save", lambda _: None)
        yield


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    out = tmp_path_factory.mktemp("inside")
    return simulate("mixed", **MODELS, **SMALL, save_weights=True, out=out)


def loaded(results, kind):
    if kind == "own_Attending":
        return load_model(results.path, condition=f"{LSTM}-{kind}", model=Attending)
    return load_model(results.path, condition=LSTM if kind == "lstm" else f"{LSTM}-{kind}")


def dense(model, trials):
    listed = [Trial.parse(*row) for row in trials[["phrase", "picture"]].to_numpy()]
    return torch.tensor(model._simulation.encoder.encode(listed).dense())


@pytest.mark.parametrize("kind", ["lstm", "structured", "flat", "own_Attending"])
def test_a_loaded_model_gives_the_stored_answers(results, kind):
    model, stored = loaded(results, kind), results.answers.query("model == @kind")
    trials = model.trials().query("set != 'training'")
    answers = model.evaluate(trials)
    assert answers.index.equals(trials.index)
    assert trials["trained_on"].tolist() == stored["trained_on"].tolist()
    assert answers["response"].tolist() == stored["response"].tolist()
    np.testing.assert_allclose(answers.filter(regex="^p_"), stored.filter(regex="^p_"), atol=1e-5)
    assert not np.allclose(model.untrained().evaluate(trials)["p_8"], answers["p_8"], atol=1e-5)


def test_the_lstms_states_are_those_of_torchs_own(results):
    model = loaded(results, "lstm")
    trials, weights = model.random_trials(1100), model.weights
    stock = nn.LSTM(170, 8, batch_first=True)
    theirs = [weights["cell.input.weight"].T, weights["cell.recurrent.weight"].T]
    theirs += [weights["cell.input.bias"], np.zeros(32)]
    stock.load_state_dict(dict(zip(stock.state_dict(), map(torch.tensor, theirs), strict=True)))
    with torch.no_grad():
        hidden, (_, cell) = stock(dense(model, trials))
    states = model.hidden_states(trials)
    np.testing.assert_allclose(states["hidden"].values, hidden, atol=1e-6)
    np.testing.assert_allclose(states["cell"].last, cell[0], atol=1e-6)
    steps = trials[["ordinal", "colour", "shape", "picture"]].to_numpy()
    assert (states["hidden"].tokens == steps).all()
    assert model.attention(trials[:2]) == {}


@pytest.mark.parametrize("kind", ["structured", "flat"])
def test_the_tally_steps_from_object_to_object(results, kind):
    model = loaded(results, kind)
    trials, weights = model.random_trials(9), model.weights
    states = model.hidden_states(trials)
    tally = states["tally"].values
    share = states["picked"].values[:, :-1] if kind == "structured" else 1
    stepped = np.tanh(tally[:, :-1] @ weights["tally.step.weight"] + weights["tally.step.bias"])
    np.testing.assert_allclose(
        tally[:, 1:], (1 - share) * tally[:, :-1] + share * stepped, atol=1e-6
    )
    assert (states["tally"].tokens == trials.filter(like="object_").to_numpy()).all()
    first = states["chosen"].values[:, 0, 0]
    np.testing.assert_allclose(first, model.evaluate(trials)["p_1"], atol=1e-4)


@torch.no_grad()
def test_an_own_models_layers_and_attention(results):
    model, module = loaded(results, "own_Attending"), Attending(170, 9).eval()
    module.load_state_dict({name: torch.tensor(w) for name, w in model.weights.items()})
    trials = model.random_trials(4)  # as many as there are steps
    states = module.gru(dense(model, trials).transpose(0, 1))[0]
    _, weights = module.heads(states, states, states, average_attn_weights=False)
    found = model.hidden_states(trials)
    np.testing.assert_allclose(found["gru"].values, states.transpose(0, 1), atol=1e-6)
    assert found["output"].tokens.tolist() == [["<all>"]] * 4
    (attention,) = model.attention(trials).values()
    np.testing.assert_allclose(attention.values, weights, atol=1e-6)
    assert attention.keys[:, 0].tolist() == trials["ordinal"].tolist()


def test_trials_spell_out_their_objects_and_counts(results):
    trials = loaded(results, "lstm").random_trials(3072)
    assert not trials.duplicated(["phrase", "picture"]).any()
    assert trials["trained_on"].sum() == 20
    picture = "blue-ball green-ball " * 3 + "blue-ball blue-ball"
    row = trials.set_index(["phrase", "picture"]).loc["third blue ball", picture]
    assert [row[f"count_{n}"] for n in range(1, 9)] == [1, 1, 2, 2, 3, 3, 4, 5]
    assert (row["object_2"], row["kind"]) == ("green-ball", "divergent")
    assert (row["hierarchical_answer"], row["linear_answer"]) == ("5", "3")


def test_a_run_without_weights_is_trained_again(tmp_path, capsys):
    options = SMALL | {"runs": 2, "input": "word2vec-reduced", "design": "released"}
    stored = simulate("ambiguous", **options, hidden_size=8, out=tmp_path).answers.query("run == 2")
    before = sorted(tmp_path.rglob("*"))
    model = load_model(next(tmp_path.glob("runs/*/0002.parquet")))
    assert model.evaluate(stored)["response"].tolist() == stored["response"].tolist()
    assert "--save-weights" in capsys.readouterr().err
    assert sorted(tmp_path.rglob("*")) == before


def test_weights_that_answer_otherwise_are_refused(results, tmp_path):
    shutil.copytree(results.path, tmp_path / "copy")
    file = tmp_path / "copy" / "runs" / LSTM / "0001.safetensors"
    weights, info = read_weights(file)
    write_weights(file, {name: 3 * w for name, w in weights.items()}, info)
    with pytest.raises(InputError, match="does not give its stored answers"):
        load_model(file.parent)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, f"several conditions. Give one as condition=: {LSTM}, "),
        ({"condition": "mixed"}, "no runs of 'mixed'"),
        ({"condition": LSTM, "run": 2}, "the run must be"),
        ({"condition": LSTM, "model": Attending}, "Drop model="),
        ({"condition": f"{LSTM}-own_Attending"}, "FILE.py:Attending"),
    ],
)
def test_what_cannot_be_loaded(results, options, message):
    with pytest.raises(InputError, match=message):
        load_model(results.path, **options)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        (
            {"phrase": ["third red ball"], "picture": ["red-ball " * 8]},
            "no input for the word 'red'",
        ),
        ({"phrase": ["third blue ball"], "picture": ["blue-ball"]}, "index 0: the picture has 1"),
        ({"phrase": ["third blue ball"]}, "no column 'picture'"),
        ({"phrase": [], "picture": []}, "no trials"),
    ],
)
def test_trials_that_a_model_cannot_take(results, columns, message):
    with pytest.raises(InputError, match=message):
        loaded(results, "lstm").hidden_states(pd.DataFrame(columns))


@pytest.mark.parametrize("engine", ["numba", "torch"])
def test_checks_change_no_bit_of_a_run(results, tmp_path, engine):
    options = SMALL | MODELS | {"save_weights": True, "engine": engine}
    if engine == "torch":
        options["model"] = "lstm"
        results = simulate("mixed", **options, out=tmp_path / "plain")
    checked = simulate("mixed", **options, check_every=3, out=tmp_path / "checked")
    pd.testing.assert_frame_equal(checked.answers, results.answers, check_exact=True)
    for file in checked.path.glob("runs/*/*.safetensors"):
        plain, _ = read_weights(results.path / file.relative_to(checked.path))
        np.testing.assert_equal(read_weights(file)[0], plain)
    assert checked.curves["updates"].unique().tolist() == [0, 3, 6, 7]
    assert results.curves.empty


def test_a_check_scores_as_a_run_that_stopped_there(tmp_path):
    options = SMALL | {"hidden_size": 8, "input": "one-hot", "items": "mixed-shapes"}
    short = simulate("human", **options | {"updates": 40}, out=tmp_path / "short").summary
    long = simulate("human", **options | {"updates": 50}, check_every=20, out=tmp_path / "long")
    short = short.drop(columns=["train_accuracy", "engine"])
    at_40 = long.curves.query("updates == 40").drop(columns="updates")
    keys = ["condition", "test", "run"]
    pd.testing.assert_frame_equal(*(t.set_index(keys).sort_index() for t in (at_40, short)))


def test_stored_runs_gain_checks_and_a_figure(tmp_path):
    options = SMALL | {"hidden_size": 8, "out": tmp_path}
    with pytest.raises(InputError, match="--check-every"):
        simulate("mixed", **options | {"runs": 2}).curves_figure()
    stored = {file: file.read_bytes() for file in tmp_path.glob("runs/*/*.parquet")}
    simulate("mixed", **options, check_every=5)
    results = simulate("mixed", **options | {"runs": 2}, check_every=4)
    assert all(file.read_bytes() == content for file, content in stored.items())
    updates = results.curves.query("test == 'divergent'").groupby("run")["updates"].agg(list)
    assert updates.tolist() == [[0, 4, 5, 7], [0, 4, 7]]
    SAVE(results)
    assert {file.name for file in tmp_path.glob("curves.*")} == {
        "curves.csv",
        "curves.png",
        "curves.pdf",
    }
    section = next(phrase_sections(results, 1, Options()))
    assert "curves" in [getattr(block, "name", "") for block in section.blocks]


@pytest.mark.parametrize(
    ("hierarchical", "ending"),
    [
        ([20, 90, 30, 60, 70], "(n = 1). Hierarchical ones were more common from 30 updates on."),
        ([20, 5, 30, 60, 5], "peaked at 70.0% after 20 updates, and ended at 10.0% (n = 1)."),
        ([0, 90, 90, 90, 90], "(n = 1)."),
    ],
)
def test_when_the_linear_reading_gives_way(hierarchical, ending):
    results = load_results(FIXTURE)
    assert isinstance(results, PhraseResults)
    assert results.curves.empty
    results.curves = pd.DataFrame(
        {
            "updates": [0, 10, 20, 30, 40],
            "linear": [10, 5, 70, 30, 10],
            "hierarchical": hierarchical,
        }
    ).assign(condition="mixed-0.5-100-one-hot", test="divergent", run=1)
    (finding,) = curve_findings(results)
    assert finding.endswith(ending)


@pytest.mark.parametrize(("every", "message"), [(0, "between checks"), (4, "--check-every 5 or")])
def test_intervals_that_are_refused(tmp_path, every, message):
    with pytest.raises(InputError, match=message):
        simulate("mixed", check_every=every, out=tmp_path)


def test_a_runs_number_may_come_from_a_table(results):
    (run,) = results.summary["run"].unique()
    model = load_model(results, condition=LSTM, run=run)
    assert model.run == 1
    assert model.random_trials(np.int64(3), seed=run).equals(model.random_trials(3, seed=1))


def test_trials_may_have_headers_as_a_spreadsheet_has_them(results):
    model = loaded(results, "lstm")
    trials = model.random_trials(3)
    respelled = trials.rename(columns=str.title).set_index("Phrase")
    answers = model.evaluate(respelled)
    assert answers.index.equals(respelled.index)
    assert answers.reset_index(drop=True).equals(model.evaluate(trials))
