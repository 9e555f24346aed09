"""Decoding and scoring with a plain torch module, and training a researcher's own.

Word 0 starts what a module writes. A language model reads that word, the input and the target as
one sentence. A run's batch holds inputs of one length, so a researcher's module sees none padded.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from cogmodel.inputs.sentences import EncodedExamples, EncodedSentences
from cogmodel.models.architecture import LM, Architecture
from cogmodel.models.constants import MAX_GRADIENT_NORM
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import as_arrays
from cogmodel.runs.seeds import derive_seed
from cogmodel.training.engines import decoded_at_once, without_tf32
from cogmodel.training.own_model import OwnModel, seeded
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, TrainingSettings
from cogmodel.training.seq2seq.flat_weights import optimizer_for
from cogmodel.training.seq2seq.modules import load_module

PADDING = -1


class ModuleSeq2Seq:
    """Trains one run at a time, always with teacher forcing."""

    def __init__(
        self,
        architecture: Architecture,
        is_end: np.ndarray,
        device: str,
        own: OwnModel | None = None,
    ):
        self._architecture, self._is_end = architecture, is_end
        self._device, self._own, self._lm = device, own, architecture.objective == LM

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
        module, total = self._load([run.weights]).train(), torch.zeros((), device=self._device)
        optimizer = optimizer_for(module.parameters(), training, self._device)
        _restore(optimizer, run.optimizer)
        # Dropout is seeded anew at each check, which is where a killed run goes on.
        with seeded(derive_seed(drawn.dropout_key, run.updates), self._device):
            for rows in drawn.at(run.updates + np.arange(count))[0]:
                source, labels = self._batch(examples, rows[rows >= 0])
                optimizer.zero_grad()
                loss = self._losses(module, source, labels).sum() / (labels != PADDING).sum()
                loss.backward()
                nn.utils.clip_grad_norm_(module.parameters(), MAX_GRADIENT_NORM)
                optimizer.step()
                total += loss.detach()
                report(1)
        state = optimizer.state_dict()["state"]
        run.weights = as_arrays(module.state_dict())
        run.optimizer = as_arrays({f"{n}/{k}": v for n in state for k, v in state[n].items()})
        return [total.item() / count]

    @torch.no_grad()
    def decode(
        self, weights: Sequence[Weights], examples: EncodedExamples, limit: int
    ) -> np.ndarray:
        module, lengths = self._load(weights).eval(), examples.source.lengths[:-1]
        outputs = np.full((len(weights), len(lengths), limit), PADDING, np.int16)
        size = decoded_at_once(len(weights))
        for length, rows in _batches_of_one_length(lengths, size):
            source = self._tensor(examples.source.tokens[rows, :length]).repeat(len(weights), 1)
            words = self._greedy(module, source, limit).view(len(weights), len(rows), -1)
            outputs[:, rows, : words.shape[-1]] = words.cpu().numpy()
        return outputs

    def log_probabilities(self, weights: Weights, examples: EncodedExamples) -> np.ndarray:
        """The natural log of each target's probability, given its input."""
        totals = np.empty(len(examples.source))
        for rows, logs in self._scored_batches(weights, examples):
            totals[rows] = logs.sum(dim=1).cpu().numpy()
        return totals

    def word_log_probabilities(
        self, weights: Weights, examples: EncodedExamples
    ) -> list[np.ndarray]:
        """For each target, the same of each of its words."""
        found: dict[int, np.ndarray] = {}
        for rows, logs in self._scored_batches(weights, examples):
            found.update(zip(rows, logs.double().cpu().numpy(), strict=True))
        return [found[row][:length] for row, length in enumerate(examples.target.lengths[:-1])]

    @torch.no_grad()
    def _scored_batches(
        self, weights: Weights, examples: EncodedExamples
    ) -> Iterator[tuple[np.ndarray, Tensor]]:
        """Each batch's rows, and the log probabilities of their targets' words: 0 past the end."""
        module = self._load([weights]).eval()
        for length, rows in _batches_of_one_length(
            examples.source.lengths[:-1], decoded_at_once(1)
        ):
            losses = self._losses(module, *self._batch(examples, rows))
            yield rows, -losses[:, length if self._lm else 0 :]

    def _batch(self, examples: EncodedExamples, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        source, labels = source_and_labels(examples, rows, self._lm)
        return self._tensor(source), self._tensor(labels)

    def _losses(self, module: nn.Module, source: Tensor, labels: Tensor) -> Tensor:
        """Each word's cross-entropy under teacher forcing, and 0 on padding."""
        logits = self._logits(module, source, pad(labels[:, :-1].clamp(min=0), (1, 0)))
        losses = cross_entropy(
            logits.flatten(0, 1).float(), labels.flatten(), ignore_index=PADDING, reduction="none"
        )
        return losses.view(labels.shape)

    def _greedy(self, module: nn.Module, source: Tensor, limit: int) -> Tensor:
        tokens = pad(source if self._lm else source[:, :0], (1, 0))
        is_end = self._tensor(self._is_end).bool()
        ended, written = torch.zeros_like(tokens[:, 0]).bool(), list[Tensor]()
        caches: list[dict] = [] if self._own else [{}]  # Others reread their output at each word.
        while len(written) < limit and not ended.all():
            best = self._logits(module, source, tokens, *caches)[:, -1].argmax(dim=-1)
            written.append(best.masked_fill(ended, PADDING))
            ended |= is_end[best]
            tokens = best[:, None] if caches else torch.cat([tokens, best[:, None]], dim=1)
        return torch.stack(written, dim=1)

    def _logits(self, module: nn.Module, source: Tensor, *rest: Any) -> Tensor:
        explained = self._own.explained("forward") if self._own else nullcontext()
        with explained, without_tf32(self._device):
            return module(*rest) if self._lm else module(source, *rest)

    def _load(self, weights: Sequence[Weights]) -> nn.Module:
        (only,) = weights
        return load_module(self._architecture, self._own, only).to(self._device)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.long).to(self._device, non_blocking=True)


def source_and_labels(
    examples: EncodedExamples, rows: np.ndarray, lm: bool
) -> tuple[np.ndarray, np.ndarray]:
    """The inputs, and the words to predict: the targets, and for a language model both.

    A row of -1 fills a short batch. It gets another row's input, and nothing to predict.
    """
    source, labels = (padded(side, np.where(rows < 0, rows.max(), rows)) for side in examples)
    if lm:
        both = np.concatenate([source, labels], axis=1)
        words_first = np.argsort(both == PADDING, axis=1, kind="stable")
        labels = np.take_along_axis(both, words_first, axis=1)
        labels = labels[:, : (labels != PADDING).sum(axis=1).max()]
    labels[rows < 0] = PADDING
    return source, labels


def padded(side: EncodedSentences, rows: np.ndarray) -> np.ndarray:
    """Some sentences' words, with `PADDING` up to the longest."""
    tokens = side.tokens[rows, : side.lengths[rows].max()]
    return np.where(np.arange(tokens.shape[1]) < side.lengths[rows, None], tokens, PADDING)


def _batches_of_one_length(lengths: np.ndarray, size: int) -> Iterator[tuple[int, np.ndarray]]:
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for part in np.split(rows, range(size, len(rows), size)):
            yield length, part


def _restore(optimizer: torch.optim.Optimizer, saved: Weights) -> None:
    state: dict[int, dict[str, Tensor]] = {}
    for key, array in saved.items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = torch.tensor(array)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
