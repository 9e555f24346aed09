"""The torch engine: many runs of the phrase LSTM at once, which is what fills a GPU."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from cogmodel.inputs.encoding import EncodedTrials
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import unstack
from cogmodel.models.phrase_lstm import PhraseLSTM
from cogmodel.training.phrase.learner import BETAS, EPSILON, LEARNING_RATE, Lesson


class _Batch(NamedTuple):
    phrases: Tensor  # (runs, distinct phrases, 3, input size)
    selection: Tensor  # (runs, trials, distinct phrases), one-hot
    pictures: Tensor  # (runs, trials, input size)


class TorchLearner:
    """Trains runs that share a vocabulary and a training size."""

    def __init__(
        self, lessons: Sequence[Lesson], device: str = "cpu", dtype: torch.dtype = torch.float32
    ):
        self._device, self._dtype = device, dtype
        self.model = PhraseLSTM([lesson.weights for lesson in lessons]).to(device, dtype)
        self._optimizer = torch.optim.Adam(self.model.parameters(), LEARNING_RATE, BETAS, EPSILON)
        self._batch = self._stack([lesson.inputs for lesson in lessons])
        self._labels = torch.tensor(np.stack([lesson.labels for lesson in lessons]), device=device)
        self._loss_weights = self._tensor([lesson.loss_weights() for lesson in lessons])

    def update(self, count: int) -> None:
        for _ in range(count):
            self._optimizer.zero_grad()
            logits = self._logits(self._batch).transpose(1, 2)
            losses = functional.cross_entropy(logits, self._labels, reduction="none")
            # A sum over runs gives each run the gradient that it would have alone.
            (losses * self._loss_weights).sum().backward()
            self._optimizer.step()

    @torch.no_grad()
    def predict(self, inputs: Sequence[EncodedTrials]) -> list[np.ndarray]:
        return list(self._logits(self._stack(inputs)).softmax(dim=-1).cpu().numpy())

    def weights(self) -> list[Weights]:
        return unstack(self.model.state_dict(), len(self._labels))

    def _logits(self, batch: _Batch) -> Tensor:
        # Each distinct phrase is read once. A product hands its state to the trials, because the
        # gradient of indexing is summed in no fixed order on a GPU.
        h, c = self.model.read(batch.phrases)
        return self.model.answer(batch.pictures, (batch.selection @ h, batch.selection @ c))

    def _stack(self, inputs: Sequence[EncodedTrials]) -> _Batch:
        words = np.concatenate([run.words for run in inputs])
        distinct, which = np.unique(words, axis=0, return_inverse=True)
        vectors = inputs[0].word_vectors
        phrases = np.zeros((*distinct.shape, inputs[0].input_size))
        phrases[..., : vectors.shape[1]] = vectors[distinct]
        selection = np.eye(len(distinct))[which.reshape(len(inputs), -1)]
        return _Batch(
            self._tensor([phrases] * len(inputs)),
            self._tensor(list(selection)),
            self._tensor([run.dense()[:, -1].copy() for run in inputs]),
        )

    def _tensor(self, runs: Sequence[np.ndarray]) -> Tensor:
        return torch.tensor(np.stack(runs), dtype=self._dtype, device=self._device)
