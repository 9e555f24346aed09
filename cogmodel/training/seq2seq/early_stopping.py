"""Training seq2seq runs until they stop improving on the dev set, or for a fixed time."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np

from cogmodel.inputs.sentences import EncodedExamples
from cogmodel.models.initial_weights import Weights
from cogmodel.training.seq2seq.draws import Draws


@dataclass(frozen=True, kw_only=True)
class TrainingSettings:
    """How a run is trained, and when it stops."""

    optimizer: str
    lr: float
    batch_size: int
    check_every: int
    min_updates: int
    patience: int
    max_updates: int | None
    updates: int | None = None
    """A fixed length in place of early stopping. The last weights count, not the best."""
    precision: str = "float32"
    """Of a Transformer's arithmetic in training. Weights are kept and tested in float32."""


class Check(NamedTuple):
    """A point on a learning curve. `gen_key` is only recorded; no decision looks at it."""

    updates: int
    loss: float | None
    dev_full: float | None
    gen_key: float | None
    key: str | None = None
    """The fingerprint of the words that `gen_key` looked at."""
    dev_perplexity: float | None = None
    """For plain sentences, which have no accuracy."""

    @property
    def dev_score(self) -> float:
        """What stopping goes by: accuracy, or else perplexity. Higher is better, and 0 is worst."""
        return 1 / self.dev_perplexity if self.dev_perplexity else self.dev_full or 0.0


@dataclass
class Run:
    """Everything that changes during a run, and so everything that a checkpoint must hold."""

    number: int
    weights: Weights
    best: Weights
    optimizer: Weights = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)

    @property
    def updates(self) -> int:
        return self.checks[-1].updates if self.checks else 0

    def outcome(self, training: TrainingSettings) -> str | None:
        """Why the run is over: `converged`, `fixed`, `max_updates` or `failed`; or None."""
        if self.checks and self.checks[-1].loss is None:
            return "failed"
        if training.updates:
            return "fixed" if self.updates == training.updates else None
        dev = [check.dev_score for check in self.checks]
        recent, earlier = dev[-training.patience :], [0.0, *dev[: -training.patience]]
        stalled = len(recent) == training.patience and max(recent) <= max(earlier)
        if stalled and self.updates >= training.min_updates:
            return "converged"
        return "max_updates" if self.updates == training.max_updates else None


class Trainer(Protocol):
    """What an engine must offer. It keeps nothing between calls, so stacks can change."""

    def advance(
        self,
        runs: Sequence[Run],
        draws: Sequence[Draws],
        examples: EncodedExamples,
        training: TrainingSettings,
        count: int,
        report: Callable[[int], None],
    ) -> list[float]:
        """Make some updates of runs that have all had equally many. Returns their mean losses."""

    def decode(
        self, weights: Sequence[Weights], examples: EncodedExamples, limit: int
    ) -> np.ndarray:
        """Greedy outputs of at most `limit` words: (runs, sentences, words), padded with -1."""


def train(
    runs: Sequence[Run],
    training: TrainingSettings,
    *,
    advance: Callable[[Sequence[Run], int], list[float]],
    measure: Callable[[Sequence[Run]], Sequence[tuple[Any, ...]]],
    save: Callable[[Sequence[Run]], None],
) -> Iterator[list[Run]]:
    """Train from check to check, and yield runs as they finish.

    `measure` gives the fields of each run's `Check` from `dev_full` on. Resumed runs may be at
    different checks. Those behind go first, until the stack is whole again.
    """
    while runs:
        if finished := [run for run in runs if run.outcome(training)]:
            yield finished
            runs = [run for run in runs if not run.outcome(training)]
            continue
        done = min(run.updates for run in runs)
        stack = [run for run in runs if run.updates == done]
        until = done + training.check_every
        until = min(until, training.updates or training.max_updates or until)
        losses = advance(stack, until - done)
        for run, loss, scores in zip(stack, losses, measure(stack), strict=True):
            finite = math.isfinite(loss) and not any(
                np.isnan(w).any() for w in run.weights.values()
            )
            check = Check(until, loss if finite else None, *scores)
            if finite and (
                training.updates or all(check.dev_score >= c.dev_score for c in run.checks)
            ):
                run.best = run.weights
            run.checks.append(check)
        save(stack)
