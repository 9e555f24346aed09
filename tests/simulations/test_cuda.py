"""Whole commands on a GPU, beside the same commands on the CPU."""

from pathlib import Path

import numpy as np
import pytest

from cogmodel.runs.run_files import read_weights
from simulations import phrase, seq2seq

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = {"sizes": (100, 10, 10, 10), "updates": 6, "check_every": 3, "runs": 2, "jobs": 1}


def weights_in(folder):
    return [read_weights(file)[0] for file in sorted(folder.glob("runs/*/*.safetensors"))]


@pytest.mark.parametrize(
    "model", ["lstm", "structured", f"{EXAMPLES / 'own_phrase_model.py'}:PhraseGRU"]
)
def test_phrase_runs_answer_alike(model, cuda, tmp_path):
    options = {"study": "ambiguous", "input": "one-hot", "updates": 8, "runs": 2, "jobs": 1}
    gpu, cpu = (
        phrase.simulate(model=model, device=device, out=tmp_path / device, **options)
        for device in (cuda, "cpu")
    )
    assert {engine for (engine,) in gpu.manifest.engines.values()} == {"torch on cuda"}
    np.testing.assert_allclose(gpu.answers["p_1"], cpu.answers["p_1"], atol=2e-3)


@pytest.mark.parametrize("unit", ["GRU", "Tree"])
def test_seq2seq_runs_end_where_the_kernels_do(unit, cuda, tmp_path):
    for device in (cuda, "cpu"):
        seq2seq.simulate(encoder=unit, decoder=unit, device=device, out=tmp_path / device, **SMALL)
    gpu, cpu = weights_in(tmp_path / cuda), weights_in(tmp_path / "cpu")
    assert len(gpu) == 2
    for ours, theirs in zip(gpu, cpu, strict=True):
        for name in ours:
            np.testing.assert_allclose(ours[name], theirs[name], atol=1e-5, err_msg=name)


@pytest.mark.parametrize(
    "options",
    [
        {"attention": "content"},
        {"encoder": "ONLSTM", "decoder": "ONLSTM", "optimizer": "adam"},
        {"encoder": "Tree", "decoder": "Tree"},
        {"decoder": "Transformer"},
        {"decoder": "Transformer", "objective": "lm"},
        {"decoder": "LSTM", "objective": "lm"},
        {"model": f"{EXAMPLES / 'own_seq2seq_model.py'}:DotAttention"},
    ],
    ids=lambda options: "-".join(options.values())[-30:],
)
def test_a_seq2seq_run_repeats_exactly_and_loads_again(options, cuda, tmp_path):
    for name in ("first", "second"):
        results = seq2seq.simulate(device=cuda, out=tmp_path / name, **SMALL, **options)
    np.testing.assert_equal(weights_in(tmp_path / "first"), weights_in(tmp_path / "second"))
    stored = results.outputs(*results.conditions, 1).iloc[0]
    model = seq2seq.load_model(results.path, run=1, device=cuda, model=options.get("model"))
    assert model.answer(stored["input"]) == stored["output"]
