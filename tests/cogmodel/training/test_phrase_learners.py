from dataclasses import replace

import numpy as np
import pytest
import torch

from cogmodel.models.phrase_lstm import PhraseLSTM
from cogmodel.training.phrase.kernel_engine import KernelLearner
from cogmodel.training.phrase.torch_engine import TorchLearner
from stimuli.languages import load_language
from tests.cogmodel.setups import BEARS, RAGGED, make_setup


def assert_same_weights(actual, expected, atol):
    assert actual.keys() == expected.keys()
    for name in expected:
        np.testing.assert_allclose(actual[name], expected[name], atol=atol, rtol=0, err_msg=name)


@pytest.mark.slow
@pytest.mark.parametrize(
    "options",
    [
        {"hidden": 100, "word2vec": True, "training": "interpolation", "train_size": 500},
        {"hidden": 100, "design": "released"},
        {"hidden": 64, "training": "linear", "triangles": True},
        {"hidden": 17, "training": "ambiguous", "train_size": 32},
        {"hidden": 1, "train_size": 2},
        {"hidden": 100, "training": "hierarchical", "own_world": BEARS},
        {"training": "ambiguous", "own_world": RAGGED, "wording": load_language("es").wording},
        {"training": "linear", "own_world": replace(RAGGED, length=12), "design": "released"},
    ],
)
def test_kernel_follows_the_torch_model(options):
    setup, test = make_setup(**options)
    kernel, model = KernelLearner(setup), TorchLearner([setup], dtype=torch.float64)
    kernel.update(25)
    model.update(25)
    assert_same_weights(kernel.weights()[0], model.weights()[0], atol=3e-5)
    np.testing.assert_allclose(kernel.predict([test]), model.predict([test]), atol=1e-5)
    assert np.abs(kernel.weights()[0]["output.bias"]).max() > 0.005


def test_a_short_phrase_is_read_as_if_there_were_no_empty_steps():
    setup, test = make_setup(training="ambiguous", own_world=RAGGED)
    model, inputs = PhraseLSTM([setup.weights]), torch.tensor(test.dense())
    assert set(inputs.any(dim=-1).sum(dim=-1).tolist()) == {3, 4, 5}
    (answers,) = KernelLearner(setup).predict([test])
    with torch.no_grad():
        together = model(inputs[None])[0].softmax(dim=-1)
        alone = [model(one[one.any(dim=-1)][None, None])[0, 0].softmax(dim=-1) for one in inputs]
    np.testing.assert_allclose(answers, torch.stack(alone), atol=1e-6)
    np.testing.assert_allclose(answers, together, atol=1e-6)


def test_kernel_with_saturated_gates():
    setup, test = make_setup(word2vec=True)
    setup = setup._replace(weights={name: 300 * w for name, w in setup.weights.items()})
    expected = TorchLearner([setup], dtype=torch.float64).predict([test])
    np.testing.assert_allclose(KernelLearner(setup).predict([test]), expected, atol=0.01)


def test_kernel_is_the_same_in_any_stretches():
    setup, test = make_setup()
    whole, parts = KernelLearner(setup), KernelLearner(setup)
    whole.update(30)
    for count in (1, 9, 20):
        parts.update(count)
        parts.predict([test])
    assert_same_weights(parts.weights()[0], whole.weights()[0], atol=0)
    assert np.float32(1e-30) * np.float32(1e-10) > 0, "denormals are back on"


def test_a_stacked_run_equals_the_run_alone():
    setups = [make_setup(seed, train_size=12)[0] for seed in range(3)]
    stack = TorchLearner(setups, dtype=torch.float64)
    stack.update(20)
    for setup, stacked in zip(setups, stack.weights(), strict=True):
        alone = TorchLearner([setup], dtype=torch.float64)
        alone.update(20)
        assert_same_weights(stacked, alone.weights()[0], atol=1e-12)


def test_an_update_keeps_every_tensor_on_its_device():
    learner = TorchLearner([make_setup(seed)[0] for seed in range(2)], "meta")
    learner.update(1)
    assert {parameter.grad.device.type for parameter in learner.model.parameters()} == {"meta"}


def test_cuda_agrees_with_the_cpu(cuda):
    setups, tests = zip(*(make_setup(seed, word2vec=True) for seed in range(3)), strict=True)
    gpu, cpu = TorchLearner(setups, cuda), TorchLearner(setups, "cpu")
    gpu.update(25)
    cpu.update(25)
    np.testing.assert_allclose(gpu.predict(tests), cpu.predict(tests), atol=1e-4)
