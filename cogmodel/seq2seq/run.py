"""What a run does: train until the dev set stalls, then answer the test and gen sets."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields
from pathlib import Path

import numpy as np

from cogmodel.models.architecture import LEAST_SLOTS, TREE
from cogmodel.models.initial_weights import Weights
from cogmodel.models.layers import default_weights
from cogmodel.models.seq2seq import Seq2Seq
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.local import Report
from cogmodel.runs.manifest import library_versions
from cogmodel.runs.seeds import derive_seed
from cogmodel.seq2seq.checkpoints import Checkpoints
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.trainers import trainer_for
from cogmodel.training.engines import Engine
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Regimen, Run, Trainer, train
from stimuli.syntax.files import MAX_TOKENS

ANSWERED = ("test", "gen")
_SPARE_WORDS = 10


class Simulation:
    """The runs of one condition. Each is a pure function of these arguments and its number."""

    def __init__(self, condition: Condition, corpus: Corpus, seed: int, out: Path):
        self.name, self.condition, self.corpus = condition.name, condition, corpus
        self._seed, self._out = seed, out
        self.architecture = condition.architecture(
            words=len(corpus.vocabulary.words), slots=max(LEAST_SLOTS, corpus.longest_input)
        )
        self.regimen = Regimen(**{f.name: getattr(condition, f.name) for f in fields(Regimen)})

    @property
    def cost(self) -> float:
        """Roughly a run's time. Five sentences in sequence take about as long as one tree."""
        return self.condition.expected_updates * self.condition.hidden_size**2

    @property
    def bytes_per_run(self) -> int:
        """Weights with gradients and moments, and the activations of training or decoding."""
        size, words = self.architecture.hidden_size, self.architecture.words
        length = max(split.target.tokens.shape[1] for split in self.corpus.splits.values())
        per_sentence = max(length, self.corpus.longest_input) * (40 * size + 3 * words)
        # Trees and content attention hold every word again at each level or step.
        wide = (
            TREE in (self.condition.encoder, self.condition.decoder)
            or self.condition.attention == "content"
        )
        training = self.condition.batch_size * (2 + length // 2 * wide)
        return 4 * (5 * (20 * size + 3 * words) * size + max(training, 25) * per_sentence)

    def trainer(self, engine: Engine) -> Trainer:
        """What trains and decodes this condition's runs."""
        engine = engine.for_seq2seq(self.condition.optimizer)
        return trainer_for(engine, self.architecture, self.corpus.vocabulary.is_end)

    def start(self, number: int) -> Run:
        """A run before its first update."""
        rng = np.random.default_rng(self._stream(number, "init"))
        weights = default_weights(Seq2Seq(1, self.architecture), rng)
        return Run(number, weights, best=weights)

    def draws(self, number: int) -> Draws:
        """A run's batches, teacher forcing and dropout."""
        seeds = (self._stream(number, name) for name in ("order", "teacher forcing", "dropout"))
        lengths = self.corpus.splits["train"].source.lengths[:-1]
        return Draws.of(lengths, self.condition.batch_size, *seeds)

    def run(
        self, runs: Sequence[int], engine: Engine, report: Report
    ) -> Iterator[tuple[int, RunRecord]]:
        """Train a stack of runs from their checkpoints, and test each when it stops."""
        trainer, checkpoints = self.trainer(engine), Checkpoints(self._out, self.name)
        draws = {number: self.draws(number) for number in runs}
        expected, reported = len(runs) * self.condition.expected_updates, 0.0

        def progress(updates: int) -> None:
            nonlocal reported
            # Nobody knows when a run will stop, so the bar slows down and never quite fills.
            share = min(updates / expected, (1 - reported) / 20)
            reported += share
            report(share)

        def advance(stack: Sequence[Run], count: int) -> list[float]:
            own, examples = [draws[run.number] for run in stack], self.corpus.splits["train"]
            return trainer.advance(
                stack, own, examples, self.regimen, count, lambda n: progress(n * len(stack))
            )

        def measure(stack: Sequence[Run]) -> list[tuple[float, float]]:
            weights = [run.weights for run in stack]
            dev = self._scores(trainer, weights, "dev", "full")
            return list(zip(dev, self._scores(trainer, weights, "watched", "key"), strict=True))

        stack, start = [checkpoints.load(n) or self.start(n) for n in runs], time.perf_counter()
        for finished in train(
            stack, self.regimen, advance=advance, measure=measure, save=checkpoints.save
        ):
            best = [run.best for run in finished]
            outputs = [trainer.decode(best, self.corpus.splits[s], MAX_TOKENS) for s in ANSWERED]
            for run, *own in zip(finished, *outputs, strict=True):
                seconds = (time.perf_counter() - start) / len(runs)
                yield run.number, self._record(run, own, engine, seconds)
                checkpoints.discard(run.number)
        report(1 - reported)

    def _stream(self, number: int, purpose: str) -> int:
        return derive_seed(self._seed, self.name, number, purpose)

    def _scores(
        self, trainer: Trainer, weights: Sequence[Weights], split: str, measure: str
    ) -> list[float]:
        examples, scorer = self.corpus.splits[split], self.corpus.scorers[split]
        # An output that is much longer than any target is wrong, however it goes on.
        outputs = trainer.decode(weights, examples, examples.target.lengths.max() + _SPARE_WORDS)
        texts = map(self.corpus.vocabulary.text, outputs)
        return [float(scorer.score(text)[measure].mean()) for text in texts]

    def _record(
        self, run: Run, outputs: Sequence[np.ndarray], engine: Engine, seconds: float
    ) -> RunRecord:
        answers = {
            "split": [split for split, own in zip(ANSWERED, outputs, strict=True) for _ in own],
            "output": [text for own in outputs for text in self.corpus.vocabulary.text(own)],
        }
        info = {
            "outcome": run.outcome(self.regimen),
            "updates": run.updates,
            "checks": [check._asdict() for check in run.checks],
            "condition": asdict(self.condition),
            "architecture": asdict(self.architecture),
            "vocabulary": self.corpus.vocabulary.words,
            "engine": engine.for_seq2seq(self.condition.optimizer).name,
            "device": engine.device,
            "seconds": round(seconds, 1),
            "versions": library_versions(),
        }
        return RunRecord(answers, info, run.best)
