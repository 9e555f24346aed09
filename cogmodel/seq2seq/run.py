"""What a run does: train until the dev set stalls, then answer the test and gen sets."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from cogmodel.models.architecture import LEAST_SLOTS, TRANSFORMER, TREE
from cogmodel.models.initial_weights import Weights
from cogmodel.runs.folder import RunRecord
from cogmodel.runs.local import OnProgress
from cogmodel.runs.memory import Footprint
from cogmodel.runs.seeds import derive_seed
from cogmodel.seq2seq.checkpoints import Checkpoints
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.surprisal import surprisals
from cogmodel.seq2seq.trainers import starting_weights, trainer_for
from cogmodel.training.engines import Engine
from cogmodel.training.own_model import OwnModel
from cogmodel.training.seq2seq.draws import Draws
from cogmodel.training.seq2seq.early_stopping import Run, Trainer, TrainingSettings, train
from cogmodel.training.seq2seq.modules import try_on_gpu, try_out
from stimuli.syntax.metrics import perplexity
from stimuli.syntax.trees import MAX_TOKENS

_SPARE_WORDS = 10
_NARROWEST_ROW = 80  # to which a Transformer's kernels pad its units, with AVX-512
_BYTES_PER_TOKEN = 40  # at the peak, while the sentences are still Python's objects


class Simulation:
    """The runs of one condition. Each is a pure function of these arguments and its number."""

    on_all_cores = False

    def __init__(
        self,
        condition: Condition,
        corpus: Corpus,
        seed: int,
        out: Path,
        own: OwnModel | None = None,
    ):
        self.name, self.condition, self.corpus = condition.name, condition, corpus
        self._seed, self._out, self._own = seed, out, own
        self.architecture = condition.architecture(
            words=len(corpus.vocabulary.words), slots=max(LEAST_SLOTS, corpus.longest_input)
        )
        self.training = TrainingSettings(
            **{f.name: getattr(condition, f.name) for f in fields(TrainingSettings)}
        )
        if own:
            try_out(self.architecture, own)

    @property
    def cost(self) -> float:
        """Roughly a run's time. Five sentences in sequence take about as long as one tree."""
        return self.condition.expected_updates * self.condition.hidden_size**2

    def engine(self, wanted: Engine) -> Engine:
        """The kernels cover Transformers, and the cells that have one with SGD."""
        if self.architecture.decoder == TRANSFORMER:
            return replace(wanted, prefers_gpu=True)
        covered = self.architecture.of_cells and self.architecture.has_kernel
        return wanted if covered and self.training.optimizer == "sgd" else wanted.in_torch()

    def try_out(self, device: str) -> None:
        if self._own and device == "cuda":
            try_on_gpu(self.architecture, self._own)

    def stack_size(self, engine: Engine) -> int:
        """Memory goes to weights with gradients and moments, and to activations."""
        if self._own:
            return 1
        size, words = self.architecture.hidden_size, self.architecture.words
        weights, layers = (20 * size + 3 * words) * size, self.condition.layers
        if not self.architecture.of_cells:  # It has two sides, or reads both as one sentence.
            layers *= 2
        return engine.stack_size(4 * layers * (5 * weights + self._activations()))

    def footprint(self) -> Footprint:
        """A run also holds its best weights, and copies of everything while it saves them."""
        weights = sum(weight.nbytes for weight in self.start(0).weights.values())
        copies = 8 if self.condition.optimizer == "sgd" else 16
        tokens = sum(side.lengths.sum() for split in self.corpus.splits.values() for side in split)
        run = copies * weights + 4 * self.condition.layers * self._activations()
        data = _BYTES_PER_TOKEN * int(tokens)
        return Footprint(weights, run, data, stacks=not self._own)

    def _activations(self) -> int:
        """Roughly how many numbers a layer keeps for an update."""
        size, words = self.architecture.hidden_size, self.architecture.words
        if self.architecture.decoder == TRANSFORMER:
            size = max(size, _NARROWEST_ROW)
        length = max(split.target.tokens.shape[1] for split in self.corpus.splits.values())
        per_sentence = max(length, self.corpus.longest_input) * (40 * size + 3 * words)
        # Trees and content attention hold every word again at each level or step.
        copies = 2
        sides = self.condition.encoder, self.condition.decoder
        if TREE in sides or self.condition.attention == "content":
            copies += length // 2
        return max(self.condition.batch_size * copies, 25) * per_sentence

    def trainer(self, engine: Engine) -> Trainer:
        """What trains and decodes this condition's runs."""
        is_end = self.corpus.vocabulary.is_end
        return trainer_for(self.engine(engine), self.architecture, is_end, self._own)

    def start(self, number: int) -> Run:
        """A run before its first update."""
        weights = starting_weights(self.architecture, self._own, self._stream(number, "init"))
        return Run(number, weights, best=weights)

    def draws(self, number: int) -> Draws:
        """A run's batches, teacher forcing and dropout."""
        seeds = (self._stream(number, name) for name in ("order", "teacher forcing", "dropout"))
        lengths = self.corpus.splits["train"].source.lengths[:-1]
        return Draws.of(lengths, self.condition.batch_size, *seeds)

    def run(
        self, runs: Sequence[int], engine: Engine, report: OnProgress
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
            stack_draws, examples = (
                [draws[run.number] for run in stack],
                self.corpus.splits["train"],
            )
            return trainer.advance(
                stack,
                stack_draws,
                examples,
                self.training,
                count,
                lambda n: progress(n * len(stack)),
            )

        def measure(stack: Sequence[Run]) -> list[tuple[Any, ...]]:
            return self._measure(trainer, [run.weights for run in stack])

        stack, start = [checkpoints.load(n) or self.start(n) for n in runs], time.perf_counter()
        for finished in train(
            stack, self.training, advance=advance, measure=measure, save=checkpoints.save
        ):
            answers = self.answers(trainer, [run.best for run in finished])
            for run, outputs in zip(finished, answers, strict=True):
                seconds = (time.perf_counter() - start) / len(runs)
                yield run.number, RunRecord(outputs, self._info(run, seconds), run.best)
                checkpoints.discard(run.number)
        report(1 - reported)

    def answers(self, trainer: Trainer, weights: Sequence[Weights]) -> Iterator[dict[str, list]]:
        """Each run's outputs, and those of a tree decoder that is given the linear rule's tree.

        For plain sentences there are no outputs, but each one's surprisal.
        """
        corpus, text = self.corpus, self.corpus.vocabulary.text
        sets = [corpus.splits[split] for split in corpus.answered]
        splits = [s for s in corpus.answered for _ in range(len(corpus.splits[s].source))]
        if corpus.plain:
            for own in weights:
                bits = [surprisals(trainer, own, sentences) for sentences in sets]
                yield {"split": splits, "surprisal": np.concatenate(bits).tolist()}
            return
        outputs = [trainer.decode(weights, examples, MAX_TOKENS) for examples in sets]
        control = trainer.decode(weights, corpus.control, MAX_TOKENS) if corpus.control else None
        for run in range(len(weights)):
            columns: dict[str, list] = {"split": splits}
            columns["output"] = [sentence for own in outputs for sentence in text(own[run])]
            if control is not None:
                columns["control_output"] = [None] * len(outputs[0][run]) + text(control[run])
            yield columns

    def _stream(self, number: int, purpose: str) -> int:
        return derive_seed(self._seed, self.name, number, purpose)

    def _measure(self, trainer: Trainer, weights: Sequence[Weights]) -> list[tuple[Any, ...]]:
        """Each run's `dev_full`, `gen_key`, `key` and `dev_perplexity`, as far as they exist."""
        if self.corpus.plain:
            dev, (_, sentences) = self.corpus.splits["dev"], self.corpus.text("dev")
            bits = (surprisals(trainer, own, dev) for own in weights)
            return [(None, None, None, perplexity(own, sentences)) for own in bits]
        full = self._scores(trainer, weights, "dev", "full")
        if "watched" not in self.corpus.scorers:
            return [(score, None) for score in full]
        key = self._scores(trainer, weights, "watched", "key")
        words = self.corpus.scorers["watched"].coverage.fingerprint
        return [(*scores, words) for scores in zip(full, key, strict=True)]

    def _scores(
        self, trainer: Trainer, weights: Sequence[Weights], split: str, measure: str
    ) -> list[float]:
        examples, scorer = self.corpus.splits[split], self.corpus.scorers[split]
        # An output that is much longer than any target is wrong, however it goes on.
        outputs = trainer.decode(weights, examples, examples.target.lengths.max() + _SPARE_WORDS)
        texts = map(self.corpus.vocabulary.text, outputs)
        return [float(scorer.score(text)[measure].mean()) for text in texts]

    def _info(self, run: Run, seconds: float) -> dict[str, Any]:
        return {
            "outcome": run.outcome(self.training),
            "updates": run.updates,
            "checks": [check._asdict() for check in run.checks],
            "condition": self.condition.stored,
            "architecture": asdict(self.architecture),
            "plain": self.corpus.plain,
            "grammar": self.corpus.grammar.text if self.corpus.grammar else None,
            "vocabulary": self.corpus.vocabulary.words,
            "hashes": self._own.hashes if self._own else {},
            "seconds": round(seconds, 1),
        }
