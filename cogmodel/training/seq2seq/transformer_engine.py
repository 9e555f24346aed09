"""The numba engine for Transformers: one run at a time, on one core."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.architecture import LM, Architecture
from cogmodel.models.constants import MAX_GRADIENT_NORM
from cogmodel.models.initial_weights import Weights
from cogmodel.training.kernels.arithmetic import Parameter
from cogmodel.training.kernels.transformer import model
from cogmodel.training.kernels.transformer.layers import Dropout
from cogmodel.training.kernels.transformer.optimizer import Optimizer
from cogmodel.training.replay import ADAM_MOMENTS
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, TrainingSettings
from cogmodel.training.seq2seq.keyed_dropout import threshold_and_scale, word_hashes
from cogmodel.training.seq2seq.module_engine import PADDING, padded, source_and_labels
from cogmodel.training.seq2seq.transformer_layout import Room, TransformerLayout

_BETAS, _EPSILON = (0.9, 0.999), 1e-8  # the defaults of torch's Adam
_UPDATES_PER_REPORT = 25
_WORK_PER_REPORT = _UPDATES_PER_REPORT * 8 * 10**6
"""Sentences times weights. Larger batches and models report after fewer updates."""
_DECODED_AT_ONCE, _SCORED_AT_ONCE = 50, 10
_NO_DROPOUT = Dropout(np.zeros((0, 0, 2), np.int32), 0, 1.0)


class KernelTransformer:
    """Trains, decodes and scores runs of one architecture.

    `names` has the weights in the torch model's order, by which a checkpoint numbers Adam's state.
    """

    def __init__(self, architecture: Architecture, is_end: np.ndarray, names: Iterable[str]):
        self._architecture, self._is_end = architecture, is_end
        self._numbered = list(enumerate(names))
        self._lm = architecture.objective == LM

    def advance(
        self,
        runs: Sequence[Run],
        draws: Sequence[Draws],
        examples: EncodedExamples,
        training: TrainingSettings,
        count: int,
        report: Callable[[int], None],
    ) -> list[float]:
        (run,), (drawn,) = runs, draws
        batch = drawn.batches.shape[1]
        layout = self._layout(run.weights, examples, batch, precision=training.precision)
        optimizer = self._optimizer(layout, training, run.optimizer)
        stride = _WORK_PER_REPORT // (batch * layout.values.size)
        stride, total = max(1, min(stride, _UPDATES_PER_REPORT)), 0.0
        for start in range(0, count, stride):
            updates = run.updates + np.arange(start, min(start + stride, count))
            rows, _, keys = drawn.at(updates)
            source, labels, losses = self._batch(examples, rows.ravel())
            hashes = word_hashes(keys, batch, max(source.shape[1], labels.shape[1]))
            dropout = Dropout(hashes, *threshold_and_scale())
            model.update(layout.model, optimizer, int(updates[0]), source, labels, dropout, losses)
            words = (labels != PADDING).reshape(len(updates), -1).sum(axis=1)
            total += (losses.reshape(len(updates), -1).sum(axis=1) / words).sum()
            report(len(updates))
        run.weights = layout.packing.unpack(layout.values)
        if training.optimizer == "adam":
            run.optimizer = self._stored(layout, optimizer.weights, run.updates + count)
        return [float(total / count)]

    def decode(
        self, weights: Sequence[Weights], examples: EncodedExamples, limit: int
    ) -> np.ndarray:
        outputs = np.full((len(weights), len(examples.source), limit), PADDING, np.int16)
        for own, output in zip(weights, outputs, strict=True):
            layout = self._layout(own, examples, _DECODED_AT_ONCE, limit)
            for rows in _batches(len(output), _DECODED_AT_ONCE):
                source, out = padded(examples.source, rows), output[rows[0] : rows[-1] + 1]
                model.decode(layout.model, _as_given(source), _NO_DROPOUT, self._is_end, out)
        return outputs

    def log_probabilities(self, weights: Weights, examples: EncodedExamples) -> np.ndarray:
        """The natural log of each target's probability, given its input."""
        layout = self._layout(weights, examples, _SCORED_AT_ONCE)
        totals = np.empty(len(examples.source))
        for rows in _batches(len(totals), _SCORED_AT_ONCE):
            source, labels, losses = self._batch(examples, rows)
            model.score(layout.model, source, labels, _NO_DROPOUT, losses)
            if self._lm:
                losses[np.arange(labels.shape[1]) < examples.source.lengths[rows, None]] = 0
            totals[rows] = -losses.sum(axis=1)
        return totals

    def _batch(
        self, examples: EncodedExamples, rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The inputs, the words to predict, and zeros for their losses."""
        source, labels = map(_as_given, source_and_labels(examples, rows, self._lm))
        source[rows < 0] = PADDING
        return source, labels, np.zeros(labels.shape)

    def _layout(
        self,
        weights: Weights,
        examples: EncodedExamples,
        batch: int,
        limit: int | None = None,
        precision: str = "float32",
    ) -> TransformerLayout:
        """Room for these examples, or for their inputs and outputs of up to `limit` words."""
        highest = max(side.tokens.max(initial=0) for side in examples)
        if not highest < len(weights["output.bias"]) == len(self._is_end):
            raise ValueError("the vocabulary must have the model's words.")
        source, target = (side.tokens.shape[1] for side in examples)
        read = (source if self._lm else 0) + (target if limit is None else limit)
        room = Room(batch, source, int(read), stepwise=limit is not None)
        return TransformerLayout(self._architecture, weights, room, precision)

    def _optimizer(
        self, layout: TransformerLayout, training: TrainingSettings, saved: Weights
    ) -> Optimizer:
        """`saved` has what `_stored` gave, or nothing at the start."""
        moments = [layout.values[:0]] * len(ADAM_MOMENTS)
        if training.optimizer == "adam":
            numbered = self._numbered if saved else []
            moments = [
                layout.packing.pack({name: saved[f"{n}/{moment}"] for n, name in numbered})
                for moment in ADAM_MOMENTS
            ]
        weights, rate = Parameter(layout.values, *moments), float(training.lr)
        return Optimizer(weights, layout.gradient, rate, _BETAS, _EPSILON, MAX_GRADIENT_NORM)

    def _stored(self, layout: TransformerLayout, weights: Parameter, updates: int) -> Weights:
        state: Weights = {}
        step = np.array(updates, np.float32)
        for moment, packed in zip(ADAM_MOMENTS, (weights.mean, weights.square), strict=True):
            arrays = layout.packing.unpack(packed)
            for n, name in self._numbered:
                state |= {f"{n}/{moment}": arrays[name], f"{n}/step": step}
        return state


def _as_given(words: np.ndarray) -> np.ndarray:
    """Another type or order of array would be compiled anew."""
    return np.ascontiguousarray(words, np.int64)


def _batches(count: int, size: int) -> Iterator[np.ndarray]:
    for start in range(0, count, size):
        yield np.arange(start, min(start + size, count))
