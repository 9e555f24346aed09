"""The seq2seq kernels against their definition, the torch models in float64."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
import torch

from cogmodel.models import registry
from cogmodel.models.architecture import TREE, Architecture
from cogmodel.models.layers import default_weights
from cogmodel.models.seq2seq import Seq2Seq
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Check, Run, TrainingSettings
from cogmodel.training.seq2seq.kernel_engine import KernelSeq2Seq
from cogmodel.training.seq2seq.torch_engine import TorchSeq2Seq
from simulations.seq2seq.api import load_model
from stimuli.syntax.tasks import Sizes, generate
from tests.cogmodel.seq2seq.small_models import recorded_engine

CELLS = [name for name, cell in registry.CELLS.items() if cell.kernel]
UNITS = [*CELLS, TREE]
REGIMEN = TrainingSettings(
    optimizer="sgd", lr=0.01, batch_size=5, check_every=4, min_updates=0, patience=3, max_updates=8
)
UPDATES = 4


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@cache
def corpus_with(trees):
    return Corpus(generate("question", 0, Sizes(60, 23, 20, 20)), trees)


class Case:
    """A model at its start, with both engines."""

    def __init__(self, encoder, decoder, attention="none", size=20, batch=5, trees="correct"):
        shape = Architecture(encoder=encoder, decoder=decoder, attention=attention)
        corpus = corpus_with(shape.trees(trees))
        self.examples, self.dev = corpus.splits["train"], corpus.splits["dev"]
        self.is_end, self.batch = corpus.vocabulary.is_end, batch
        self.architecture = replace(
            shape, hidden_size=size, words=len(self.is_end), slots=corpus.longest_input + 2
        )
        self.weights = default_weights(Seq2Seq(1, self.architecture), np.random.default_rng(0))
        self.kernels = KernelSeq2Seq(self.architecture, self.is_end)
        self.torch = TorchSeq2Seq(self.architecture, self.is_end, dtype=torch.float64)

    def draws(self, forced=(True, False, False, True)):
        """Draws with this teacher forcing. The second batch is short, and of mixed lengths."""
        draws = Draws.of(self.examples.source.lengths[:-1], self.batch, 0, 0, 1)
        draws.batches[1] = np.arange(self.batch)
        draws.batches[1, max(1, self.batch - 2) :] = -1
        while tuple(draws.at(np.arange(UPDATES))[1]) != forced:
            draws = draws._replace(teacher_key=draws.teacher_key + 1)
        return draws

    def train(self, engine, draws, count=UPDATES, run=None, report=lambda _: None):
        run = run or Run(1, self.weights, self.weights)
        (loss,) = engine.advance([run], [draws], self.examples, REGIMEN, count, report)
        return run, loss

    def assert_engines_agree(self, draws):
        ours, loss = self.train(self.kernels, draws)
        theirs, expected = self.train(self.torch, draws)
        assert loss == pytest.approx(expected, rel=1e-5)
        assert ours.weights.keys() == theirs.weights.keys()
        for name, start in self.weights.items():
            # The error may be a small part of the change, plus the rounding of float32 weights.
            change = np.abs(theirs.weights[name] - start).max(initial=0)
            tolerance = 1e-4 * change + 3e-7 * np.abs(start).max(initial=0)
            np.testing.assert_allclose(
                ours.weights[name], theirs.weights[name], rtol=0, atol=tolerance, err_msg=name
            )
        outputs = (e.decode([ours.weights], self.dev, 25) for e in (self.kernels, self.torch))
        np.testing.assert_array_equal(*outputs)
        return loss


@pytest.mark.slow
@pytest.mark.parametrize("forced", [True, False])
@pytest.mark.parametrize("attention", ["none", "location", "content"])
@pytest.mark.parametrize("cell", CELLS)
def test_each_cell_and_attention_follows_torch(cell, attention, forced):
    case = Case(cell, cell, attention)
    case.assert_engines_agree(case.draws((forced,) * UPDATES))


@pytest.mark.parametrize(
    ("encoder", "decoder"), [(e, d) for e in UNITS for d in UNITS if e != d or e == TREE]
)
def test_each_pairing_follows_torch(encoder, decoder):
    case = Case(encoder, decoder, batch=3)
    case.assert_engines_agree(case.draws())


@pytest.mark.parametrize("trees", ["correct", "right_branching"])
def test_single_trees_follow_torch(trees):
    case = Case(TREE, TREE, batch=1, trees=trees)
    case.assert_engines_agree(case.draws())


@pytest.mark.parametrize(("size", "batch"), [(1, 1), (64, 2), (130, 11)])
@pytest.mark.parametrize(
    "model", [("ONLSTM", "GRU", "content"), ("LSTM", "UnsquashedGRU", "location"), (TREE, TREE)]
)
def test_any_size_follows_torch(model, size, batch):
    case = Case(*model, size=size, batch=batch)
    case.assert_engines_agree(case.draws())


@pytest.mark.parametrize("attention", ["none", "content"])
def test_a_batch_without_teacher_forcing_ends_with_its_first_sentence(attention):
    case = Case("LSTM", "LSTM", attention)
    draws = case.draws((True, False, False, False))
    whole = case.train(case.kernels, draws)[1]
    case.weights["decoder.output.bias"][case.is_end] += 1.5
    assert case.assert_engines_agree(draws) < 0.8 * whole


@pytest.mark.parametrize("unit", ["ONLSTM", TREE])
def test_a_resumed_run_is_exactly_the_same(unit):
    case = Case(unit, unit)
    draws = case.draws()
    run, _ = case.train(case.kernels, draws, 3)
    run.checks.append(Check(3, 0.0, 0.0, 0.0))
    case.train(case.kernels, draws, 4, run)
    np.testing.assert_equal(run.weights, case.train(case.kernels, draws, 7)[0].weights)


def test_training_reports_as_it_goes_and_leaves_the_old_weights_alone():
    case, reports = Case("GRU", "GRU"), []
    before = {name: weight.copy() for name, weight in case.weights.items()}
    run, _ = case.train(case.kernels, case.draws(), 250, report=reports.append)
    assert sum(reports) == 250
    assert len(reports) > 1
    np.testing.assert_equal(run.best, before)
    assert not any(np.array_equal(run.weights[name], before[name]) for name in before)


@pytest.mark.parametrize("unit", UNITS)
def test_a_nan_comes_back_as_nan(unit):
    case = Case(unit, unit)
    case.weights["encoder.embedding.weight"][:, 0] = np.nan
    run, loss = case.train(case.kernels, case.draws())
    assert np.isnan(loss)
    assert case.kernels.decode([run.weights], case.dev, 25).max() < len(case.is_end)


def test_examples_that_do_not_fit_the_model_are_refused():
    case = Case("GRU", "GRU", "content")
    for change, message in [({"slots": 3}, "slots"), ({"words": 3}, "vocabulary")]:
        kernels = KernelSeq2Seq(replace(case.architecture, **change), case.is_end)
        with pytest.raises(ValueError, match=message):
            kernels.decode([case.weights], case.dev, 25)


@pytest.mark.parametrize(
    ("unit", "attention"),
    [
        ("GRU", "none"),
        ("GRU", "location"),
        ("SRN", "content"),
        ("LSTM", "none"),
        ("ONLSTM", "none"),
        ("SquashedLSTM", "location"),
        ("UnsquashedGRU", "location"),
        (TREE, "none"),
    ],
)
def test_the_authors_checkpoints_give_their_outputs(reference, tmp_path, unit, attention):
    name = f"question_{unit}_{unit}_{attention}_0.001_256_0"
    expected = pd.read_csv(reference / "seq2seq" / "expected" / f"{name}.tsv", sep="\t")
    expected[["input", "target"]].to_csv(tmp_path / "data", sep="\t", index=False, header=False)
    model = load_model(reference / "seq2seq" / "checkpoints" / name, engine="numba")
    assert model.evaluate(tmp_path / "data")["output"].tolist() == expected["output"].tolist()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "engine", "unused"),
    [
        ("", "numba", TorchSeq2Seq),
        ("--engine torch", "torch", KernelSeq2Seq),
        ("--engine numba --optimizer adam", "torch", KernelSeq2Seq),
        ("--objective lm --decoder LSTM --optimizer sgd", "torch", KernelSeq2Seq),
    ],
)
def test_a_run_records_the_engine_that_trained_it(tmp_path, monkeypatch, options, engine, unused):
    monkeypatch.delattr(unused, "advance")
    assert recorded_engine(options, tmp_path) == engine
