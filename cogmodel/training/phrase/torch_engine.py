"""The torch engine: many runs of a phrase model at once, which is what fills a GPU."""

import weakref
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from cogmodel.inputs.encoding import EMPTY, EncodedTrials
from cogmodel.models.gradients import deferred_gradients
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import as_arrays, unstack
from cogmodel.models.phrase_lstm import PhraseLSTM
from cogmodel.training.own_model import OwnModel, seeded
from cogmodel.training.phrase.learner import BETAS, EPSILON, LEARNING_RATE, RunSetup
from cogmodel.training.replay import adam_options, replayed


class StackLearner:
    """Trains a model from (runs, trials, steps, input size) to logits, on sets of equal size."""

    def __init__(
        self,
        model: nn.Module,
        setups: Sequence[RunSetup],
        device: str = "cpu",
        dtype: torch.dtype = torch.float32,
    ):
        self._device, self._dtype = device, dtype
        self.model: Any = model.to(device, dtype)
        self._optimizer = torch.optim.Adam(
            self.model.parameters(), LEARNING_RATE, BETAS, EPSILON, **adam_options(device)
        )
        # Without a cycle of references, a finished stack frees the GPU's memory at once.
        self._step_now = partial(StackLearner._step, weakref.proxy(self))
        self._update = replayed(self._step_now, device)
        self._batch = self._stack([setup.inputs for setup in setups])
        self._labels = torch.tensor(np.stack([setup.labels for setup in setups]), device=device)
        self._loss_weights = self._tensor([setup.loss_weights() for setup in setups])

    def update(self, count: int) -> None:
        self.model.train()
        for _ in range(count):
            self._update()

    @torch.no_grad()
    def predict(self, inputs: Sequence[EncodedTrials]) -> list[np.ndarray]:
        self.model.eval()
        return list(self._logits(self._stack(inputs)).softmax(dim=-1).cpu().numpy())

    def weights(self) -> list[Weights]:
        return unstack(self.model.state_dict(), len(self._labels))

    def _step(self) -> Tensor:
        self._optimizer.zero_grad()
        with self._gradients() as backward:
            logits = self._logits(self._batch).flatten(0, 1)
            losses = functional.cross_entropy(logits, self._labels.flatten(), reduction="none")
            # A sum over runs gives each run the gradient that it would have alone.
            loss = (losses * self._loss_weights.flatten()).sum()
            backward(loss)
        self._optimizer.step()
        return loss.detach()

    def _gradients(self) -> AbstractContextManager[Callable[[Tensor], None]]:
        return nullcontext(Tensor.backward)

    def _logits(self, batch: Any) -> Tensor:
        return self.model(batch)

    def _stack(self, inputs: Sequence[EncodedTrials]) -> Any:
        return self._tensor([run.dense() for run in inputs])

    def _tensor(self, runs: Sequence[np.ndarray]) -> Tensor:
        return torch.tensor(np.stack(runs), dtype=self._dtype, device=self._device)


class OwnLearner(StackLearner):
    """Trains one run of a researcher's module, which has no axis for runs."""

    def __init__(self, own: OwnModel, module: nn.Module, setup: RunSetup, device: str):
        super().__init__(module, [setup], device)
        self._own = own
        self._update = self._step_now  # Its code may read values on the host, as no graph can.

    def predict(self, inputs: Sequence[EncodedTrials]) -> list[np.ndarray]:
        with seeded(0, self._device):  # Whatever it draws here must not shift its training's draws.
            return super().predict(inputs)

    def weights(self) -> list[Weights]:
        return [as_arrays(self.model.state_dict())]

    def _logits(self, batch: Tensor) -> Tensor:
        with self._own.explained("forward"):
            return self.model(batch[0])[None]


class _Batch(NamedTuple):
    phrases: Tensor  # (runs, distinct phrases, word steps, input size)
    has_empty_steps: bool
    selection: Tensor  # (runs, trials, distinct phrases), one-hot
    pictures: Tensor  # (runs, trials, input size)


class TorchLearner(StackLearner):
    """Trains the paper's LSTM, and reads each distinct phrase only once."""

    def __init__(
        self, setups: Sequence[RunSetup], device: str = "cpu", dtype: torch.dtype = torch.float32
    ):
        super().__init__(PhraseLSTM([setup.weights for setup in setups]), setups, device, dtype)

    def _gradients(self) -> AbstractContextManager[Callable[[Tensor], None]]:
        """Only this model's weights are large enough, beside its trials, to gain from deferring."""
        return deferred_gradients(self.model)

    def _logits(self, batch: _Batch) -> Tensor:
        # A product hands each phrase's state to its trials, because the gradient of indexing is
        # summed in no fixed order on a GPU.
        h, c = self.model.read(batch.phrases, skip_empty=batch.has_empty_steps)
        return self.model.answer(batch.pictures, (batch.selection @ h, batch.selection @ c))

    def _stack(self, inputs: Sequence[EncodedTrials]) -> _Batch:
        words = np.concatenate([run.words for run in inputs])
        distinct, which = np.unique(words, axis=0, return_inverse=True)
        selection = np.eye(len(distinct))[which.reshape(len(inputs), -1)]
        return _Batch(
            self._tensor([inputs[0].dense_words(distinct)] * len(inputs)),
            EMPTY in distinct,
            self._tensor(list(selection)),
            self._tensor([run.dense()[:, -1].copy() for run in inputs]),
        )
