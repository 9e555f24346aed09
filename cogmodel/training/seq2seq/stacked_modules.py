"""Training our Transformers and language models, one run or a stack of them."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from torch import Tensor, nn

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.initial_weights import Weights
from cogmodel.training.replay import replayed
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, TrainingSettings
from cogmodel.training.seq2seq.flat_weights import FlatWeights
from cogmodel.training.seq2seq.keyed_dropout import KeyedDropout, word_hashes
from cogmodel.training.seq2seq.module_engine import PADDING, ModuleSeq2Seq
from cogmodel.training.seq2seq.modules import build_module

_PREPARED_AT_ONCE = 25


class StackedModules(ModuleSeq2Seq):
    """A run is the same alone, in any stack and on any device, up to rounding."""

    def advance(
        self,
        runs: Sequence[Run],
        draws: Sequence[Draws],
        examples: EncodedExamples,
        training: TrainingSettings,
        count: int,
        report: Callable[[int], None],
    ) -> list[float]:
        module = build_module(self._architecture, None)
        precision = getattr(torch, training.precision)
        weights = FlatWeights(module, [run.weights for run in runs], self._device, precision)
        weights.start_optimizer(training, [run.optimizer for run in runs])
        dropout = KeyedDropout(module, self._architecture.hidden_size, self._device, precision)
        step = replayed(partial(self._step, module, weights, dropout), self._device)
        total = torch.zeros(len(runs), device=self._device)
        for start in range(0, count, _PREPARED_AT_ONCE):
            updates = runs[0].updates + np.arange(start, min(start + _PREPARED_AT_ONCE, count))
            for batch in self._prepared(draws, examples, updates):
                total += step(*batch)
            report(len(updates))
        for run, *result in zip(runs, weights.weights(), weights.optimizer_states(), strict=True):
            run.weights, run.optimizer = result
        return (total / count).tolist()

    def _prepared(
        self, draws: Sequence[Draws], examples: EncodedExamples, updates: np.ndarray
    ) -> list[tuple[Tensor, Tensor, Tensor]]:
        """Each update's inputs, words to predict, and the hashes for its dropout."""
        batches, _, keys = zip(*(run.at(updates) for run in draws), strict=True)
        prepared = []
        for rows, keys_now in zip(np.hstack(batches), np.column_stack(keys), strict=True):
            source, labels = self._batch(examples, rows)
            words = max(source.shape[1], labels.shape[1])
            hashes = torch.from_numpy(word_hashes(keys_now, len(rows) // len(draws), words))
            prepared.append((source, labels, hashes.to(self._device)))
        return prepared

    def _step(
        self,
        module: nn.Module,
        weights: FlatWeights,
        dropout: KeyedDropout,
        source: Tensor,
        labels: Tensor,
        hashes: Tensor,
    ) -> Tensor:
        """One update, on each run's mean cross-entropy of the words to predict."""
        dropout.draw(hashes)
        losses = self._losses(module, source, labels).view(weights.runs, -1)
        means = losses.sum(dim=1) / (labels != PADDING).view(weights.runs, -1).sum(dim=1)
        weights.update(means.sum())  # which gives each run the gradient that it would have alone
        return means.detach()

    def _load(self, weights: Sequence[Weights]) -> nn.Module:
        module = build_module(self._architecture, None)
        FlatWeights(module, weights, self._device)
        return module
