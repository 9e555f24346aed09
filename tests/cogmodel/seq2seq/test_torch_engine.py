from contextlib import nullcontext
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import torch
from torch import Tensor, nn

from cogmodel.models import sequential
from cogmodel.models.architecture import ATTENTIONS, TREE
from cogmodel.models.batch import TrainingNoise
from cogmodel.models.cells import Cell
from cogmodel.models.layers import default_weights, stack
from cogmodel.models.registry import CELLS, CellType
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.run import Simulation
from cogmodel.training.hashing import scramble, threshold
from cogmodel.training.seq2seq import torch_engine
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Check
from cogmodel.training.seq2seq.torch_engine import TorchSeq2Seq
from stimuli.syntax import Sizes, generate

ARCHITECTURES = [
    *((unit, unit, attention) for unit in CELLS for attention in ATTENTIONS),
    *((TREE, TREE, "none"), (TREE, "GRU", "none"), ("GRU", TREE, "none")),
    *((TREE, "LSTM", "none"), ("LSTM", TREE, "none"), ("LSTM", "GRU", "content")),
]
every_architecture = pytest.mark.parametrize("model", ARCHITECTURES, ids="-".join)
DATA = generate("question", sizes=Sizes(60, 12, 12, 12))


@cache
def simulation_of(model, **options):
    encoder, decoder, attention = model
    condition = Condition.as_in_paper(
        **{"task": "question", "hidden_size": 6, "lr": 0.02} | options,
        encoder=encoder,
        decoder=decoder,
        attention=attention,
    )
    corpus = Corpus(DATA, condition.architecture().trees(condition.parse_strategy))
    return Simulation(condition, corpus, 0, Path())


def engine_of(simulation, device="cpu"):
    is_end = simulation.corpus.vocabulary.is_end
    return TorchSeq2Seq(simulation.architecture, is_end, device, torch.float64)


def trained(simulation, numbers, counts=(4,), device="cpu"):
    """The weights and dev outputs of some runs, trained as one stack."""
    engine, splits = engine_of(simulation, device), simulation.corpus.splits
    runs, draws = list(map(simulation.start, numbers)), list(map(simulation.draws, numbers))
    for count in counts:
        engine.advance(runs, draws, splits["train"], simulation.training, count, lambda _: None)
        for run in runs:
            run.checks.append(Check(run.updates + count, 0, 0, 0))
    weights = [run.weights for run in runs]
    return list(zip(weights, engine.decode(weights, splits["dev"], 25), strict=True))


def assert_same(first, second):
    for name in first[0]:
        np.testing.assert_allclose(first[0][name], second[0][name], atol=1e-10, err_msg=name)
    np.testing.assert_array_equal(first[1], second[1])


@pytest.mark.slow
@every_architecture
def test_a_stacked_run_equals_the_run_alone(model):
    simulation = simulation_of(model)
    stacked = trained(simulation, [1, 2, 3])[1]
    assert_same(stacked, *trained(simulation, [2]))
    start = simulation.start(2).weights
    assert all(not w.size or (w != start[name]).any() for name, w in stacked[0].items())


@pytest.mark.slow
@every_architecture
def test_updates_need_no_value_from_the_device(model):
    """A meta tensor has no values, so a sync or a tensor left on the CPU would raise."""
    simulation = simulation_of(model)
    engine = engine_of(simulation, "meta")
    stacked = engine.model([simulation.start(n).weights for n in (1, 2)])
    optimizer = torch.optim.SGD(stacked.parameters(), 0.1)
    draws, examples = [simulation.draws(n) for n in (1, 2)], simulation.corpus.splits["train"]
    loss = engine.update(stacked, optimizer, draws, examples, np.arange(1))
    assert (loss.device.type, loss.shape) == ("meta", (2,))


@every_architecture
def test_cuda_agrees_with_the_cpu(model, cuda):
    simulation = simulation_of(model)
    assert_same(trained(simulation, [1, 2], device=cuda)[0], trained(simulation, [1, 2])[0])


@pytest.mark.parametrize("optimizer", ["sgd", "adam"])
def test_training_is_the_same_in_any_stretches(optimizer):
    simulation = simulation_of(("GRU", "GRU", "location"), optimizer=optimizer)
    assert_same(*trained(simulation, [1], (2, 3)), *trained(simulation, [1], (5,)))


def test_a_run_that_is_nan_spoils_no_other():
    simulation = simulation_of(("LSTM", "LSTM", "content"))
    runs, draws = [simulation.start(n) for n in (1, 2)], [simulation.draws(n) for n in (1, 2)]
    runs[0].weights["encoder.embedding.weight"][:] = np.nan
    arguments = simulation.corpus.splits["train"], simulation.training, 4, lambda _: None
    losses = engine_of(simulation).advance(runs, draws, *arguments)
    assert list(np.isnan(losses)) == [True, False]
    assert_same((runs[1].weights, 0), (trained(simulation, [2])[0][0], 0))


