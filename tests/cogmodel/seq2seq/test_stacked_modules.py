"""Transformers and language models: alone, in a stack, and against torch's own training."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn

from benchmarks.counting import Counter
from cogmodel.models.stackable import Dropout
from cogmodel.training.engines import Engine
from cogmodel.training.hashing import scramble
from cogmodel.training.seq2seq import flat_weights, keyed_dropout
from cogmodel.training.seq2seq.keyed_dropout import KeyedDropout, word_hashes
from cogmodel.training.seq2seq.module_engine import ModuleSeq2Seq
from cogmodel.training.seq2seq.modules import build_module
from simulations.seq2seq import simulate
from stimuli import InputError
from tests.cogmodel.seq2seq.small_models import advance, assert_same_weights, simulation_of

MODELS = [("seq2seq", "Transformer"), ("lm", "Transformer"), ("lm", "GRU"), ("lm", "LSTM")]
every_model = pytest.mark.parametrize("model", MODELS, ids="-".join)


def check_stack(model, device):
    simulation, numbers = simulation_of(model), [1, 2, 3]
    trainer, dev = simulation.trainer(Engine("torch", device)), simulation.corpus.splits["dev"]
    stack = list(map(simulation.start, numbers))
    losses = advance(simulation, stack, 30, trainer)
    outputs = trainer.decode([run.weights for run in stack], dev, 6)
    for place, number in enumerate(numbers):
        alone = simulation.start(number)
        halves = [advance(simulation, [alone], 15)[0] for _ in range(2)]
        assert losses[place] == pytest.approx(np.mean(halves), abs=1e-4)
        assert_same_weights(stack[place], alone, atol=2e-4)
        own = simulation.trainer(Engine("torch", "cpu")).decode([stack[place].weights], dev, 6)
        np.testing.assert_array_equal(outputs[place], own[0])
    assert len(set(losses)) == 3


@pytest.mark.slow
@every_model
def test_a_run_in_a_stack_is_the_same_run_alone_and_resumed(model):
    check_stack(model, "cpu")


@every_model
def test_a_run_is_the_same_on_a_gpu(model, cuda):
    check_stack(model, cuda)


@every_model
@pytest.mark.parametrize("stack", [1, 2])
def test_without_dropout_it_goes_on_from_torchs_own_adam_as_that_would(model, stack, monkeypatch):
    """The plain engine clips and steps parameter by parameter, and stores checkpoints so."""
    monkeypatch.setattr(keyed_dropout, "DROPOUT", 0)
    simulation = simulation_of(model, "adam")
    plain = ModuleSeq2Seq(simulation.architecture, simulation.corpus.vocabulary.is_end, "cpu")
    theirs = list(map(simulation.start, range(stack)))
    for run in theirs:
        advance(simulation, [run], 3, plain)
    ours = deepcopy(theirs)
    losses = advance(simulation, ours, 5)
    for loss, our_run, their_run in zip(losses, ours, theirs, strict=True):
        assert [loss] == pytest.approx(advance(simulation, [their_run], 5, plain), abs=1e-5)
        assert our_run.optimizer.keys() == their_run.optimizer.keys()
        for name, moment in our_run.optimizer.items():
            np.testing.assert_allclose(moment, their_run.optimizer[name], atol=1e-5)


def factors(keys, batch, words, size=64, device="cpu"):
    layers = nn.ModuleList([Dropout(), Dropout()])
    hashes = torch.tensor(word_hashes(np.array(keys), batch, words), device=device)
    KeyedDropout(layers, size, device, torch.float32).draw(hashes)
    return torch.stack([layer.factors for layer in layers]).cpu().numpy()


def test_a_tenth_is_dropped_independently():
    drawn = factors(scramble(np.arange(200)), batch=8, words=20)
    assert np.unique(drawn) == pytest.approx([0, 1 / 0.9])
    dropped = np.hstack(drawn.reshape(2, -1, 64)) == 0  # (32,000 words, 128 features)
    assert dropped.mean(axis=0) == pytest.approx(0.1, abs=0.007)
    assert np.abs(np.corrcoef(dropped.T) - np.eye(128)).max() < 0.03
    assert dropped.sum(axis=1).var() == pytest.approx(128 * 0.1 * 0.9, rel=0.1)
    assert np.corrcoef(dropped[1:].ravel(), dropped[:-1].ravel())[0, 1] == pytest.approx(
        0, abs=0.003
    )


def check_wrapping(device):
    hashes = word_hashes(np.array([7]), 1, 5)[0].tolist()
    features = [int(scramble(n)) - 2**31 for n in range(1, 65)]
    kept = [[(a * x + b + 2**31) % 2**32 >= 0.1 * 2**32 for x in features] for a, b in hashes]
    np.testing.assert_array_equal(factors([7], 1, 5, device=device)[0, 0] > 0, kept)


def test_the_integers_wrap_around():
    check_wrapping("cpu")


def test_the_integers_wrap_around_on_a_gpu(cuda):
    check_wrapping(cuda)


@pytest.mark.parametrize("model", MODELS[:2], ids="-".join)
@pytest.mark.parametrize("stack", [1, 2])
def test_bfloat16_follows_float32_and_keeps_its_small_steps(model, stack):
    simulation = simulation_of(model, "adam")
    full, half = (list(map(simulation.start, range(stack))) for _ in range(2))
    expected = advance(simulation, full, 20)
    losses = advance(simulation, half, 20, precision="bfloat16")
    assert losses != expected
    assert losses == pytest.approx(expected, rel=0.01)
    before = half[0].weights["output.weight"]
    advance(simulation, half, 1, precision="bfloat16", lr=1e-6)
    step = np.abs(half[0].weights["output.weight"] - before)
    assert 0 < np.median(step) < 1e-5


@pytest.mark.slow
def test_each_precision_is_a_condition_of_its_own(tmp_path):
    small = {"hidden_size": 8, "sizes": (50, 5, 5, 5), "updates": 2, "runs": 1, "out": tmp_path}
    with pytest.raises(InputError, match="--precision"):
        simulate(precision="bfloat16", **small)
    simulate(decoder="Transformer", **small)
    results = simulate(decoder="Transformer", precision="bfloat16", **small)
    stored = [condition.get("precision") for condition in results.manifest.conditions.values()]
    assert stored == [None, "bfloat16"]
    assert list(results.summary["precision"]) == ["float32", "bfloat16"]


def update_as_on_a_gpu(model, stack, precision, monkeypatch):
    """On tensors without values. Gives the losses and the number of operations."""
    monkeypatch.setattr(flat_weights, "optimizer_for", lambda own, *_: torch.optim.SGD(own, 0.1))
    simulation = simulation_of(model)
    trainer = simulation.trainer(Engine("torch", "meta"))
    module, runs = build_module(simulation.architecture, None), map(simulation.start, range(stack))
    weights = flat_weights.FlatWeights(module, [run.weights for run in runs], "meta", precision)
    weights.start_optimizer(simulation.training, [{}] * stack)
    draws, examples = list(map(simulation.draws, range(stack))), simulation.corpus.splits["train"]
    (batch,) = trainer._prepared(draws, examples, np.arange(1))
    dropout = KeyedDropout(module, 8, "meta", precision)
    with Counter() as counter:
        return trainer._step(module, weights, dropout, *batch), counter.operations


@every_model
@pytest.mark.parametrize("precision", [torch.float32, torch.bfloat16])
def test_an_update_needs_nothing_from_the_host(model, precision, monkeypatch):
    """A sync or a tensor left on the CPU would raise."""
    loss, _ = update_as_on_a_gpu(model, 2, precision, monkeypatch)
    assert (loss.device.type, loss.shape) == ("meta", (2,))


@pytest.mark.parametrize("model", MODELS[:2], ids="-".join)
def test_ten_transformers_ask_a_gpu_for_as_many_operations_as_one(model, monkeypatch):
    one, ten = (update_as_on_a_gpu(model, n, torch.float32, monkeypatch)[1] for n in (1, 10))
    assert 100 < ten <= 1.02 * one


def test_a_stored_model_answers_without_tf32():
    simulation = simulation_of(("lm", "GRU"))
    engine = ModuleSeq2Seq(simulation.architecture, simulation.corpus.vocabulary.is_end, "cuda")
    assert engine._logits(lambda: torch.backends.cudnn.allow_tf32, None) is False


def test_cudnn_does_not_round_to_tf32():
    before = torch.backends.cudnn.allow_tf32
    with Engine("torch", "cuda").one_core_per_worker():
        assert not torch.backends.cudnn.allow_tf32
    assert torch.backends.cudnn.allow_tf32 == before
