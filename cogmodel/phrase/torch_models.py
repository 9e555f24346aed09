"""The phrase models that only torch trains. They have the methods of `models.LSTM`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import isqrt

import numpy as np
import torch
from torch import nn

from cogmodel.inputs.encoding import EncodedTrials, Encoder
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import as_arrays, stack
from cogmodel.models.structured import FlatPhrase, StructuredPhrase
from cogmodel.phrase.models import LSTM, footprint
from cogmodel.runs.memory import Footprint
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel, seeded
from cogmodel.training.phrase.learner import Learner, RunSetup
from cogmodel.training.phrase.torch_engine import OwnLearner, StackLearner

_SMALL_STACK = 10


class Structured(LSTM):
    """The structured model or its flat twin."""

    def __init__(self, encoder: Encoder, *, flat: bool):
        super().__init__(encoder, 100)  # It takes no more memory than the paper's LSTM.
        self._class = FlatPhrase if flat else StructuredPhrase

    def engine(self, wanted: Engine) -> Engine:
        return wanted.in_torch()

    def stack_size(self, engine: Engine, trials: int) -> int:
        """The model is so small that even a CPU gains severalfold from a stack."""
        return _SMALL_STACK if engine.device == "cpu" else super().stack_size(engine, trials)

    def weights(self, seed: int) -> Weights:
        return self._model(1).random_weights(np.random.default_rng(seed))

    def module(self, weights: Weights) -> nn.Module:
        model = self._model(1)
        model.load_state_dict(stack([weights]))
        return model

    @contextmanager
    def learner(self, setups: Sequence[RunSetup], engine: Engine) -> Iterator[Learner]:
        model = self._model(len(setups))
        model.load_state_dict(stack([setup.weights for setup in setups]))
        yield StackLearner(model, setups, engine.device)

    def _model(self, runs: int) -> StructuredPhrase:
        encoder = self._encoder
        return self._class(
            runs,
            encoder.word_width,
            encoder.length,
            encoder.object_width,
            ordinal_step=encoder.ordinal_step,
            skip_empty=encoder.has_empty_steps,
        )


class Own:
    """A researcher's module, which draws its own weights. Creating this makes a dry run."""

    def __init__(self, own: OwnModel, trials: EncodedTrials, outputs: int):
        self._own, self._input_size, self._outputs = own, trials.input_size, outputs
        self._inputs = inputs = torch.tensor(trials.dense())
        with seeded(0):
            module = self._module().eval()
            self._parameters = sum(weight.numel() for weight in module.parameters())
            shape = {"batch": len(inputs), "n_outputs": self._outputs}
            together = own.try_out(module, inputs, shape=shape)
            with own.explained("forward on a smaller batch", "Allow any number of trials."):
                apart = module(inputs[2:])
            if apart.shape != together[2:].shape or not apart.allclose(together[2:], atol=1e-4):
                raise own.error(
                    "its answer to a trial depends on the other trials, or on chance. "
                    "Give layers batch_first=True, and use dropout only if self.training."
                )

    def engine(self, wanted: Engine) -> Engine:
        return wanted.in_torch()

    def try_out(self, device: str) -> None:
        if device == "cuda":
            with seeded(0):
                self._own.try_on_gpu(self._module(), self._inputs)

    def stack_size(self, engine: Engine, trials: int) -> int:
        return 1

    def footprint(self, trials: int) -> Footprint:
        """Its activations are unknown, and are taken to be those of an LSTM of as many weights."""
        hidden = isqrt(self._parameters // 4)
        return footprint(self._parameters, trials, self._input_size, hidden)._replace(stacks=False)

    def weights(self, seed: int) -> Weights:
        """Those that `learner` starts from, since it draws them from the same seed."""
        with seeded(seed):
            return as_arrays(self._module().state_dict())

    def module(self, weights: Weights) -> nn.Module:
        with seeded(0):
            module = self._module()
        with self._own.explained("loading weights", "Use the file that the run was trained with."):
            module.load_state_dict({name: torch.tensor(w) for name, w in weights.items()})
        return module

    @contextmanager
    def learner(self, setups: Sequence[RunSetup], engine: Engine) -> Iterator[Learner]:
        (setup,) = setups
        with seeded(setup.seed, engine.device):
            yield OwnLearner(self._own, self._module(), setup, engine.device)

    def _module(self) -> nn.Module:
        return self._own.build(input_size=self._input_size, n_outputs=self._outputs)