@pytest.mark.parametrize(
    ("unit", "stock"), [("SRN", nn.RNNCell), ("GRU", nn.GRUCell), ("LSTM", nn.LSTMCell)]
)
def test_cells_equal_those_of_torch(unit, stock):
    torch.manual_seed(0)
    ours, theirs = CELLS[unit].load()(1, 64, 64), stock(64, 64)
    weights = default_weights(ours, np.random.default_rng(0))
    ours.load_state_dict(stack([weights]))
    for side, name in [("ih", "input"), ("hh", "recurrent")]:
        for kind in ("weight", "bias"):
            parameter, value = getattr(theirs, f"{kind}_{side}"), weights[f"{name}.{kind}"]
            assert np.abs(value).max() == pytest.approx(parameter.abs().max().item(), rel=0.1)
            parameter.data = torch.tensor(value.T)
    x, *state = torch.randn(1 + ours.states, 1, 3, 64)
    expected = theirs(x[0], tuple(s[0] for s in state) if unit == "LSTM" else state[0][0])
    torch.testing.assert_close(
        ours(x, tuple(state))[0][0], expected[0] if unit == "LSTM" else expected
    )


@pytest.mark.parametrize("forced", [True, False])
def test_without_teacher_forcing_a_batch_ends_with_its_first_sentence(forced):
    simulation = simulation_of(("GRU", "GRU", "none"))
    engine, weights = engine_of(simulation), simulation.start(1).weights
    vocabulary = simulation.corpus.vocabulary
    weights["decoder.output.weight"][:] = weights["decoder.output.bias"][:] = 0
    weights["decoder.output.bias"][vocabulary.numbers["."]] = 1e-9  # uniform, but "." is the best
    rows = simulation.draws(1).batches[None, :1]
    source, target = (next(engine._batches(s, rows)) for s in simulation.corpus.splits["train"])
    noise = TrainingNoise(torch.tensor([forced]), torch.ones(*target.tokens.shape, 6))
    loss = engine.model([weights])(source, target, noise, torch.tensor(vocabulary.is_end))
    steps = target.mask.sum() if forced else (rows >= 0).sum()
    assert loss.item() == pytest.approx(float(steps) * np.log(len(vocabulary.words)))


def test_batches_coins_and_dropout():
    lengths = np.random.default_rng(0).integers(3, 9, 200)
    draws = Draws.of(lengths, 5, 1, 2, 3)
    assert sorted(draws.batches[draws.batches >= 0]) == list(range(200))
    assert all(len(set(lengths[batch[batch >= 0]])) == 1 for batch in draws.batches)
    batches, forced, keys = draws.at(np.arange(20_000))
    np.testing.assert_array_equal(batches[len(draws.batches)], draws.batches[0])
    dropped = scramble(keys[:100, None] + np.arange(2_000)) < threshold(0.1)
    for coins, chance in [(forced, 0.5), (dropped.ravel(), 0.1), (dropped.T.ravel(), 0.1)]:
        assert coins.mean() == pytest.approx(chance, rel=0.03)
        assert abs(np.corrcoef(coins[1:], coins[:-1])[0, 1]) < 0.02


@pytest.mark.parametrize("model", [("GRU", "GRU", "content"), (TREE, TREE, "none")], ids="-".join)
def test_cuda_replays_batches_of_changing_sizes(model, cuda, monkeypatch):
    monkeypatch.setattr(torch_engine, "_UPDATES_PER_TRANSFER", 2)
    simulation = simulation_of(model)
    assert_same(*trained(simulation, [1], (30,), cuda), *trained(simulation, [1], (30,)))


def test_cuda_resumes_adam(cuda):
    simulation = simulation_of(("GRU", "GRU", "location"), optimizer="adam")
    assert_same(*trained(simulation, [1], (4, 5), cuda), *trained(simulation, [1], (9,)))


class Peephole(Cell):
    """A user's cell, which calls its maps twice, and uses its input and a weight outside them."""

    def __init__(self, runs, input_size, size):
        super().__init__(runs, input_size, size)
        self.scale = nn.Parameter(torch.zeros(runs, 1, size))

    def forward(self, x, state):
        (z,) = self.gate_inputs(x, *state)
        tied = state[0] @ self.recurrent.weight.mT
        return ((self.recurrent(z.tanh()) + self.input(x * z) + self.scale * x + tied).tanh(),)


@pytest.mark.parametrize(
    ("unit", "attention"),
    [*((unit, "none") for unit in [*CELLS, TREE]), ("Peephole", "none"), ("Peephole", "content")],
)
def test_an_update_follows_plain_autograd(unit, attention, monkeypatch):
    if unit == "Peephole":
        monkeypatch.setitem(CELLS, unit, CellType(f"{__name__}:Peephole"))
    simulation = simulation_of((unit, unit, attention))
    shortcut = trained(simulation, [1, 2])[1]
    monkeypatch.setattr(torch_engine, "deferred_gradients", lambda _: nullcontext(Tensor.backward))
    monkeypatch.setattr(sequential, "hoisted", lambda maps, words: nullcontext(words.unbind(-2)))
    assert_same(shortcut, trained(simulation, [1, 2])[1])
