"""The numba engine for seq2seq models: one run at a time, on one core, with plain SGD."""

from collections.abc import Callable, Sequence

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples, EncodedSentences
from cogmodel.models.architecture import DROPOUT, TREE, Architecture
from cogmodel.models.initial_weights import Weights
from cogmodel.training.hashing import threshold
from cogmodel.training.kernels.seq2seq import model
from cogmodel.training.kernels.seq2seq.batch import Sentences
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, TrainingSettings
from cogmodel.training.seq2seq.kernel_layout import Layout

_UPDATES_PER_REPORT = 100
_WORK_PER_REPORT = _UPDATES_PER_REPORT * 5 * 256**2
"""Batches and models that are larger than the paper's report after fewer updates."""
_DECODED_AT_ONCE = 20


class KernelSeq2Seq:
    """Trains and decodes runs of one architecture."""

    def __init__(self, architecture: Architecture, is_end: np.ndarray):
        self._architecture, self._is_end = architecture, is_end

    def advance(
        self,
        runs: Sequence[Run],
        draws: Sequence[Draws],
        examples: EncodedExamples,
        training: TrainingSettings,
        count: int,
        report: Callable[[int], None],
    ) -> list[float]:
        if training.optimizer != "sgd":
            raise ValueError(f"the kernels have no {training.optimizer}. Use the torch engine.")
        batch, done = draws[0].batches.shape[1], runs[0].updates
        layouts = [self._layout(run.weights, examples, batch, training=True) for run in runs]
        stride = _WORK_PER_REPORT // (batch * self._architecture.hidden_size**2)
        stride = max(1, min(stride, _UPDATES_PER_REPORT))
        dropout, rate = (threshold(DROPOUT), 1 / (1 - DROPOUT)), float(training.lr)
        losses = np.zeros((len(runs), count))
        for start in range(0, count, stride):
            updates = done + np.arange(start, min(start + stride, count))
            for layout, run_draws, loss in zip(layouts, draws, losses, strict=True):
                rows, forced, keys = run_draws.at(updates)
                sides = (_select(side, rows.ravel()) for side in examples)
                part = loss[start : start + stride]
                model.update(layout.model, *sides, forced, keys, dropout, rate, part)
            report(len(updates))
        for run, layout in zip(runs, layouts, strict=True):
            run.weights = layout.weights()
        return losses.mean(axis=1).tolist()

    def decode(
        self, weights: Sequence[Weights], examples: EncodedExamples, limit: int
    ) -> np.ndarray:
        order = np.argsort(examples.source.lengths[:-1], kind="stable")  # for little padding
        rows = np.pad(order, (0, -len(order) % _DECODED_AT_ONCE), mode="edge")
        source, target = (_select(side, rows) for side in examples)
        outputs = np.empty((len(weights), len(order), limit), np.int16)
        for run_weights, output in zip(weights, outputs, strict=True):
            layout = self._layout(run_weights, examples, _DECODED_AT_ONCE, training=False)
            tokens = np.full((len(rows), limit), -1, np.int16)
            model.decode(layout.model, source, target, tokens)
            output[order] = tokens[: len(order)]
        return outputs

    def _layout(
        self, weights: Weights, examples: EncodedExamples, batch: int, *, training: bool
    ) -> Layout:
        """Room for these examples. The kernels check no index, so the examples must fit."""
        architecture = self._architecture
        words, steps = (side.tokens.shape[1] for side in examples)
        highest = max(side.tokens.max() for side in examples)
        if not highest < architecture.words == len(self._is_end):
            raise ValueError(f"the vocabulary must have the model's {architecture.words} words.")
        if architecture.attention != "none" and words > architecture.slots:
            raise ValueError(f"{words} words do not fit {architecture.slots} slots of attention.")
        steps = steps if training or architecture.decoder == TREE else 1
        return Layout(architecture, weights, self._is_end, batch=batch, words=words, steps=steps)


def _select(side: EncodedSentences, rows: np.ndarray) -> Sentences:
    return Sentences(
        side.tokens[rows], side.lengths[rows], side.shapes[rows], side.turns, side.siblings
    )
