"""The paper's model on the phrase task: how it starts, and what trains it.

With the kernels it needs no torch, which takes seconds to import. The kinds of model that do are
in `torch_models`.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

import numpy as np

from cogmodel.inputs.encoding import Encoder
from cogmodel.models.initial_weights import Weights, phrase_lstm_weights
from cogmodel.runs.memory import Footprint
from cogmodel.training.engines import Engine
from cogmodel.training.phrase.learner import Learner, RunSetup

if TYPE_CHECKING:
    from torch import nn


def footprint(parameters: int, trials: int, inputs: int, hidden: int) -> Footprint:
    """Training and testing hold a dozen copies of the weights, besides the activations."""
    activations = trials * (5 * inputs + 40 * hidden)
    return Footprint(weights=4 * parameters, run=4 * (12 * parameters + activations))


class LSTM:
    """The paper's model, on either engine. The other kinds have the same methods."""

    def __init__(self, encoder: Encoder, hidden_size: int):
        self._encoder, self._hidden_size = encoder, hidden_size

    def engine(self, wanted: Engine) -> Engine:
        """The engine that really trains."""
        return wanted

    def try_out(self, device: str) -> None:
        """Refuse a model that cannot run on this device. Ours run on any."""

    def stack_size(self, engine: Engine, trials: int) -> int:
        """How many runs to train at once, by a generous estimate of their memory."""
        return engine.stack_size(self.footprint(trials).run)

    def footprint(self, trials: int) -> Footprint:
        """The memory of a run with so many trials."""
        inputs, hidden = self._encoder.input_size, self._hidden_size
        return footprint(4 * (inputs + hidden) * hidden, trials, inputs, hidden)

    def weights(self, seed: int) -> Weights:
        """One run's starting weights."""
        sizes = self._encoder.input_size, self._hidden_size, self._encoder.outputs
        return phrase_lstm_weights(*sizes, np.random.default_rng(seed))

    def module(self, weights: Weights) -> "nn.Module":
        """One run in torch."""
        from cogmodel.models.phrase_lstm import PhraseLSTM

        return PhraseLSTM([weights])

    @contextmanager
    def learner(self, setups: Sequence[RunSetup], engine: Engine) -> Iterator[Learner]:
        """A stack of runs, to be trained within the block."""
        if engine.name == "numba":
            from cogmodel.training.phrase.kernel_engine import KernelLearner

            yield KernelLearner(*setups)
        else:
            from cogmodel.training.phrase.torch_engine import TorchLearner

            yield TorchLearner(setups, engine.device)
