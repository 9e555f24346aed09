"""Training and decoding a plain torch module: a Transformer, a language model, or one's own.

A batch holds inputs of one length, so a module never sees padding in an input. Word 0 starts what
it writes; a language model reads that word, the input and the target as one sentence.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, pad

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.architecture import LM, TRANSFORMER, Architecture
from cogmodel.models.constants import MAX_GRADIENT_NORM
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import as_arrays
from cogmodel.runs.seeds import derive_seed
from cogmodel.training.own_model import OwnModel, seeded
from cogmodel.training.replay import Update, adam_options, replayed
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, TrainingSettings
from cogmodel.training.seq2seq.modules import load_module

_DECODED_AT_ONCE = 250
_PADDING = -1


class ModuleSeq2Seq:
    """Trains and decodes one run at a time, always with teacher forcing."""

    def __init__(
        self, architecture: Architecture, is_end: np.ndarray, device: str, own: OwnModel | None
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
        module, total = self._load(run.weights).train(), torch.zeros((), device=self._device)
        optimizer = _optimizer(module, run.optimizer, training, self._device)
        step: Update = partial(self._step, module, optimizer)
        # A researcher's module may read a value on the host, which a graph cannot record.
        if self._architecture.decoder == TRANSFORMER:
            step = replayed(step, self._device)
        # Dropout is seeded anew at each check, which is where a killed run goes on.
        with seeded(derive_seed(drawn.dropout_key, run.updates), self._device):
            for rows in drawn.at(run.updates + np.arange(count))[0]:
                total += step(*self._batch(examples, rows[rows >= 0]))
                report(1)
        state = optimizer.state_dict()["state"]
        run.weights = as_arrays(module.state_dict())
        run.optimizer = as_arrays({f"{n}/{k}": v for n in state for k, v in state[n].items()})
        return [total.item() / count]

    @torch.no_grad()
    def decode(
        self, weights: Sequence[Weights], examples: EncodedExamples, limit: int
    ) -> np.ndarray:
        (module,), lengths = [self._load(w).eval() for w in weights], examples.source.lengths[:-1]
        outputs = np.full((len(lengths), limit), _PADDING, np.int16)
        for length, rows in _batches_of_one_length(lengths):
            words = self._greedy(module, self._tensor(examples.source.tokens[rows, :length]), limit)
            outputs[rows, : words.shape[1]] = words.cpu().numpy()
        return outputs[None]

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
        module = self._load(weights).eval()
        for length, rows in _batches_of_one_length(examples.source.lengths[:-1]):
            source, labels = self._batch(examples, rows)
            logits = self._teacher_forced(module, source, labels)
            losses = cross_entropy(logits.mT, labels, ignore_index=_PADDING, reduction="none")
            yield rows, -losses[:, length if self._lm else 0 :]

    def _step(
        self, module: nn.Module, optimizer: torch.optim.Optimizer, source: Tensor, labels: Tensor
    ) -> Tensor:
        """One update, on the mean cross-entropy of the words to predict."""
        optimizer.zero_grad()
        logits = self._teacher_forced(module, source, labels)
        loss = cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=_PADDING)
        loss.backward()
        nn.utils.clip_grad_norm_(module.parameters(), MAX_GRADIENT_NORM)
        optimizer.step()
        return loss.detach()

    def _batch(self, examples: EncodedExamples, rows: np.ndarray) -> tuple[Tensor, Tensor]:
        """The inputs, and the words to predict: the targets, and for a language model both."""
        source, target = (side.tokens[rows, : side.lengths[rows].max()] for side in examples)
        past_end = np.arange(target.shape[1]) >= examples.target.lengths[rows, None]
        labels = np.where(past_end, _PADDING, target)
        if self._lm:
            labels = np.concatenate([source, labels], axis=1)
        return self._tensor(source), self._tensor(labels)

    def _teacher_forced(self, module: nn.Module, source: Tensor, labels: Tensor) -> Tensor:
        """The logits under teacher forcing."""
        return self._logits(module, source, pad(labels[:, :-1].clamp(min=0), (1, 0)))

    def _greedy(self, module: nn.Module, source: Tensor, limit: int) -> Tensor:
        tokens = pad(source if self._lm else source[:, :0], (1, 0))
        is_end = self._tensor(self._is_end).bool()
        ended, written = torch.zeros_like(source[:, 0]).bool(), list[Tensor]()
        caches: list[dict] = [] if self._own else [{}]  # Others reread their output at each word.
        while len(written) < limit and not ended.all():
            best = self._logits(module, source, tokens, *caches)[:, -1].argmax(dim=-1)
            written.append(best.masked_fill(ended, _PADDING))
            ended |= is_end[best]
            tokens = best[:, None] if caches else torch.cat([tokens, best[:, None]], dim=1)
        return torch.stack(written, dim=1)

    def _logits(self, module: nn.Module, source: Tensor, *rest: Any) -> Tensor:
        with self._own.explained("forward") if self._own else nullcontext():
            return module(*rest) if self._lm else module(source, *rest)

    def _load(self, weights: Weights) -> nn.Module:
        return load_module(self._architecture, self._own, weights).to(self._device)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.tensor(array, dtype=torch.long).to(self._device, non_blocking=True)


def _batches_of_one_length(lengths: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    for length in np.unique(lengths):
        rows = np.flatnonzero(lengths == length)
        for part in np.split(rows, range(_DECODED_AT_ONCE, len(rows), _DECODED_AT_ONCE)):
            yield length, part


def _optimizer(
    module: nn.Module, saved: Weights, training: TrainingSettings, device: str
) -> torch.optim.Optimizer:
    optimizer: torch.optim.Optimizer
    if training.optimizer == "sgd":
        optimizer = torch.optim.SGD(module.parameters(), training.lr, fused=True)
    else:
        options = {"fused": True, **adam_options(device)}
        optimizer = torch.optim.Adam(module.parameters(), training.lr, **options)
    state: dict[int, dict[str, Tensor]] = {}
    for key, array in saved.items():
        number, name = key.split("/")
        state.setdefault(int(number), {})[name] = torch.tensor(array)
    optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
    return optimizer
