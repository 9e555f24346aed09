"""The seq2seq kernels on one core: time per update, and the share of a run outside updates.

The unit is an update of a stock `nn.GRU` encoder-decoder (batch 5, teacher forced, SGD) on the
same sentences. The shares come from runs that stop after a few checks, with updates and checks
scaled to a typical run's length; `--whole` trains those runs to the stopping rule instead.

Run it on an idle computer:  python -m benchmarks.seq2seq_speed
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import nn

from benchmarks.limits import arithmetic_of, limit_in_milliseconds
from benchmarks.sizes import sized
from benchmarks.timing import milliseconds_per_update, use_one_core_fairly
from cogmodel.seq2seq.config import Condition
from cogmodel.seq2seq.corpus import Corpus
from cogmodel.seq2seq.run import Simulation
from cogmodel.seq2seq.trainers import trainer_for
from cogmodel.training.engines import Engine
from cogmodel.training.seq2seq.early_stopping import Trainer
from stimuli.syntax.tasks import PAPER_SIZES, Sizes, generate
from stimuli.syntax.trees import MAX_TOKENS

MODELS = {
    "GRU": ("GRU", "none"),
    "GRU, location attention": ("GRU", "location"),
    "GRU, content attention": ("GRU", "content"),
    "LSTM": ("LSTM", "none"),
    "ON-LSTM": ("ONLSTM", "none"),
    "tree to tree": ("Tree", "none"),
}
CHECKS = {"GRU": 4, "tree to tree": 1}
"""The models whose runs are timed, and the checks after which a short run stops."""
SIZES = sized(PAPER_SIZES, Sizes(500, 5, 5, 5))
ENGINE = Engine("numba", "cpu")
PLAIN_UPDATES, KERNEL_UPDATES, ROUNDS = 50, 300, 5


class TimedSimulation(Simulation):
    """Makes its own data, and keeps the seconds that each part of a run takes."""

    def __init__(self, condition: Condition, out: Path):
        self.seconds: dict[str, float] = defaultdict(float)
        with self.timing("data"):
            trees = condition.architecture().trees(condition.parse_strategy)
            corpus = Corpus(generate(condition.task, 0, SIZES), trees)
        super().__init__(condition, corpus, 0, out)

    @contextmanager
    def timing(self, part: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[part] += time.perf_counter() - start

    def trainer(self, engine: Engine) -> Trainer:
        trainer: Any = super().trainer(engine)
        decode = trainer.decode

        def timed_decode(weights: Any, examples: Any, limit: int) -> Any:
            with self.timing("final" if limit == MAX_TOKENS else "dev"):
                return decode(weights, examples, limit)

        trainer.advance, trainer.decode = self.timing("updates")(trainer.advance), timed_decode
        return trainer

    def _record(self, *arguments: Any) -> Any:
        with self.timing("final"):
            return super()._record(*arguments)


def plain_loop(simulation: Simulation) -> Callable[[int], None]:
    """The model as one would first write it, with its data already in tensors."""
    words, size = simulation.architecture.words, simulation.architecture.hidden_size
    source_embedding, target_embedding = nn.Embedding(words, size), nn.Embedding(words, size)
    encoder, decoder, output = nn.GRU(size, size), nn.GRU(size, size), nn.Linear(size, words)
    model = nn.ModuleList([source_embedding, target_embedding, encoder, decoder, output])
    optimizer = torch.optim.SGD(model.parameters(), simulation.training.lr)
    batches = []
    for rows in simulation.draws(0).batches[:PLAIN_UPDATES]:
        source, target = (
            torch.tensor(side.tokens[rows, : side.lengths[rows].max()].T).long().contiguous()
            for side in simulation.corpus.splits["train"]
        )
        batches.append((source, nn.functional.pad(target[:-1], (0, 0, 1, 0)), target.flatten()))

    def update(count: int) -> None:
        for source, fed, target in islice(cycle(batches), count):
            optimizer.zero_grad()
            _, state = encoder(source_embedding(source))
            logits = output(decoder(target_embedding(fed), state)[0]).flatten(0, 1)
            nn.functional.cross_entropy(logits, target, ignore_index=0, reduction="sum").backward()
            optimizer.step()

    return update


def kernel_loop(simulation: Simulation) -> Callable[[int], None]:
    """Updates as in a run, except that no batch ends early, as is true once a model has learned."""
    run, draws = simulation.start(0), simulation.draws(0)
    is_end = simulation.corpus.vocabulary.is_end
    trainer = trainer_for(ENGINE, simulation.architecture, np.zeros_like(is_end))
    examples = simulation.corpus.splits["train"]

    def update(count: int) -> None:
        trainer.advance([run], [draws], examples, simulation.training, count, lambda _: None)

    return update


def print_updates(simulations: dict[str, Simulation]) -> None:
    loops = [(kernel_loop(simulation), KERNEL_UPDATES) for simulation in simulations.values()]
    loops.append((plain_loop(simulations["GRU"]), PLAIN_UPDATES))
    *kernels, unit = milliseconds_per_update(loops, ROUNDS)
    print("| model | ms per update | units |\n|---|--:|--:|")
    for name, own in [("stock `nn.GRU`", unit), *zip(simulations, kernels, strict=True)]:
        print(f"| {name} | {own:.2f} | {own / unit:.2f} |")
    updates = sized(PLAIN_UPDATES, 1)
    limit = limit_in_milliseconds(arithmetic_of(loops[-1][0], updates) / updates)
    print(f"\nThe GRU's limit is {limit:.2f} ms, or {limit / kernels[0]:.0%} of its update.")


def print_share(name: str, simulation: TimedSimulation, whole: bool) -> None:
    """Whatever is not an update, the data or the final answers counts towards the checks."""
    if not whole:
        last = sized(CHECKS[name] * simulation.training.check_every, 2)
        simulation.training = replace(simulation.training, max_updates=last)
    with simulation.timing("run"):
        ((_, record),) = simulation.run([1], ENGINE, lambda _: None)
    seconds, done = simulation.seconds, record.info["updates"]
    updates = done if whole else simulation.condition.expected_updates
    checks = (seconds["run"] - seconds["updates"] - seconds["final"]) * updates / done
    outside = [seconds["data"], checks, seconds["final"]]
    total = seconds["updates"] * updates / done + sum(outside)
    shares = " | ".join(f"{part / total:.1%}" for part in [*outside, sum(outside)])
    print(f"| {name} | {updates:,} | {total:.0f} | {shares} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--whole", action="store_true", help="time whole runs, for minutes each")
    whole = parser.parse_args().whole
    use_one_core_fairly()
    conditions = {
        name: Condition.as_in_paper(task="question", encoder=u, decoder=u, attention=attention)
        for name, (u, attention) in MODELS.items()
    }
    with tempfile.TemporaryDirectory() as folder:
        timed = {name: TimedSimulation(conditions[name], Path(folder)) for name in CHECKS}
        corpus = timed["GRU"].corpus
        # Decoding compiles on first use, which must not count as a check.
        warm = Simulation(conditions["GRU"], corpus, 0, Path(folder))
        warm.trainer(ENGINE).decode([warm.start(1).weights], corpus.splits["watched"], 1)
        print_updates(
            {
                n: timed.get(n) or Simulation(c, corpus, 0, Path(folder))
                for n, c in conditions.items()
            }
        )
        print("\n| run | updates | seconds | data | checks | final answers | outside updates |")
        print("|---|--:|--:|--:|--:|--:|--:|")
        for name, simulation in timed.items():
            print_share(name, simulation, whole)


if __name__ == "__main__":
    main()
