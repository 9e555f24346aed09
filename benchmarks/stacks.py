"""Runs of the phrase LSTM, the GRU and the tree model, ready to be timed on either engine."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.phrase_speed import make_setup
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.run import Simulation
from cogmodel.seq2seq.trainers import trainer_for
from cogmodel.training.engines import Engine
from cogmodel.training.phrase.kernel_engine import KernelLearner
from cogmodel.training.phrase.torch_engine import TorchLearner
from stimuli.syntax.tasks import Sizes, generate

PHRASE = "phrase LSTM"
UNITS = {"GRU": "GRU", "tree to tree": "Tree"}
KERNELS = Engine("numba", "cpu")


@cache
def setup():
    """The phrase command's default: 500 trials of word2vec input."""
    return make_setup("interpolation", 500, "word2vec")


@cache
def simulation(model: str) -> Simulation:
    """The paper's settings for `question`. An update takes as long with fewer sentences."""
    condition = Condition.as_in_paper(task="question", encoder=UNITS[model], decoder=UNITS[model])
    trees = condition.architecture().trees(condition.parse_strategy)
    corpus = Corpus(generate("question", 0, Sizes(10_000, 10, 10, 10)), trees)
    return Simulation(condition, corpus, 0, Path())


def loop(model: str, engine: Engine, runs: range) -> Callable[[int], None]:
    """A function that makes some updates of a stack, and fetches its weights.

    No batch ends early, as is true once a model has learned.
    """
    if model == PHRASE:
        setups = [setup()] * len(runs)
        if engine == KERNELS:
            learner = KernelLearner(*setups)
        else:
            learner = TorchLearner(setups, engine.device)

        def update_phrases(count: int) -> None:
            learner.update(count)
            learner.weights()

        return update_phrases

    task = simulation(model)
    trainer = trainer_for(engine, task.architecture, np.zeros_like(task.corpus.vocabulary.is_end))
    stack, draws = [task.start(n) for n in runs], [task.draws(n) for n in runs]

    def update_sentences(count: int) -> None:
        examples = task.corpus.splits["train"]
        trainer.advance(stack, draws, examples, task.training, count, lambda _: None)

    return update_sentences
