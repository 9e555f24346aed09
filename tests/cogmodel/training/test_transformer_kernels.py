"""The Transformer's kernels against the torch model, with the same dropout."""

from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cogmodel.inputs.sentences import encode
from cogmodel.seq2seq.checkpoints import Checkpoints
from cogmodel.training.engines import Engine
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.stacked_modules import StackedModules
from cogmodel.training.seq2seq.transformer_engine import KernelTransformer
from cogmodel.training.seq2seq.transformer_weights import Packing
from stimuli.syntax.examples import Example
from tests.cogmodel.seq2seq.small_models import (
    advance,
    assert_same_weights,
    recorded_engine,
    simulation_of,
)

pytestmark = pytest.mark.slow
SEQ2SEQ, LM = MODELS = [("seq2seq", "Transformer"), ("lm", "Transformer")]
both_models = pytest.mark.parametrize("model", MODELS, ids="-".join)
any_size = pytest.mark.parametrize(
    ("size", "layers", "batch"), [(4, 1, 1), (20, 11, 3), (64, 2, 32), (100, 1, 7), (132, 1, 2)]
)
both_precisions = pytest.mark.parametrize("precision", ["float32", "bfloat16"])


def trainers(simulation):
    kernel, in_torch = (simulation.trainer(Engine(name, "cpu")) for name in ("numba", "torch"))
    assert type(kernel) is not type(in_torch)
    return kernel, in_torch


def check_training(simulation, updates):
    """Plain SGD moves each weight by its gradient, so equal weights mean equal gradients."""
    ours, theirs = simulation.start(1), simulation.start(1)
    kernel, in_torch = trainers(simulation)
    expected = advance(simulation, [theirs], updates, in_torch)
    assert advance(simulation, [ours], updates, kernel) == pytest.approx(expected, abs=1e-5)
    assert_same_weights(ours, theirs)
    return ours.weights


def check_answers(simulation, weights, examples, limit):
    kernel, in_torch = trainers(simulation)
    outputs = kernel.decode([weights], examples, limit)
    np.testing.assert_array_equal(outputs, in_torch.decode([weights], examples, limit))
    expected = in_torch.log_probabilities(weights, examples)
    np.testing.assert_allclose(kernel.log_probabilities(weights, examples), expected, rtol=2e-5)
    return outputs[0]


@both_models
@pytest.mark.parametrize("task", ["question", "tense"])
def test_training_and_answers_follow_torch(model, task):
    simulation = simulation_of(model, task=task)
    weights = check_training(simulation, 40)
    outputs = check_answers(simulation, weights, simulation.corpus.splits["train"], 12)
    assert (outputs[:, 0] >= 0).all()


@both_models
@any_size
def test_any_size_follows_torch(model, size, layers, batch):
    simulation = simulation_of(model, hidden_size=size, layers=layers, batch_size=batch)
    weights = check_training(simulation, 3)
    check_answers(simulation, weights, simulation.corpus.splits["dev"], 5)


@both_models
@any_size
def test_a_gradient_in_bfloat16_is_close_to_torchs_in_float32(model, size, layers, batch):
    simulation = simulation_of(model, hidden_size=size, layers=layers, batch_size=batch)
    kernel, in_torch = trainers(simulation)

    def step(trainer, precision):
        run = simulation.start(1)
        advance(simulation, [run], 1, trainer, precision=precision)
        return np.concatenate([(run.weights[name] - w).ravel() for name, w in run.best.items()])

    exact = step(in_torch, "float32")
    error = np.linalg.norm(step(kernel, "bfloat16") - exact) / np.linalg.norm(exact)
    assert 1e-4 < error < 0.03  # Most of it is from ReLUs that the rounding switches.


@both_models
@settings(max_examples=15)
@given(st.lists(st.tuples(st.integers(1, 100), st.integers(1, 100)), min_size=1, max_size=4))
def test_sentences_of_any_lengths_follow_torch(model, lengths):
    """The batch mixes them. A language model's inputs are also tried empty, as plain sentences."""
    simulation, rng = simulation_of(model), np.random.default_rng(0)
    vocabulary = simulation.corpus.vocabulary
    if model == LM:
        lengths = [(source - 1, target) for source, target in lengths]
    sentences = [[tuple(rng.choice(vocabulary.words[1:], n)) for n in own] for own in lengths]
    examples = encode([Example(*sides) for sides in sentences], vocabulary, (None, None))
    draws = Draws(np.array([[*range(len(lengths)), -1]]), 1, 2)
    runs = [simulation.start(1), simulation.start(1)]
    for trainer, run in zip(trainers(simulation), runs, strict=True):
        trainer.advance([run], [draws], examples, simulation.training, 2, lambda _: None)
    assert_same_weights(*runs)
    check_answers(simulation, runs[0].weights, examples, 4)


