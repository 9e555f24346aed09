"""Transformers and language models that train in a moment."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from cogmodel.runs.run_files import read_weights
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.run import Simulation
from cogmodel.training.engines import Engine
from cogmodel.training.seq2seq.early_stopping import Check
from simulations.seq2seq.__main__ import main
from stimuli.syntax import Sizes, generate


@cache
def simulation_of(model, optimizer="sgd", task="question", **sizes):
    """So few sentences that some batches are short, and a stack's batches differ in length."""
    objective, decoder = model
    sizes = {"hidden_size": 8, "layers": 2, "batch_size": 4} | sizes
    training = {"optimizer": optimizer, "lr": 0.3 if optimizer == "sgd" else 0.01}
    condition = Condition.as_in_paper(
        task=task, objective=objective, decoder=decoder, **sizes, **training
    )
    corpus = Corpus(generate(task, sizes=Sizes(40, 12, 12, 12)), (None, None))
    return Simulation(condition, corpus, 0, Path())


def advance(simulation, runs, count, trainer=None, **settings):
    trainer = trainer or simulation.trainer(Engine("torch", "cpu"))
    draws = [simulation.draws(run.number) for run in runs]
    examples, training = simulation.corpus.splits["train"], replace(simulation.training, **settings)
    losses = trainer.advance(runs, draws, examples, training, count, lambda _: None)
    for run in runs:
        run.checks.append(Check(run.updates + count, 0, 0, 0))
    return losses


def assert_same_weights(ours, theirs, atol=2e-5):
    assert ours.weights.keys() == theirs.weights.keys()
    for name, weight in ours.weights.items():
        assert weight.flags.c_contiguous
        np.testing.assert_allclose(weight, theirs.weights[name], atol=atol, err_msg=name)


def recorded_engine(options, out):
    """What the command stores with a run's weights, after a dry run with the same options."""
    small = f"--sizes 40 5 5 5 --hs 8 --max-updates 2 --device cpu --quiet {options}".split()
    assert main([*small, "--dry-run"]) == 0
    assert main([*small, "--out", str(out)]) == 0
    (file,) = out.glob("runs/*/*.safetensors")
    return read_weights(file)[1]["engine"]
