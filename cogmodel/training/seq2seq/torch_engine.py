"""The torch engine for seq2seq models: a stack of runs, with no sync in the loop over updates."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import numpy as np
import torch

from cogmodel.inputs.sentences import EncodedExamples, EncodedSentences
from cogmodel.models.architecture import DROPOUT, Architecture
from cogmodel.models.batch import Sentences, TrainingNoise
from cogmodel.models.gradients import deferred_gradients
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import stack, unstack
from cogmodel.models.seq2seq import Seq2Seq
from cogmodel.training.engines import decoded_at_once
from cogmodel.training.hashing import scramble, threshold
from cogmodel.training.replay import ADAM_MOMENTS, adam_options, replayed
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, TrainingSettings

_UPDATES_PER_TRANSFER = 25


class TorchSeq2Seq:
    """Trains and decodes runs of one architecture."""

    def __init__(
        self,
        architecture: Architecture,
        is_end: np.ndarray,
        device: str = "cpu",
        dtype: torch.dtype = torch.float32,
    ):
        self._architecture, self._device, self._dtype = architecture, device, dtype
        self._is_end = torch.tensor(is_end, device=device)

    def model(self, weights: Sequence[Weights]) -> Seq2Seq:
        """A stack of runs on this engine's device."""
        with torch.device(self._device):
            model = Seq2Seq(len(weights), self._architecture).to(self._dtype)
        for name, stacked in model.state_dict().items():
            for row, run in zip(stacked, weights, strict=True):
                row.copy_(torch.tensor(run[name]))
        return model

    def advance(
        self,
        runs: Sequence[Run],
        draws: Sequence[Draws],
        examples: EncodedExamples,
        training: TrainingSettings,
        count: int,
        report: Callable[[int], None],
    ) -> list[float]:
        model, done = self.model([run.weights for run in runs]), runs[0].updates
        optimizer = self._optimizer(model, runs, training)
        total = self.update(model, optimizer, draws, examples, done + np.arange(count), report)
        moments = {
            f"{moment}/{name}": optimizer.state[parameter][moment]
            for name, parameter in model.named_parameters()
            for moment in (ADAM_MOMENTS if training.optimizer == "adam" else ())
        }
        results = zip(
            unstack(model.state_dict(), len(runs)), unstack(moments, len(runs)), strict=True
        )
        for run, result in zip(runs, results, strict=True):
            run.weights, run.optimizer = result
        return (total / count).tolist()

    def update(
        self,
        model: Seq2Seq,
        optimizer: torch.optim.Optimizer,
        draws: Sequence[Draws],
        examples: EncodedExamples,
        updates: np.ndarray,
        report: Callable[[int], None] = lambda _: None,
    ) -> torch.Tensor:
        """Make the updates with these numbers. Returns each run's summed loss."""
        step = replayed(partial(self._step, model, optimizer), self._device)
        total = torch.zeros(len(draws), device=self._device, dtype=self._dtype)
        for start in range(0, len(updates), _UPDATES_PER_TRANSFER):
            numbers = updates[start : start + _UPDATES_PER_TRANSFER]
            parts = zip(*(run.at(numbers) for run in draws), strict=True)
            rows, forced, keys = (np.stack(part, axis=1) for part in parts)  # (updates, runs, ...)
            for source, target, forced_now, keys_now in zip(
                self._batches(examples.source, rows),
                self._batches(examples.target, rows),
                torch.tensor(forced, device=self._device),
                torch.tensor(keys, device=self._device),
                strict=True,
            ):
                total += step(forced_now, keys_now, *source, *target)
            report(len(numbers))
        return total

    @torch.no_grad()
    def decode(
        self, weights: Sequence[Weights], examples: EncodedExamples, limit: int
    ) -> np.ndarray:
        model = self.model(weights)
        outputs = np.full((len(weights), len(examples.source), limit), -1, np.int16)
        order = np.argsort(examples.source.lengths[:-1], kind="stable")  # for little padding
        size = decoded_at_once(len(weights))
        for start in range(0, len(order), size):
            part = order[start : start + size]
            rows = np.tile(part, (1, len(weights), 1))
            source, target = (next(self._batches(side, rows)) for side in examples)
            tokens = model.decode(source, target, self._is_end, limit).cpu().numpy()
            outputs[:, part, : tokens.shape[-1]] = tokens
        return outputs

    @torch.no_grad()
    def log_probabilities(self, weights: Weights, examples: EncodedExamples) -> np.ndarray:
        """The natural log of each target's probability in one run, with teacher forcing."""
        model, count, parts = self.model([weights]), len(examples.source), []
        forced = torch.ones(1, dtype=torch.bool, device=self._device)
        size = decoded_at_once(1)
        for rows in np.split(np.arange(count), range(size, count, size)):
            source, target = (next(self._batches(side, rows[None, None])) for side in examples)
            no_dropout = torch.ones(*target.tokens.shape, 1, device=self._device)
            noise = TrainingNoise(forced, no_dropout)
            logits, counted = model.decoder(model.encoder(source), target, noise, self._is_end)
            words = logits.log_softmax(dim=-1).gather(-1, target.tokens[..., None])[..., 0]
            parts.append(words.where(counted, 0).sum(dim=-1)[0].cpu().numpy())
        return np.concatenate(parts)

    def _step(
        self,
        model: Seq2Seq,
        optimizer: torch.optim.Optimizer,
        forced: torch.Tensor,
        keys: torch.Tensor,
        *sentences: torch.Tensor,
    ) -> torch.Tensor:
        """One update. A graph takes plain tensors, so the source and the target come in parts."""
        source, target = Sentences(*sentences[:3]), Sentences(*sentences[3:])
        noise = TrainingNoise(forced, self._dropout(keys, *target.tokens.shape[1:]))
        optimizer.zero_grad()
        with deferred_gradients(model) as backward:
            loss = model(source, target, noise, self._is_end)
            backward(loss.sum())  # which gives each run the gradient that it would have alone
        optimizer.step()
        return loss.detach()

    def _batches(self, sentences: EncodedSentences, rows: np.ndarray) -> Iterator[Sentences]:
        """Send several batches to the device at once. Their sizes are worked out on the host.

        On a GPU they all get the same size, so that one graph serves them.
        """
        lengths, forks = sentences.lengths[rows], sentences.forks[sentences.shapes[rows]]
        is_word = np.arange(sentences.tokens.shape[1]) < lengths[..., None]
        tokens = torch.tensor(sentences.tokens[rows], device=self._device).long()
        mask, trees = (torch.tensor(array, device=self._device) for array in (is_word, forks))
        branches = (forks[..., 0] >= 0).any(axis=(1, 2))  # (batches, depth, nodes)
        sizes = np.column_stack(
            [lengths.max(axis=(1, 2)), branches[:, :, 0].sum(axis=1), branches.sum(axis=2).max(1)]
        ).clip(min=1)
        if self._device == "cuda":
            sizes[:] = sizes.max(axis=0)
        for n, (words, depth, nodes) in enumerate(sizes):
            yield Sentences(
                tokens[n, ..., :words], mask[n, ..., :words], trees[n, :, :, :depth, :nodes]
            )

    def _dropout(self, keys: torch.Tensor, batch: int, words: int) -> torch.Tensor:
        shape = words, batch, self._architecture.hidden_size
        counters = torch.arange(int(np.prod(shape)), device=self._device).view(shape)
        kept = scramble(keys.view(-1, 1, 1, 1) + counters) >= threshold(DROPOUT)
        return kept.transpose(1, 2).to(self._dtype) / (1 - DROPOUT)

    def _optimizer(
        self, model: Seq2Seq, runs: Sequence[Run], training: TrainingSettings
    ) -> torch.optim.Optimizer:
        if training.optimizer == "sgd":
            return torch.optim.SGD(model.parameters(), training.lr)
        optimizer = torch.optim.Adam(model.parameters(), training.lr, **adam_options(self._device))
        if saved := stack([run.optimizer for run in runs]):
            done = torch.tensor(float(runs[0].updates), device=self._device)
            for name, parameter in model.named_parameters():
                state = {
                    moment: saved[f"{moment}/{name}"].to(self._device) for moment in ADAM_MOMENTS
                }
                optimizer.state[parameter] = state | {"step": done.clone()}
        return optimizer