@both_models
def test_sentences_end_apart_and_in_several_batches(model):
    simulation = simulation_of(model)
    weights, vocabulary = simulation.start(1).weights, simulation.corpus.vocabulary
    weights["output.bias"][vocabulary.is_end] += 0.8
    rng = np.random.default_rng(0)
    inputs = (tuple(rng.choice(vocabulary.words[1:], rng.integers(1, 9))) for _ in range(123))
    examples = encode([Example(words, words) for words in inputs], vocabulary, (None, None))
    lengths = (check_answers(simulation, weights, examples, 100) >= 0).sum(axis=1)
    assert len(set(lengths)) > 1


@both_models
@pytest.mark.parametrize("first", [0, 1])
def test_either_engine_goes_on_from_the_others_checkpoint(model, first, tmp_path):
    simulation = simulation_of(model, "adam")
    before, after = np.roll(trainers(simulation), first)
    unbroken = simulation.start(1)
    advance(simulation, [unbroken], 3, before)
    Checkpoints(tmp_path, "any").save([unbroken])
    resumed = Checkpoints(tmp_path, "any").load(1)
    expected = advance(simulation, [unbroken], 4, before)
    assert advance(simulation, [resumed], 4, after) == pytest.approx(expected, abs=1e-5)
    assert resumed.optimizer.keys() == unbroken.optimizer.keys()
    for name, state in unbroken.optimizer.items():
        np.testing.assert_allclose(resumed.optimizer[name], state, atol=1e-6, err_msg=name)
    np.testing.assert_allclose(
        resumed.weights["output.weight"], unbroken.weights["output.weight"], atol=1e-5
    )


@both_models
@both_precisions
def test_a_resumed_run_is_the_same_bit_for_bit(model, precision, tmp_path):
    simulation = simulation_of(model, "adam", hidden_size=20, precision=precision)
    (kernel, _), whole, halved = trainers(simulation), simulation.start(1), simulation.start(1)
    advance(simulation, [whole], 60, kernel)
    advance(simulation, [halved], 31, kernel)
    Checkpoints(tmp_path, "any").save([halved])
    halved = Checkpoints(tmp_path, "any").load(1)
    advance(simulation, [halved], 29, kernel)
    for name, weight in whole.weights.items():
        np.testing.assert_array_equal(halved.weights[name], weight, err_msg=name)


def test_training_leaves_the_earlier_weights_alone():
    """A run's best weights are those of an earlier check."""
    simulation = simulation_of(LM, "adam")
    run = simulation.start(1)
    before = deepcopy(run.best)
    advance(simulation, [run], 2, trainers(simulation)[0])
    assert all((run.best[name] == weight).all() for name, weight in before.items())


@both_models
@both_precisions
def test_a_run_that_blows_up_has_no_loss(model, precision):
    simulation = simulation_of(model, precision=precision)
    (loss,) = advance(simulation, [simulation.start(1)], 5, trainers(simulation)[0], lr=1e30)
    assert not np.isfinite(loss)


def test_threads_draw_each_runs_own_starting_weights():
    simulation = simulation_of(LM, hidden_size=64)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(simulation.start, range(16)))
    for run in together:
        assert_same_weights(run, simulation.start(run.number), atol=0)


@both_models
def test_each_weight_has_a_place_of_its_own_in_any_order(model):
    weights = simulation_of(model, hidden_size=20, layers=11).start(1).weights
    packing, backwards = Packing(weights), Packing(dict(reversed(weights.items())))
    packed = packing.pack(weights)
    np.testing.assert_array_equal(backwards.pack(weights), packed)
    assert all((w == weights[name]).all() for name, w in packing.unpack(packed).items())


@pytest.mark.parametrize(
    ("options", "engine", "unused"),
    [
        ("", "numba", StackedModules),
        ("--engine torch", "torch", KernelTransformer),
        ("--precision bfloat16", "numba", StackedModules),
    ],
)
def test_a_run_records_the_engine_that_trained_it(tmp_path, monkeypatch, options, engine, unused):
    monkeypatch.delattr(unused, "advance")
    assert recorded_engine(f"--decoder Transformer {options}", tmp_path) == engine
